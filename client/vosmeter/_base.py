"""What the sync and asyncio APIs share: everything but how they wait."""

import abc
import operator
import weakref
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from vosmeter._frames import FrameSender
from vosmeter._inputs import Array, MasksLike, from_labels, from_logits, from_masks, from_probabilities
from vosmeter._scaling import Size
from vosmeter._stream import OnScores, Slot, Stream
from vosmeter._transport import Transport
from vosmeter._transport.settings import Connection, Tls
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_FRAME_NUMBER
from vosmeter_common.masks.arrays import refuse_negative
from vosmeter_common.masks.encodings import Masks
from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.protocols import DEFAULT_PROTOCOL
from vosmeter_common.protocols.units import Description
from vosmeter_common.results import SequenceResult
from vosmeter_common.results.merging import OnConflict, keeps_first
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
    """One video that is being scored, a frame at a time.

    Each `add` encodes its masks before it returns, so their buffers can be reused at once. It waits only
    while the window of unanswered frames is full. An array that is refused sends nothing, and the sequence
    goes on.
    """

    def __init__(self, sender: FrameSender) -> None:
        self._sender, self._stream = sender, sender.stream

    @property
    def name(self) -> str:
        """The name that it was opened with."""
        return self._stream.config.name

    @property
    def frames_answered(self) -> int:
        """How many of the frames sent so far have been scored."""
        return self._stream.frames_answered

    @property
    def result(self) -> SequenceResult:
        """Its scores, after the finish. On a hidden data set they hold the name alone."""
        result, warnings = self._stream.result(), self._sender.warnings
        return replace(result, warnings=(*result.warnings, *warnings)) if warnings else result

    def add(self, number: int, prediction: MasksLike = None, truth: MasksLike = None) -> Added:
        """Score a label map (H, W) of integers or booleans, PNG bytes, or a mapping from id to mask."""
        return self._add(number, lambda size: self._sender.scaled(from_labels(prediction), size), truth)

    def add_masks(self, number: int, masks: Array, ids: Iterable[int], truth: MasksLike = None) -> Added:
        """Score one binary mask for each id, as (N, H, W) or (N, 1, H, W). They may overlap."""
        return self._add(number, lambda size: self._sender.scaled(from_masks(masks, ids), size), truth)

    def add_logits(self, number: int, logits: Array, ids: Iterable[int], truth: MasksLike = None) -> Added:
        """Score one map of logits for each id, foreground above 0.

        The highest wins a pixel, unless the protocol keeps overlaps.
        """
        overlaps = self._sender.keeps_overlaps
        return self._add(
            number, lambda size: from_logits(logits, ids, keeps_overlaps=overlaps, size=size), truth
        )

    def add_probabilities(
        self, number: int, probabilities: Array, ids: Iterable[int], truth: MasksLike = None
    ) -> Added:
        """Score a sigmoid for each id, (N, H, W), or a softmax with the background first, (N + 1, H, W)."""
        overlaps = self._sender.keeps_overlaps
        return self._add(
            number,
            lambda size: from_probabilities(probabilities, ids, keeps_overlaps=overlaps, size=size),
            truth,
        )

    def finish_nowait(self) -> None:
        """Send the finish, and go on with other work while the last frames are scored."""
        self._stream.finish()

    def abandon(self) -> None:
        """End the sequence without a result."""
        self._stream.abandon()

    @abc.abstractmethod
    def _added(self, slot: Slot) -> Added: ...

    def _add(self, number: int, prediction: Callable[[Size | None], Masks | None], truth: MasksLike) -> Added:
        number = operator.index(number)
        try:
            if not 0 <= number <= MAX_FRAME_NUMBER:
                raise refusal(Reason.BAD_OPTION, f"frame numbers go from 0 to {MAX_FRAME_NUMBER}")
            true = from_labels(truth)
            frame = Frame(number, prediction(self._sender.size_for(number, true)), true)
            config = self._stream.config
            if not (config.dataset or config.run or config.meaning):  # each of which may name a void
                refuse_negative(frame.prediction, config.void)
                refuse_negative(frame.truth, config.void)
        except VosmeterError as error:
            placed = replace(error.problems[0], sequence=self.name, frame=number)
            raise error_of([placed]).advise_for(self._stream.interface) from None
        return self._added(self._sender.send(frame))


class BaseClient(abc.ABC, Generic[Opened]):
    """Opens sequences, on a server or in this process."""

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
        object_frames: Mapping[int, Iterable[int]] | None = None,
        groups: Mapping[int, str] | None = None,
        text: str | None = None,
        video: str | None = None,
        labelled: bool = False,
        void: int | None = None,
        meaning: PixelMeaning | None = None,
        resize: bool | Size = False,
        on_conflict: OnConflict = "error",
        flicker: bool = False,
        cuts: Iterable[int] = (),
        dataset: str | None = None,
        on_scores: OnScores | None = None,
    ) -> Opened:
        """Open one sequence. docs/sdk.md explains each option."""
        cuts = tuple(map(operator.index, cuts))
        if cuts and not flicker:
            raise refusal(Reason.BAD_OPTION, "cuts bear on flicker alone; pass flicker=True", sequence=name)
        own_frames = {
            operator.index(i): _frame_numbers(own, name) for i, own in (object_frames or {}).items()
        }
        if frames is None and own_frames:
            frames = set().union(*own_frames.values())
        if objects is None and own_frames:
            objects = own_frames
        described = {operator.index(i): Description((group,), text) for i, group in (groups or {}).items()}
        config = SequenceConfig(
            name,
            protocol,
            checked_measures(measures),
            None if frames is None else _frame_numbers(frames, name),
            tolerance,
            None if objects is None else tuple(map(operator.index, objects)),
            own_frames,
            labelled=labelled,
            void=None if void is None else operator.index(void),
            meaning=meaning,
            flicker=FlickerOptions(cuts) if flicker else None,
            dataset=dataset,
            video=video,
            descriptions=described or ({} if text is None else {1: Description(text=text)}),
        )
        return self.open(config, on_scores, resize=resize, on_conflict=on_conflict)

    def open(
        self,
        config: SequenceConfig,
        on_scores: OnScores | None = None,
        *,
        resize: bool | Size = False,
        on_conflict: OnConflict = "error",
    ) -> Opened:
        """Open one sequence from the whole first message of its stream."""
        size, keep_first = _given_size(resize), keeps_first(on_conflict)
        stream = Stream(self._transport, config, on_scores)
        self._streams.add(stream)
        finders = (lambda: self._protocol_of(config)), (lambda: size or self._size_of(config))
        return self._opened(FrameSender(stream, *finders, resize=bool(size or resize), keep_first=keep_first))

    def close(self) -> None:
        """Abandon the sequences that are still open."""
        for stream in list(self._streams):
            stream.abandon()
        self._transport.close()

    @abc.abstractmethod
    def _opened(self, sender: FrameSender) -> Opened: ...

    def _protocol_of(self, config: SequenceConfig) -> str:
        return config.protocol or DEFAULT_PROTOCOL

    def _size_of(self, config: SequenceConfig) -> Size | None:
        return None


def _given_size(resize: bool | Size) -> Size | None:
    if isinstance(resize, bool):
        return None
    try:
        height, width = map(operator.index, resize)
    except (TypeError, ValueError):
        raise refusal(Reason.BAD_OPTION, f"resize is True or (height, width), not {resize!r:.80}") from None
    check_size(height, width)
    return height, width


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
    """The transport of `connect`."""
    from vosmeter._transport.remote import RemoteTransport

    listed = tuple(filter(None, map(str.strip, targets.split(",") if isinstance(targets, str) else targets)))
    if not listed or any(each.startswith(("http://", "https://")) for each in listed):
        raise refusal(Reason.BAD_OPTION, "a server's address is HOST:PORT; give one or more")
    token = token and token.strip()
    if token and not (token.isascii() and token.isprintable()):
        raise refusal(Reason.BAD_OPTION, "the token has characters that no token has")
    return RemoteTransport(Connection(listed, token, tls, timeout, connect_timeout))


def embedded_transport(workers: int | None) -> Transport:
    """The transport of `embedded`."""
    from vosmeter._launch import EmbeddedTransport

    return EmbeddedTransport(workers)
