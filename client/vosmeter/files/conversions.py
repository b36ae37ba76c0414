"""What the user may ask to have done to masks before they are scored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from vosmeter_common.datasets import SequenceFiles
from vosmeter_common.datasets.peek import Size, first_mask
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.converting import convert, white_of
from vosmeter_common.masks.decoded import WHITE
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks, ObjectMasks, Runs
from vosmeter_common.masks.soft import is_feathered
from vosmeter_common.stream import SequenceConfig, check_void

# What an image can be refused with, and a threshold or its alpha may mend.
_CONVERTIBLE = (Reason.NOT_LABELS, Reason.VARYING_ALPHA, Reason.UNKNOWN_COLOURS, Reason.TOO_MANY_OBJECTS)


@dataclass(frozen=True, slots=True)
class Conversions:
    """The options that change how masks are read. `vosmeter eval` has one of each name."""

    resize: bool = False
    threshold: float | None = None
    """Brighter pixels are the object. Below 1 it is a share of white, from 1 up a level of 255."""
    channel: str | None = None
    frame_offset: int | None = None
    """How far the prediction's frame numbers are above the truth's. 0 vouches that they line up."""
    void: int | None = None
    """A value that is no object."""

    def __post_init__(self) -> None:
        check_void(self.void)
        if self.threshold is not None and not 0 <= self.threshold < 255:
            cause = f"the threshold is a share of white below 1, or a level below 255, not {self.threshold}"
            raise refusal(Reason.BAD_OPTION, cause)
        if self.channel not in (None, "alpha"):
            raise refusal(Reason.BAD_OPTION, f"the only channel is 'alpha', not {self.channel!r}")


def with_void(config: SequenceConfig, conversions: Conversions, done: set[str]) -> SequenceConfig:
    """The config with the void that was asked for, which `done` records."""
    if conversions.void is None:
        return config
    done.add(f"the value {conversions.void} is void")
    return replace(config, void=conversions.void)


class Converted(SequenceFiles):
    """A sequence's masks with their pixels converted. `done` gathers a description of each change."""

    def __init__(
        self,
        files: SequenceFiles,
        conversions: Conversions,
        done: set[str],
        *,
        size: Size | None = None,
        side: str = "prediction",
    ) -> None:
        super().__init__(files.path)
        self._files, self._conversions, self._size = files, conversions, size
        self._done, self._side = done, side

    @property
    def frames(self) -> tuple[int, ...]:
        return self._files.frames

    @property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        return self._files.object_frames

    def read(self, number: int) -> Masks:
        masks = self._files.read(number)
        if isinstance(masks, LabelMap):
            return LabelMap(self._convert(masks.mask), masks.ids)
        return ObjectMasks({object_id: self._convert(mask) for object_id, mask in masks.masks.items()})

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self._files.path_of(number, object_id)

    @cached_property
    def _white(self) -> int:
        frames = map(self._files.read, self.frames)
        return white_of(
            m for each in frames for m in ([each.mask] if isinstance(each, LabelMap) else each.masks.values())
        )

    def _convert(self, mask: Mask) -> Mask:
        alpha, threshold = self._conversions.channel == "alpha", self._conversions.threshold
        white = self._white if threshold is not None and isinstance(mask, Runs) else WHITE
        mask, steps = convert(mask, alpha=alpha, threshold=threshold, size=self._size, white=white)
        self._done.update(f"{self._side}: {step}" for step in steps)
        return mask


class Renumbered(SequenceFiles):
    """A sequence's masks under other frame numbers. A stored frame n becomes `(n - offset) * step`."""

    def __init__(self, files: SequenceFiles, *, offset: int = 0, step: float = 1) -> None:
        super().__init__(files.path)
        self._files, self._offset, self._step = files, offset, step
        self._frames = self._renumbered(files.frames)
        self._object_frames = {each: self._renumbered(own) for each, own in files.object_frames.items()}

    @property
    def frames(self) -> tuple[int, ...]:
        return self._frames

    @property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        return self._object_frames

    def read(self, number: int) -> Masks:
        return self._files.read(self._stored(number))

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self._files.path_of(self._stored(number), object_id)

    def _stored(self, number: int) -> int:
        return int(number // self._step) + self._offset

    def _renumbered(self, frames: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(int((number - self._offset) * self._step) for number in frames)


def converted(
    files: SequenceFiles, conversions: Conversions, done: set[str], size: Size | None = None
) -> SequenceFiles:
    """A prediction with its pixels converted as asked. `size` is the truth's, for `resize`."""
    if conversions.threshold is None and conversions.channel is None and not (conversions.resize and size):
        return files
    return Converted(files, conversions, done, size=size if conversions.resize else None)


def converted_truth(files: SequenceFiles, conversions: Conversions, done: set[str]) -> SequenceFiles:
    """The truth, converted only if it could not be read otherwise: an alpha mask, JPEG, or feathered."""
    if conversions.threshold is None and conversions.channel is None:
        return files
    if not _is_unreadable_as_labels(files):
        return files
    return Converted(files, conversions, done, side="truth")


def _is_unreadable_as_labels(files: SequenceFiles) -> bool:
    """Whether some frame is JPEG or feathered, or has a varying alpha or colours that are no ids."""
    for number in files.frames:
        try:
            if is_feathered(decode(LabelMap(first_mask(files.read(number))))):
                return True
        except VosmeterError as error:
            if error.reason in _CONVERTIBLE:
                return True
    return False
