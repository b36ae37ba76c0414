"""One stream's frames in and answers out, between the event loop and the workers."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_BATCH_FRAMES
from vosmeter_common.listener import Ending
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Answers
from vosmeter_common.wire.requests import load_frame
from vosmeter_common.wire.v1 import scorer_pb2
from vosmeter_server.evaluation import Pipeline, SequenceEvaluator, TimedAnswers, Workers
from vosmeter_server.service.memory import Holding, MemoryBudget
from vosmeter_server.telemetry.metrics import Metrics

Requests = AsyncIterator[scorer_pb2.ScoreSequenceRequest]
# Past either, the stream's next message is not read until answers have been written.
_WINDOW_FRAMES = 128
_WINDOW_BYTES = 2**20
_FRAME_BYTES = 500  # what Python needs around a frame's masks


@dataclass
class Capacity:
    """What all streams share."""

    workers: Workers
    metrics: Metrics
    idle_seconds: float
    max_streams: int
    max_team_streams: int
    memory: MemoryBudget


class Exchange:
    """Reads one stream's requests as fast as the workers and the memory allow, and gives its answers."""

    def __init__(
        self,
        evaluator: SequenceEvaluator,
        capacity: Capacity,
        team: str | None,
        *,
        small_batches: bool,
        peer: str = "",
    ) -> None:
        self._name = evaluator.config.name
        self._evaluator, self._capacity, self._memory = evaluator, capacity, capacity.memory
        self._loop = asyncio.get_running_loop()
        self._pipeline = Pipeline(evaluator, capacity.workers, self, team)
        self._events: asyncio.Queue[TimedAnswers | Ending | BaseException] = asyncio.Queue()
        self._holding = Holding(
            team,
            self._events.put_nowait,
            kept=evaluator.nbytes,
            largest_batch=0 if small_batches else None,
            peer=peer,
        )
        self._has_room = asyncio.Event()
        self._unanswered: deque[int] = deque()
        self._is_finishing = False

    def on_answers(self, answers: Answers) -> None:
        """Pass a worker's answers to the event loop."""
        assert isinstance(answers, TimedAnswers)
        self._loop.call_soon_threadsafe(self._events.put_nowait, answers)

    def on_end(self, ending: Ending) -> None:
        """Pass a worker's result or error to the event loop."""
        self._loop.call_soon_threadsafe(self._events.put_nowait, ending)

    async def run(self, requests: Requests) -> AsyncGenerator[TimedAnswers | SequenceResult, None]:
        """The answers, then the result."""
        self._memory.open(self._holding)
        reader = asyncio.create_task(self._read(requests))
        self._timer = self._loop.call_later(self._capacity.idle_seconds, self._end_if_idle)
        try:
            while True:
                event = await self._events.get()
                if isinstance(event, BaseException):
                    raise event
                yield event
                if isinstance(event, SequenceResult):
                    return
                self._release(event.count)
        finally:
            reader.cancel()
            self._timer.cancel()
            self._pipeline.cancel()
            self._memory.close(self._holding, is_read_whole=self._is_finishing)
            # The pipeline points back here, so its frames would otherwise wait for a full collection.
            del self._pipeline, self._evaluator, self._holding
            self._events = asyncio.Queue()

    def _end_if_idle(self) -> None:
        is_owed = self._unanswered or self._is_finishing or self._memory.is_waiting(self._holding)
        silent_seconds = 0 if is_owed else time.monotonic() - self._holding.heard_at
        if (left := self._capacity.idle_seconds - silent_seconds) > 0:
            self._timer = self._loop.call_later(left, self._end_if_idle)
        else:
            cause = f"no frame came for {self._capacity.idle_seconds:g} s"
            self._events.put_nowait(refusal(Reason.IDLE, cause, sequence=self._name))

    def _release(self, count: int) -> None:
        freed = sum(self._unanswered.popleft() for _ in range(count))
        self._memory.answer(self._holding, freed, self._evaluator.nbytes)
        self._has_room.set()

    async def _read(self, requests: Requests) -> None:
        try:
            await self._read_until_finish(requests)
            self._is_finishing = True
            self._pipeline.finish()
        except VosmeterError as error:
            error.__traceback__ = None  # it holds the batch, in a cycle if another error comes first
            # A bad frame that came earlier is the first cause, so it is heard out.
            await self._until_within(0, 0)
            self._events.put_nowait(error)
        except Exception as error:
            self._events.put_nowait(error)

    async def _read_until_finish(self, requests: Requests) -> None:
        received = 0
        await self._memory.reserve(self._holding)
        async for request in requests:
            kind = request.WhichOneof("message")
            if kind == "finish":
                if request.finish.frames_sent == received:
                    return
                cause = (
                    f"the finish says {request.finish.frames_sent} frames were sent, but {received} arrived"
                )
                raise refusal(Reason.MISSING_FRAME, cause, sequence=self._name)
            if kind != "batch":
                cause = "a second config came" if kind else "an empty message came"
                raise refusal(Reason.MESSAGE_ORDER, cause, sequence=self._name)
            received += self._put(request.batch)
            del request
            await self._until_within(_WINDOW_FRAMES, _WINDOW_BYTES)
            await self._memory.reserve(self._holding)
        # A cancelled call, a killed client and an oversize message all look like this.
        raise refusal(Reason.ABANDONED, "the stream ended without its finish", sequence=self._name)

    async def _until_within(self, frames: int, nbytes: int) -> None:
        while len(self._unanswered) > frames or self._holding.queued > nbytes:
            self._has_room.clear()
            await self._has_room.wait()

    def _put(self, batch: scorer_pb2.FrameBatch) -> int:
        if len(batch.frames) > MAX_BATCH_FRAMES:
            cause = f"a batch has {len(batch.frames)} frames; the limit is {MAX_BATCH_FRAMES}"
            raise refusal(Reason.MESSAGE_TOO_LARGE, cause, sequence=self._name)
        frames = [load_frame(message, self._name) for message in batch.frames]
        sizes = [frame.nbytes + _FRAME_BYTES for frame in frames]
        self._memory.arrive(self._holding, sum(sizes))
        self._capacity.metrics.mask_bytes.inc(sum(sizes) - _FRAME_BYTES * len(sizes))
        self._unanswered += sizes
        self._pipeline.put(frames)
        return len(frames)
