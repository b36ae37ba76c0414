"""One budget for the memory that a server's streams hold. A stream that does not fit is not read for a while.

It is used on the event loop alone.
"""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_MESSAGE_BYTES
from vosmeter_server.service.connections import LOOKAHEAD_BYTES, UnreadBytes

logger = logging.getLogger("vosmeter.service")
# Streams that hold less than this have a quarter of the budget to themselves.
_SMALL_BYTES = 8 * 2**20
# gRPC tells a message's size only once it has come. A first batch loses its room after this silence.
_FIRST_BATCH_SECONDS = 2
_WATCH_SECONDS = 0.1
# Well within the SDK's default timeout.
_PATIENCE_SECONDS = 20


@dataclass(eq=False, slots=True)
class Holding:
    """What one stream holds, in bytes."""

    team: str | None
    end: Callable[[VosmeterError], None]
    """Ends the stream, to free what it holds."""
    queued: int = 0
    """Frames that wait to be scored, and so are freed by waiting."""
    kept: int = 0
    """What its evaluator holds, which only more frames or its end can free."""
    reserved: int = 0
    """For the batch that is being read."""
    largest_batch: int | None = None
    """None before the first, unless the sender says that its batches are small."""
    heard_at: float = field(default_factory=time.monotonic)
    """When it last sent, was answered, or was allowed to send."""
    peer: str = ""
    """Its connection, as gRPC names it."""

    @property
    def total(self) -> int:
        """All that it holds."""
        return self.queued + self.kept + self.reserved

    @property
    def expected(self) -> int:
        """How large its next batch is taken to be."""
        return MAX_MESSAGE_BYTES if self.largest_batch is None else self.largest_batch


class MemoryBudget:
    """Decides when each stream's next batch is read.

    Past the budget the stream that keeps the most may go on, within its own limits, so that some stream
    always ends and frees its share.
    """

    def __init__(self, nbytes: int) -> None:
        self.limit, self.used = nbytes, 0
        self._of_team: Counter[str | None] = Counter()
        self._holdings: dict[Holding, None] = {}
        self._waiting: dict[Holding, asyncio.Future[None]] = {}
        self._past_budget: Holding | None = None
        self._unread = UnreadBytes()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Meanwhile the batches that are on their way are counted too."""
        task = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            task.cancel()

    def open(self, holding: Holding) -> None:
        """Count a new stream."""
        self._holdings[holding] = None
        self._count(holding, holding.total)

    def close(self, holding: Holding, *, is_read_whole: bool = False) -> None:
        """Forget a stream that has ended."""
        if not is_read_whole:
            self._unread.forget(holding.peer)
        del self._holdings[holding]
        self._waiting.pop(holding, None)
        if self._past_budget is holding:
            self._past_budget = None
        self._count(holding, -holding.total)
        self._admit_waiting()

    def is_waiting(self, holding: Holding) -> bool:
        """Whether it is the server that keeps this stream silent."""
        return holding in self._waiting

    async def reserve(self, holding: Holding) -> None:
        """Wait until the stream's next batch may be read."""
        if self._past_budget is holding:
            self._past_budget = None
        self._set_reserved(holding, 0)
        admitted = asyncio.get_running_loop().create_future()
        # The newest first: older streams without a batch are more likely to be idle.
        is_new = holding.largest_batch is None
        self._waiting = {holding: admitted} | self._waiting if is_new else self._waiting | {holding: admitted}
        self._admit_waiting()
        while not admitted.done():
            await asyncio.wait([admitted], timeout=_PATIENCE_SECONDS)
            if not admitted.done():
                self._make_room(holding)

    def arrive(self, holding: Holding, nbytes: int) -> None:
        """Count a batch that has been read. One far larger than expected is refused if there is no room."""
        self._unread.count_read(holding.peer, nbytes)
        if (
            nbytes - holding.reserved > _SMALL_BYTES
            and self._excess(nbytes) > 0
            and self.used > holding.total
        ):
            raise _overloaded()
        holding.largest_batch, holding.heard_at = max(nbytes, holding.largest_batch or 0), time.monotonic()
        self._change(holding, holding.queued + nbytes, holding.kept, 0)

    def answer(self, holding: Holding, nbytes: int, kept: int) -> None:
        """Count that frames of so many bytes are scored, and what the evaluator now holds."""
        holding.heard_at = time.monotonic()
        self._change(holding, holding.queued - nbytes, kept, holding.reserved)

    def _change(self, holding: Holding, queued: int, kept: int, reserved: int) -> None:
        self._count(holding, queued + kept + reserved - holding.total)
        holding.queued, holding.kept, holding.reserved = queued, kept, reserved
        self._admit_waiting()

    def _set_reserved(self, holding: Holding, nbytes: int) -> None:
        self._count(holding, nbytes - holding.reserved)
        holding.reserved = nbytes

    def _count(self, holding: Holding, nbytes: int) -> None:
        self.used += nbytes
        self._of_team[holding.team] += nbytes

    def _admit_waiting(self) -> None:
        """Those that fit, beginning with the teams that hold least; then one past the budget."""
        small_bytes, left = None, []
        for holding in sorted(self._waiting, key=lambda each: self._of_team[each.team]):
            fits = 4 * (self.used + holding.expected) <= 3 * self.limit
            if not fits and holding.total + holding.expected <= _SMALL_BYTES:
                if small_bytes is None:
                    small_bytes = sum(each.total for each in self._holdings if each.total <= _SMALL_BYTES)
                fits = 4 * (small_bytes + holding.expected) <= self.limit
                small_bytes += holding.expected * fits
            if fits:
                self._admit(holding)
            else:
                left.append(holding)
        if left and not self._past_budget:
            most = max(self._holdings, key=lambda each: each.kept)
            chosen = most if most.kept > _SMALL_BYTES else left[0]
            if chosen in self._waiting and not chosen.queued:
                self._past_budget = chosen
                self._admit(chosen)

    def _admit(self, holding: Holding) -> None:
        holding.heard_at = time.monotonic()
        self._set_reserved(holding, holding.expected)
        self._waiting.pop(holding).set_result(None)

    async def _watch(self) -> None:
        unread: Counter[str] = Counter()
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            try:
                before, unread = unread, await self._unread.measure({each.peer for each in self._holdings})
            except Exception:  # such as no descriptor or thread to spare
                logger.exception("measuring the connections failed")
                continue
            expected: Counter[str] = Counter()  # no first batch is among these, since its size is unknown
            for each in self._holdings:
                expected[each.peer] += LOOKAHEAD_BYTES + min(each.reserved, each.largest_batch or 0)
            unexpected = unread - expected
            self._hear_large_batches(unread - before, unexpected)
            self._reserve_for_first_batches()
            self._refuse_what_has_no_room(unexpected, unread.total())

    def _hear_large_batches(self, grown: Counter[str], unexpected: Counter[str]) -> None:
        """A stream is not silent while a large batch that may be its own keeps coming."""
        for each in self._holdings:
            is_large = unexpected[each.peer] if each.largest_batch is None else each.reserved > _SMALL_BYTES
            if is_large and grown[each.peer] and each not in self._waiting:
                each.heard_at = time.monotonic()

    def _reserve_for_first_batches(self) -> None:
        """A late first batch gives its room to others, and has it again while it is seen to come."""
        late_since = time.monotonic() - _FIRST_BATCH_SECONDS
        for each in self._holdings:
            if each.largest_batch is None and each not in self._waiting:
                self._set_reserved(each, each.expected if each.heard_at > late_since else 0)
                if self._past_budget is each and not each.reserved:
                    self._past_budget = None
        self._admit_waiting()

    def _refuse_what_has_no_room(self, unexpected: Counter[str], unread: int) -> None:
        """End the streams of the connections that bring most, since a read cannot be paused."""
        excess = min(self._excess(unread), unexpected.total() - MAX_MESSAGE_BYTES)
        for peer, nbytes in unexpected.most_common():
            if excess <= 0:
                break
            excess -= nbytes
            self._unread.forget(peer)  # now, or the next count would end more than is needed
            for each in [each for each in self._holdings if each.peer == peer and each not in self._waiting]:
                each.end(_overloaded())

    def _excess(self, more: int) -> int:
        """By how much the streams' frames and so many more bytes are over the budget and one message."""
        return more + sum(each.queued + each.kept for each in self._holdings) - self.limit - MAX_MESSAGE_BYTES

    def _make_room(self, waiting: Holding) -> None:
        """End the largest stream that is silent, or whose team holds more than this one's."""
        of_team, silent_since = self._of_team, time.monotonic() - _PATIENCE_SECONDS
        candidates = [
            each
            for each in self._holdings
            if (each.heard_at <= silent_since and not each.queued and not self._only_waits(each))
            or of_team[each.team] - each.total > of_team[waiting.team] + waiting.expected
        ]
        largest = max(candidates, key=lambda each: each.total, default=None)
        if largest is not None and (largest.largest_batch is not None or largest.reserved) and largest.total:
            largest.end(_overloaded())

    def _only_waits(self, holding: Holding) -> bool:
        """Whether the server keeps it silent, and its end would free too little to matter."""
        return self.is_waiting(holding) and holding.total <= _SMALL_BYTES


def _overloaded() -> VosmeterError:
    return refusal(Reason.OVERLOADED, "the server has no memory left for this stream; try again")
