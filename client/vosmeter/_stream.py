"""One sequence as the SDK sees it. It never blocks: the sync and asyncio shells do the waiting."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from vosmeter._transport import Transport
from vosmeter_common.advice import Interface
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.listener import Ending
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Answers, Frame, FrameScores, SequenceConfig

WINDOW_FRAMES = 256
WINDOW_BYTES = 8 * 2**20
Condition = Callable[[], bool]
OnScores = Callable[[FrameScores], object]


@dataclass(slots=True)
class Slot:
    """Where a frame's answer will be."""

    number: int
    nbytes: int
    is_answered: bool = False
    scores: FrameScores | None = None


class Stream:
    """The frames on their way and their answers, and how the sequence ended. Safe from any thread."""

    def __init__(self, transport: Transport, config: SequenceConfig, on_scores: OnScores | None) -> None:
        self.config = config
        self.frames_answered = 0
        self.was_abandoned = False
        self._on_scores = on_scores
        self._process = os.getpid()
        self._sending = threading.Lock()
        self._lock = threading.Lock()
        self._unanswered: deque[Slot] = deque()
        self._unanswered_bytes = 0
        self._waiters: list[tuple[Condition, Future[None]]] = []
        self._is_finishing = False
        self._ending: SequenceResult | BaseException | None = None
        with self._lock:  # the line may end at once, on another thread
            self.line = transport.open(config, self)

    @property
    def interface(self) -> Interface:
        """The options with which a sequence like this one can be opened."""
        config = self.config
        own = () if config.dataset or config.run else ("protocol", "labelled")
        given = {"protocol": config.protocol, "void": config.void, "labelled": config.labelled}
        return Interface(
            "python", ("resize", "void", *own), {name: str(each) for name, each in given.items() if each}
        )

    def send(self, frames: Sequence[Frame]) -> list[Slot]:
        """Where each frame's answer will be, once the frames are handed to the transport."""
        slots = [Slot(frame.number, frame.nbytes) for frame in frames]
        self._check_process()
        with self._sending:
            self.raise_if_failed()
            if self._is_finishing:
                raise refusal(
                    Reason.MESSAGE_ORDER, "a frame came after the finish", sequence=self.config.name
                )
            with self._lock:
                self._unanswered += slots
                self._unanswered_bytes += sum(slot.nbytes for slot in slots)
            try:
                self.line.put(frames)
            except BaseException as error:
                self.end(error)
                raise
        return slots

    def finish(self) -> None:
        """Say that no more frames will come."""
        self._check_process()
        with self._sending:
            if not self._is_finishing:
                self._is_finishing = True
                self.line.finish()

    def abandon(self) -> None:
        """End it without a result."""
        self.was_abandoned = True
        if os.getpid() == self._process:
            self.end(
                refusal(Reason.ABANDONED, "it was abandoned before its finish", sequence=self.config.name)
            )

    def has_room(self) -> bool:
        """Whether the window of unanswered frames takes more."""
        return len(self._unanswered) <= WINDOW_FRAMES and self._unanswered_bytes <= WINDOW_BYTES

    def has_ended(self) -> bool:
        """Whether it has a result or an error."""
        return self._ending is not None

    def when(self, condition: Condition) -> Future[None]:
        """Done once the condition holds or the stream has ended."""
        self._check_process()
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            self._waiters.append((condition, future))
        self._wake()
        return future

    def raise_if_failed(self) -> None:
        """Raise the error that it ended with, if any."""
        if isinstance(self._ending, VosmeterError):
            raise error_of(self._ending.problems).advise_for(self.interface)
        if isinstance(self._ending, BaseException):
            raise self._ending

    def scores_in(self, slot: Slot) -> FrameScores:
        """A frame's scores, or the error that came in their place."""
        if not slot.is_answered:
            self.raise_if_failed()
        return slot.scores or FrameScores(slot.number)

    def result(self) -> SequenceResult:
        """The sequence's result, or the error that came in its place."""
        self.raise_if_failed()
        if not isinstance(self._ending, SequenceResult):
            cause = "it has no result before its finish: leave its `with` block, or call finish()"
            raise refusal(Reason.RUN_INCOMPLETE, cause, sequence=self.config.name)
        return self._ending

    def on_answers(self, answers: Answers) -> None:
        """Take the transport's answers to the oldest unanswered frames."""
        try:
            for scores in answers.scores if self._on_scores and not self.has_ended() else ():
                self._on_scores(scores)  # type: ignore[misc]
        except Exception as error:
            self.end(error)
        with self._lock:
            for index in range(answers.count):
                slot = self._unanswered.popleft()
                slot.scores = answers.scores[index] if answers.scores else None
                slot.is_answered = True
                self._unanswered_bytes -= slot.nbytes
            self.frames_answered += answers.count
        self._wake()

    def on_end(self, ending: Ending) -> None:
        """Take the transport's result or error."""
        self.end(ending)

    def end(self, ending: SequenceResult | BaseException) -> None:
        """End it so, unless it has ended already."""
        with self._lock:
            if self._ending is not None:
                return
            self._ending = ending
        if isinstance(ending, BaseException):
            self.line.cancel()
        self._wake()

    def _wake(self) -> None:
        with self._lock:
            ready = [waiter for waiter in self._waiters if self.has_ended() or waiter[0]()]
            self._waiters = [waiter for waiter in self._waiters if waiter not in ready]
        for _, future in ready:
            future.set_result(None)

    def _check_process(self) -> None:
        if os.getpid() != self._process:
            cause = "it was opened before a fork; open a sequence in the process that adds its frames"
            raise refusal(Reason.BAD_OPTION, cause, sequence=self.config.name)
