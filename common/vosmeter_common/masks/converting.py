"""Conversions of one mask: alpha, threshold and size. What is still an image is then read as any PNG is."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError
from vosmeter_common.masks.arrays import run_lengths
from vosmeter_common.masks.decoded import WHITE, Source
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Mask, Png, Runs
from vosmeter_common.masks.images import opened_image, png_of
from vosmeter_common.masks.png import mask_size

if TYPE_CHECKING:
    from PIL.Image import Image

Size = tuple[int, int]
_DEPTH_AND_TYPE = slice(24, 26)  # in a PNG
_GREY_TYPE = 0
_COLOURED_IDS = (Source.COLOURS, Source.ONE_COLOUR, Source.INDICES)


def share_of_white(threshold: float) -> float:
    """A threshold from 0 to 1, whether it was given so or as a level of 255."""
    return threshold if threshold < 1 else threshold / WHITE


def white_of(masks: Iterable[Mask]) -> int:
    """The value that is white in a sequence's arrays: 1, 255 or 65535. One dim frame would not tell."""
    arrays = (each for each in masks if not isinstance(each, CocoRle))
    highest = (
        np.frombuffer(m.labels, f"u{m.label_bytes}").max() if isinstance(m, Runs) else WHITE for m in arrays
    )
    top = max(highest, default=1)
    return 1 if top <= 1 else WHITE if top <= WHITE else 2**16 - 1


def convert(
    mask: Mask, *, alpha: bool, threshold: float | None, size: Size | None, white: int = WHITE
) -> tuple[Mask, list[str]]:
    """The new mask, and a description of each step taken. `white` is an array's, as `white_of` gives it."""
    steps = []
    if isinstance(mask, Png) and alpha and (image := opened_image(mask.data)).has_transparency_data:
        mask = png_of(image.convert("RGBA").getchannel("A"))
        steps.append("the alpha channel is the mask")
    if threshold is not None and (binary := _made_binary(mask, share_of_white(threshold), white)):
        mask = binary
        steps.append(f"made binary at the threshold {threshold:g}")
    if size and (found := mask_size(mask)) != size:
        mask = _resized(mask, size)
        steps.append(f"resized from {found[1]}×{found[0]} to {size[1]}×{size[0]} (nearest neighbour)")
    return mask, steps


def _made_binary(mask: Mask, share: float, white: int) -> Mask | None:
    """None for a mask that a threshold must leave alone."""
    if isinstance(mask, Runs) and mask.label_bytes < 4:
        values = np.frombuffer(mask.labels, f"<u{mask.label_bytes}")
        return replace(mask, labels=((values / white > share) * np.uint8(WHITE)).tobytes(), label_bytes=1)
    if not isinstance(mask, Png):
        return None
    image = opened_image(mask.data)
    if image.mode not in ("1", "L", "I", "I;16") and _holds_ids_or_alpha(mask):
        return None
    if image.mode.startswith("I"):
        return run_lengths((np.asarray(image) > share * (2**16 - 1)) * np.uint8(WHITE))
    image.info.pop("transparency", None)
    return run_lengths((np.asarray(image.convert("L")) / WHITE > share) * np.uint8(WHITE))


def _holds_ids_or_alpha(mask: Png) -> bool:
    """A threshold would merge the ids, or lose a mask that is the alpha."""
    try:
        return decode(LabelMap(mask)).source in _COLOURED_IDS
    except VosmeterError as error:
        return error.reason is Reason.VARYING_ALPHA


def _resized(mask: Mask, size: Size) -> Mask:
    from PIL import Image

    height, width = size
    if isinstance(mask, Png) and (image := _with_stored_values(mask)):
        return png_of(image.resize((width, height), Image.Resampling.NEAREST))
    image = Image.fromarray(_labels(mask))
    return run_lengths(np.asarray(image.resize((width, height), Image.Resampling.NEAREST)))


def _with_stored_values(mask: Png) -> "Image | None":
    """An image that is read as the file is. None for several channels of 16 bits, which Pillow cuts to 8."""
    image = opened_image(mask.data)
    depth, colour_type = mask.data[_DEPTH_AND_TYPE]
    if colour_type == _GREY_TYPE and depth in (2, 4):
        step = WHITE // (2**depth - 1)  # by which Pillow has stretched them
        image = image.point(lambda grey: grey // step)
        image.putpalette([grey for grey in range(0, WHITE + 1, step) for _ in range(3)])
    return None if depth == 16 and colour_type != _GREY_TYPE else image


def _labels(mask: Mask) -> NDArray[Any]:
    shapes = decode(LabelMap(mask)).shapes
    labels = np.zeros((shapes.height, shapes.width), np.int32)
    for object_id in shapes.ids:
        for row, start, stop in shapes.runs_of(object_id).tolist():
            labels[row, start:stop] = object_id
    return labels
