"""What a single frame tells about its sequence."""

from collections.abc import Iterable

from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.errors import VosmeterError
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks

Size = tuple[int, int]


def first_mask(masks: Masks) -> Mask:
    """The label map, or the mask of the first object."""
    return masks.mask if isinstance(masks, LabelMap) else next(iter(masks.masks.values()))


def size_of(files: SequenceFiles) -> Size | None:
    """Of the first frame. None if that is unreadable, which scoring reports in its turn."""
    from vosmeter_common.masks.png import mask_size

    try:
        return mask_size(first_mask(files.read(files.frames[0]))) if files.frames else None
    except VosmeterError:
        return None


def values_in(files: SequenceFiles, *, throughout: bool = False) -> Iterable[list[int]]:
    """The non-zero values of each frame or, for a quick look, of the first and the middle one."""
    from vosmeter_common.masks.decoding import decode

    try:
        frames = files.frames
        for number in frames if throughout else frames[:: len(frames) // 2 + 1]:
            yield decode(files.read(number)).shapes.ids
    except VosmeterError:
        return
