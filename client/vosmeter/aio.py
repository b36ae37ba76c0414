"""The asyncio API: the same as the blocking one, with `await` wherever that would wait."""

import asyncio
from collections.abc import Awaitable, Generator, Iterable
from typing import Any

from vosmeter._base import BaseSequence, embedded_transport, remote_transport
from vosmeter._frames import FrameSender
from vosmeter._runs.awaitable import RunsClient
from vosmeter._stream import Condition, Slot, Stream
from vosmeter._transport.settings import Tls
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import FrameScores


async def _wait(stream: Stream, condition: Condition) -> None:
    if condition():
        return
    ready = asyncio.wrap_future(stream.when(condition))
    try:
        while not ready.done():
            await asyncio.wait([ready], timeout=stream.line.check_deadline())
    finally:
        ready.cancel()


class Pending:
    """A frame on its way. Await it, or its `result()`."""

    def __init__(self, stream: Stream, slot: Slot) -> None:
        self._stream, self._slot = stream, slot

    def __await__(self) -> Generator[Any, None, FrameScores]:
        return self.result().__await__()

    def done(self) -> bool:
        """Whether `result` would return, or raise, at once."""
        return self._slot.is_answered or self._stream.has_ended()

    async def result(self) -> FrameScores:
        """The frame's scores."""
        await _wait(self._stream, self.done)
        return self._stream.scores_in(self._slot)


class Sequence(BaseSequence[Awaitable[Pending]]):
    """One video that is being scored.

    Leaving its `async with` block finishes it; an exception or a cancellation inside abandons it.
    """

    async def __aenter__(self) -> "Sequence":
        sender, config = self._sender, self._stream.config
        if config.dataset is not None or (config.run is not None and sender.resize):
            try:  # or the first `add` would ask the server on the loop
                await asyncio.to_thread(lambda: (sender.keeps_overlaps, sender.known_size))
            except BaseException:
                self.abandon()
                raise
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None and not self._stream.was_abandoned:
                await self.finish()
        finally:
            self.abandon()

    async def finish(self) -> SequenceResult:
        """The sequence's result, once its last frames are scored."""
        self.finish_nowait()
        await _wait(self._stream, self._stream.has_ended)
        return self.result

    async def _added(self, slot: Slot) -> Pending:
        await _wait(self._stream, self._stream.has_room)
        return Pending(self._stream, slot)


class Client(RunsClient[Sequence]):
    """Opens sequences and runs, under asyncio."""

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _opened(self, sender: FrameSender) -> Sequence:
        return Sequence(sender)


def connect(
    targets: str | Iterable[str] = "127.0.0.1:50051",
    *,
    token: str | None = None,
    tls: Tls | bool | None = None,
    timeout: float = 60,
    connect_timeout: float = 10,
) -> Client:
    """An asyncio client of one server or of replicas, with the arguments of `vosmeter.connect`."""
    return Client(remote_transport(targets, token, tls, timeout, connect_timeout))


def embedded(*, workers: int | None = None) -> Client:
    """An asyncio client that scores on threads of this process, by default one for each CPU."""
    return Client(embedded_transport(workers))
