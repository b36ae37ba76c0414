"""One budget for the memory that a server's streams hold. A stream that does not fit is not read for a while.

It is used on the event loop alone.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_MESSAGE_BYTES

# Streams that hold less than this have a quarter of the budget to themselves.
_SMALL_BYTES = 8 * 2**20
# gRPC tells a message's size only once it has come. A first batch that takes longer is likely not on its way.
_FIRST_BATCH_SECONDS = 0.5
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

    def open(self, holding: Holding) -> None:
        """Count a new stream."""
        self._holdings[holding] = None
        self._count(holding, holding.total)

    def close(self, holding: Holding) -> None:
        """Forget a stream that has ended."""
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
        excess = nbytes - holding.reserved
        if (
            excess > _SMALL_BYTES
            and self.used + excess > self.limit + MAX_MESSAGE_BYTES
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
        holding.reserved, holding.heard_at = holding.expected, time.monotonic()
        self._count(holding, holding.reserved)
        self._waiting.pop(holding).set_result(None)
        if holding.largest_batch is None:
            asyncio.get_running_loop().call_later(_FIRST_BATCH_SECONDS, self._lapse, holding)

    def _lapse(self, holding: Holding) -> None:
        if holding.largest_batch is None and holding in self._holdings:
            if self._past_budget is holding:
                self._past_budget = None
            self._change(holding, holding.queued, holding.kept, 0)

    def _make_room(self, waiting: Holding) -> None:
        """End the largest stream that is silent, or whose team holds more than this one's."""
        of_team, silent_since = self._of_team, time.monotonic() - _PATIENCE_SECONDS
        candidates = [
            each
            for each in self._holdings
            if (each.heard_at <= silent_since and not each.queued)
            or of_team[each.team] - each.total > of_team[waiting.team] + waiting.expected
        ]
        largest = max(candidates, key=lambda each: each.total, default=None)
        if largest is not None and largest.largest_batch is not None and largest.total:
            largest.end(_overloaded())


def _overloaded() -> VosmeterError:
    return refusal(Reason.OVERLOADED, "the server has no memory left for this stream; try again")
