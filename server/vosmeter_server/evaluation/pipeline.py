"""Runs one sequence's evaluator on the shared workers."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, fields

from vosmeter_common import forks, turns
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.listener import Ending, Listener
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Answers, Frame
from vosmeter_server.evaluation.evaluator import SequenceEvaluator
from vosmeter_server.evaluation.frame_scorer import Costs, FrameJob
from vosmeter_server.evaluation.workers import Share, Workers

logger = logging.getLogger("vosmeter.evaluation")
# After this long a worker sends what it has and queues behind the other streams.
_TURN_SECONDS = 0.01
# A count without scores only keeps frames coming, and a message costs as much as a frame. So counts add up.
_COUNT_FRAMES, _COUNT_SECONDS = 64, 0.1
# Frames that wait are measured together, a turn's worth at the last batch's pace.
_BATCH_FRAMES = 32
# Until its first task has been timed, a stream counts as slow if its first frame is larger than either.
_QUICK_BYTES, _QUICK_PIXELS = 2**20, 2**24


@dataclass(slots=True)
class TimedAnswers(Answers):
    """Answers, with what they cost."""

    queue_seconds: float = 0.0
    decode_seconds: float = 0.0
    compare_seconds: float = 0.0
    t_seconds: float = 0.0

    def __add__(self, other: "TimedAnswers") -> "TimedAnswers":
        return TimedAnswers(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


class _Cancelled(BaseException):
    """Unwinds a worker whose stream has ended."""


class Pipeline:
    """Feeds one stream's frames to its evaluator, on as many workers as are free. No method blocks."""

    def __init__(
        self, evaluator: SequenceEvaluator, workers: Workers, listener: Listener, team: str | None = None
    ) -> None:
        self._share = Share(team)
        self._evaluator, self._workers, self._listener = evaluator, workers, listener
        self._batch_frames = 1
        self._taking = threading.Lock()
        self._queue: deque[tuple[Frame, float]] = deque()
        self._taken = self._busy = 0
        self._is_finishing = self._has_ended = False
        self._committing = threading.Lock()
        self._measured: dict[int, tuple[list[FrameJob], float, Costs]] = {}
        self._committed = 0
        self._progress = TimedAnswers()
        self._reported_at = time.perf_counter()

    def put(self, frames: Iterable[Frame]) -> None:
        """Queue frames. The listener gets their answers in this order."""
        now = time.perf_counter()
        with self._taking:
            self._queue.extend((frame, now) for frame in frames)
            if self._queue and not self._taken:
                first, _ = self._queue[0]
                self._share.is_slow = first.nbytes > _QUICK_BYTES or first.claimed_pixels > _QUICK_PIXELS
            self._recruit()

    def finish(self) -> None:
        """No more frames come. The listener gets the result after the last answer."""
        with self._taking:
            self._is_finishing = True
            self._recruit()

    def cancel(self) -> None:
        """Drop the queue, and stop the frames in hand at their next kernel call."""
        with self._taking:
            self._has_ended = True
            self._queue.clear()

    def _recruit(self) -> None:
        wanted = min(
            len(self._queue), (self._workers.count if self._evaluator.is_settled else 1) - self._busy
        )
        if self._is_finishing and not self._queue and not self._busy:
            wanted = 1
        for _ in range(0 if self._has_ended else wanted):
            self._busy += 1
            self._workers.schedule(self._take_turn, self._share)

    def _take_turn(self) -> None:
        ending: Ending | None = None
        try:
            with turns.checked_by(self._checkpoint):
                ending = self._work()
        except _Cancelled:
            pass
        except VosmeterError as error:
            ending = error
        except Exception:
            logger.exception("scoring failed")
            ending = refusal(
                Reason.INTERNAL, "scoring failed; see the log", sequence=self._evaluator.config.name
            )
        with self._committing:
            if self._progress.count and not self._has_ended and (ending is not None or self._is_report_due()):
                progress, self._progress, self._reported_at = (
                    self._progress,
                    TimedAnswers(),
                    time.perf_counter(),
                )
                self._listener.on_answers(progress)
            if ending is not None and not self._has_ended:
                self.cancel()
                self._listener.on_end(ending)
        with self._taking:
            self._busy -= 1
            self._recruit()

    def _checkpoint(self) -> None:
        if not self._has_ended:
            self._workers.wait_for_turn()
        if self._has_ended:
            raise _Cancelled

    def _is_report_due(self) -> bool:
        return (
            bool(self._progress.scores)
            or (not self._queue and self._committed == self._taken)
            or self._progress.count >= _COUNT_FRAMES
            or time.perf_counter() >= self._reported_at + _COUNT_SECONDS
        )

    def _work(self) -> SequenceResult | None:
        with self._taking:
            is_last = self._is_finishing and not self._queue and self._busy == 1 and not self._has_ended
        if is_last:
            with forks.postponed():
                return self._evaluator.finish()
        turn_ends = time.perf_counter() + _TURN_SECONDS
        while (now := time.perf_counter()) < turn_ends:
            with self._taking:
                if not self._queue or self._has_ended:
                    break
                waited, jobs = self._admit_batch(now)
                ticket, self._taken = self._taken, self._taken + 1
                if self._busy < self._workers.count:
                    self._recruit()
            with forks.postponed():  # it imports what it needs as it goes
                costs = self._evaluator.measure(jobs)
            self._batch_frames = min(_BATCH_FRAMES, math.ceil(len(jobs) * _TURN_SECONDS / sum(costs, 1e-9)))
            with self._committing:
                self._measured[ticket] = jobs, waited, costs
                self._commit_in_order()
        return None

    def _admit_batch(self, now: float) -> tuple[float, list[FrameJob]]:
        """The next frames, and the sum of the seconds that they waited."""
        jobs: list[FrameJob] = []
        waited, pixels = 0.0, 0
        most = self._batch_frames if self._evaluator.is_settled else 1
        while self._queue and len(jobs) < most:
            frame, put_at = self._queue[0]
            if (pixels := pixels + frame.claimed_pixels) > self._workers.batch_pixels and jobs:
                break
            self._queue.popleft()
            jobs.append(self._evaluator.admit(frame))
            waited += max(0.0, now - put_at)
        return waited, jobs

    def _commit_in_order(self) -> None:
        """After an error the next ticket never comes up, so nothing later is answered."""
        progress = self._progress
        while self._committed in self._measured:
            jobs, waited, costs = self._measured.pop(self._committed)
            progress.queue_seconds += waited
            progress.decode_seconds += costs.decode_seconds
            progress.compare_seconds += costs.compare_seconds
            progress.t_seconds += costs.t_seconds
            for job in jobs:
                if (scores := self._evaluator.commit(job)) is not None:
                    progress.scores.append(scores)
                progress.count += 1
            self._committed += 1
