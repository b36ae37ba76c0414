"""Shares a server's workers between teams and streams in short turns, whatever one frame costs.

A task that outlasts its turn while another waits loses its worker at once, and pauses at its next kernel
call. It keeps its thread and its memory meanwhile, so only a few more tasks than workers are ever begun.
"""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from vosmeter_server.evaluation.workers import Share, Workers

logger = logging.getLogger("vosmeter.evaluation")
# A pipeline ends its task after 10 ms by itself, so only a costly frame gets this far.
_TURN_SECONDS = 0.025
# A stream whose last task took longer is likely to keep its next one's place for long, too.
_SLOW_SECONDS = 1
# How many tasks may be begun beyond the workers: for one team, for slow streams, and in all.
_SPARE_OF_A_TEAM, _SPARE_FOR_SLOW, _SPARE = 2, 4, 8


@dataclass(eq=False, slots=True)
class _Task:
    work: Callable[[], object]
    share: Share
    is_begun: bool = False
    has_turn: threading.Event = field(default_factory=threading.Event)

    @property
    def caller(self) -> Hashable:
        """Where there are no teams, each stream is one."""
        return self.share.team or self.share


def _started_thread(index: int) -> ThreadPoolExecutor:
    """A pool of one thread. It starts now, since a failure to start later would strand a task."""
    thread = ThreadPoolExecutor(1, f"vosmeter-task-{index}")
    thread.submit(lambda: None)
    return thread


class SharedWorkers(Workers):
    """Workers that go round the teams, and within each team round its streams."""

    batch_pixels = 2**24  # lower, since paused tasks hold their batches too

    def __init__(self, count: int | None = None) -> None:
        super().__init__(count)
        self._task_threads = [_started_thread(index) for index in range(self.count + _SPARE)]
        self._idle = list(self._task_threads)
        """The one that worked last is used next, since its memory is still in the processor's cache."""
        self._changed = threading.Condition(threading.Lock())
        self._waiting: dict[Hashable, deque[_Task]] = {}
        """By caller, the next one first."""
        self._turn_ends: dict[_Task, float] = {}
        """The tasks that have a worker, the longest first."""
        self._begun: Counter[Hashable] = Counter()
        self._begun_count = 0
        self._own = threading.local()
        self._is_timing = self._is_shut_down = False
        threading.Thread(target=self._end_long_turns, name="vosmeter-turns", daemon=True).start()

    def schedule(self, work: Callable[[], object], share: Share) -> None:
        """Queue a stream's task behind its team's others."""
        with self._changed:
            self._queue(_Task(work, share))
            self._start(self._give_turns())

    def wait_for_turn(self) -> None:
        """Pause the calling task if it has lost its worker, until it gets one again."""
        task: _Task = self._own.task
        if not task.has_turn.is_set():
            with self._changed:
                self._queue(task)
                self._start(self._give_turns())
            task.has_turn.wait()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Begin no more tasks, and end the threads."""
        with self._changed:
            self._is_shut_down = True
            self._changed.notify()
        for thread in self._task_threads:
            thread.shutdown(wait, cancel_futures=cancel_futures)
        super().shutdown(wait, cancel_futures=cancel_futures)

    def _queue(self, task: _Task) -> None:
        self._waiting.setdefault(task.caller, deque()).append(task)

    def _start(self, tasks: list[_Task]) -> None:
        for task in tasks:
            thread = self._idle.pop()
            thread.submit(self._run, thread, task)

    def _run(self, thread: ThreadPoolExecutor, task: _Task | None) -> None:
        """The thread goes on with the next task, which spares waking another."""
        while task is not None:
            self._own.task, began = task, time.monotonic()
            try:
                task.work()
            except Exception:
                logger.exception("scoring failed")
            self._own.task = None
            with self._changed:
                task.share.is_slow = time.monotonic() - began > _SLOW_SECONDS
                self._count(task, -1)
                self._turn_ends.pop(task, None)
                following = self._give_turns()
                task = following.pop() if following else None
                self._start(following)
                if task is None:
                    self._idle.append(thread)

    def _give_turns(self) -> list[_Task]:
        """Give each free worker to a task. Returns those that need a thread."""
        fresh = []
        while len(self._turn_ends) < self.count and (task := self._next()):
            tasks = self._waiting.pop(task.caller)
            tasks.remove(task)
            if tasks:
                self._waiting[task.caller] = tasks
            self._turn_ends[task] = time.monotonic() + _TURN_SECONDS
            task.has_turn.set()
            if not task.is_begun:
                task.is_begun = True
                self._count(task, 1)
                fresh.append(task)
        if self._waiting and not self._is_timing:
            self._changed.notify()
        return fresh

    def _next(self) -> _Task | None:
        waiting = (task for tasks in self._waiting.values() for task in tasks)
        return next((task for task in waiting if task.is_begun or self._may_begin(task)), None)

    def _may_begin(self, task: _Task) -> bool:
        if self._is_shut_down:
            return False
        return self._begun_count < self.count or (
            not task.share.begun
            and self._begun[task.caller] < self.count + _SPARE_OF_A_TEAM
            and self._begun_count < self.count + (_SPARE_FOR_SLOW if task.share.is_slow else _SPARE)
        )

    def _count(self, task: _Task, change: int) -> None:
        task.share.begun += change
        self._begun_count += change
        self._begun[task.caller] += change
        if not self._begun[task.caller]:
            del self._begun[task.caller]

    def _end_long_turns(self) -> None:
        with self._changed:
            while not self._is_shut_down:
                self._is_timing = bool(self._waiting and self._turn_ends)
                if not self._is_timing:
                    self._changed.wait()
                    continue
                task, turn_end = next(iter(self._turn_ends.items()))
                if (left := turn_end - time.monotonic()) > 0 or self._next() is None:
                    self._changed.wait(left if left > 0 else _TURN_SECONDS)
                    continue
                task.has_turn.clear()
                del self._turn_ends[task]
                self._start(self._give_turns())
