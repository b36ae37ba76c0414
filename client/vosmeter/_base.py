"""What the sync and asyncio APIs share: everything but how they wait."""

import abc
import functools
import operator
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Generic, TypeVar

from vosmeter import _inputs
from vosmeter._inputs import Array, MasksLike
from vosmeter._stream import OnScores, Slot, Stream
from vosmeter._transport import Transport
from vosmeter._transport.settings import Connection, Tls
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_FRAME_NUMBER
from vosmeter_common.masks.encodings import Masks
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import (
    MEASURES,
    FlickerOptions,
    Frame,
    SequenceConfig,
    check_frame_count,
    checked_measures,
)

Added = TypeVar("Added")
Opened = TypeVar("Opened")


class BaseSequence(abc.ABC, Generic[Added]):
    """Each `add` encodes its masks before it returns, so their buffers can be reused at once.

    It waits only while the window of unanswered frames is full. An array that is refused sends nothing, and
    the sequence goes on.
    """

    def __init__(self, stream: Stream, protocol: Callable[[], str]) -> None:
        self._stream = stream
        self._protocol = protocol

    @property
    def name(self) -> str:
        return self._stream.config.name

    @property
    def frames_answered(self) -> int:
        return self._stream.frames_answered

    @property
    def result(self) -> SequenceResult:
        """After the finish. On a hidden data set it holds the name alone."""
        return self._stream.result()

    def add(self, number: int, prediction: MasksLike = None, truth: MasksLike = None) -> Added:
        """A label map (H, W) of integers or booleans, PNG bytes, or a mapping from id to mask."""
        return self._add(number, lambda: _inputs.from_labels(prediction), truth)

    def add_masks(self, number: int, masks: Array, ids: Iterable[int], truth: MasksLike = None) -> Added:
        """One binary mask for each id, as (N, H, W) or (N, 1, H, W). They may overlap."""
        return self._add(number, lambda: _inputs.from_masks(masks, ids), truth)

    def add_logits(self, number: int, logits: Array, ids: Iterable[int], truth: MasksLike = None) -> Added:
        """One map for each id, foreground above 0. The highest wins a pixel; `sav` keeps overlaps."""
        overlaps = protocol_named(self._protocol()).labels.keeps_overlaps
        return self._add(number, lambda: _inputs.from_logits(logits, ids, keeps_overlaps=overlaps), truth)

    def add_probabilities(
        self, number: int, probabilities: Array, ids: Iterable[int], truth: MasksLike = None
    ) -> Added:
        """(N + 1, H, W): the background, then one map for each id. The highest wins a pixel."""
        return self._add(number, lambda: _inputs.from_probabilities(probabilities, ids), truth)

    def finish_nowait(self) -> None:
        """Send the finish, and go on with other work while the last frames are scored."""
        self._stream.finish()

    def abandon(self) -> None:
        """End the sequence without a result."""
        self._stream.abandon()

    @abc.abstractmethod
    def _added(self, slot: Slot) -> Added: ...

    def _add(self, number: int, prediction: Callable[[], Masks | None], truth: MasksLike) -> Added:
        number = operator.index(number)
        try:
            if not 0 <= number <= MAX_FRAME_NUMBER:
                raise refusal(Reason.BAD_OPTION, f"frame numbers go from 0 to {MAX_FRAME_NUMBER}")
            frame = Frame(number, prediction(), _inputs.from_labels(truth))
        except VosmeterError as error:
            raise error_of([replace(error.problems[0], sequence=self.name, frame=number)]) from None
        return self._added(self._stream.send([frame])[0])


class BaseClient(abc.ABC, Generic[Opened]):
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._streams: weakref.WeakSet[Stream] = weakref.WeakSet()

    def sequence(
        self,
        name: str,
        *,
        protocol: str | None = None,
        measures: str | Iterable[str] = MEASURES,
        frames: int | Iterable[int] | None = None,
        tolerance: float | None = None,
        objects: Iterable[int] | None = None,
        labelled: bool = False,
        flicker: bool = False,
        cuts: Iterable[int] = (),
        dataset: str | None = None,
        on_scores: OnScores | None = None,
    ) -> Opened:
        """Open one sequence. docs/sdk.md explains each option."""
        cuts = tuple(map(operator.index, cuts))
        if cuts and not flicker:
            raise refusal(Reason.BAD_OPTION, "cuts bear on flicker alone; pass flicker=True", sequence=name)
        config = SequenceConfig(
            name,
            protocol,
            checked_measures(measures),
            None if frames is None else _frame_numbers(frames, name),
            tolerance,
            None if objects is None else tuple(map(operator.index, objects)),
            labelled=labelled,
            flicker=FlickerOptions(cuts) if flicker else None,
            dataset=dataset,
        )
        return self.open(config, on_scores)

    def open(self, config: SequenceConfig, on_scores: OnScores | None = None) -> Opened:
        stream = Stream(self._transport, config, on_scores)
        self._streams.add(stream)
        return self._opened(stream, functools.cache(lambda: self._protocol_of(config)))

    def close(self) -> None:
        """Abandons the sequences that are still open."""
        for stream in list(self._streams):
            stream.abandon()
        self._transport.close()

    @abc.abstractmethod
    def _opened(self, stream: Stream, protocol: Callable[[], str]) -> Opened: ...

    def _protocol_of(self, config: SequenceConfig) -> str:
        return config.protocol or DEFAULT_PROTOCOL


def _frame_numbers(frames: int | Iterable[int], sequence: str) -> tuple[int, ...]:
    if isinstance(frames, Iterable):
        return tuple(map(operator.index, frames))
    check_frame_count(frames, sequence)
    return tuple(range(frames))


def remote_transport(
    targets: str | Iterable[str],
    token: str | None,
    tls: Tls | bool | None,
    timeout: float,
    connect_timeout: float,
) -> Transport:
    from vosmeter._transport.remote import RemoteTransport

    listed = tuple(filter(None, map(str.strip, targets.split(",") if isinstance(targets, str) else targets)))
    if not listed or any(each.startswith(("http://", "https://")) for each in listed):
        raise refusal(Reason.BAD_OPTION, "a server's address is HOST:PORT; give one or more")
    token = token and token.strip()
    if token and not (token.isascii() and token.isprintable()):
        raise refusal(Reason.BAD_OPTION, "the token has characters that no token has")
    return RemoteTransport(
        Connection(listed, token, Tls() if tls is True else tls or None, timeout, connect_timeout)
    )


def embedded_transport(workers: int | None) -> Transport:
    from vosmeter._launch import EmbeddedTransport

    return EmbeddedTransport(workers)
