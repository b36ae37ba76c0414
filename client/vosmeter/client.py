"""The blocking API."""

import concurrent.futures
import time
from collections.abc import Iterable
from collections.abc import Sequence as ListOf

from vosmeter._base import BaseSequence, embedded_transport, remote_transport
from vosmeter._frames import FrameSender
from vosmeter._runs.blocking import RunsClient
from vosmeter._stream import Condition, Slot, Stream
from vosmeter._transport.settings import Tls as Tls
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Frame, FrameScores


def _wait(stream: Stream, condition: Condition, timeout: float | None = None) -> None:
    if condition():
        return
    ready = stream.when(condition)
    deadline = None if timeout is None else time.monotonic() + timeout
    while not ready.done():
        left = None if deadline is None else deadline - time.monotonic()
        if left is not None and left <= 0:
            raise refusal(Reason.DEADLINE, f"no answer came in {timeout:g} s", sequence=stream.config.name)
        concurrent.futures.wait(
            [ready], min(filter(None, (left, stream.line.check_deadline())), default=None)
        )


class Pending:
    """A frame on its way."""

    def __init__(self, stream: Stream, slot: Slot) -> None:
        self._stream, self._slot = stream, slot

    def done(self) -> bool:
        """Whether `result` would return, or raise, at once."""
        return self._slot.is_answered or self._stream.has_ended()

    def result(self, timeout: float | None = None) -> FrameScores:
        """Its scores. The client's own timeout applies in any case."""
        _wait(self._stream, self.done, timeout)
        return self._stream.scores_in(self._slot)


class Sequence(BaseSequence[Pending]):
    """One video that is being scored. Leaving its `with` block finishes it; an exception abandons it."""

    def __enter__(self) -> "Sequence":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None and not self._stream.was_abandoned:
                self.finish()
        finally:
            self.abandon()

    def add_frames(self, frames: ListOf[Frame]) -> None:
        """Send several frames that are encoded already."""
        self._stream.send(frames)
        self._wait_for_room()

    def finish(self) -> SequenceResult:
        """The sequence's result, once its last frames are scored."""
        self.finish_nowait()
        _wait(self._stream, self._stream.has_ended)
        return self.result

    def _added(self, slot: Slot) -> Pending:
        self._wait_for_room()
        return Pending(self._stream, slot)

    def _wait_for_room(self) -> None:
        _wait(self._stream, self._stream.has_room)


class Client(RunsClient[Sequence]):
    """Opens sequences and runs. It can be shared between threads, and used on both sides of a fork."""

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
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
    """A client of one server, or of replicas given as a list or as "a:1,b:2". It connects at first use.

    Anything that waits gives up after `timeout` seconds without progress, or after `connect_timeout` if no
    replica was ever reached. If a listed replica stays silent that long, the next gets as long again.

    A `token` goes to another machine over TLS, unless `tls` is False.
    """
    return Client(remote_transport(targets, token, tls, timeout, connect_timeout))


def embedded(*, workers: int | None = None) -> Client:
    """A client that scores on threads of this process, by default one for each CPU."""
    return Client(embedded_transport(workers))
