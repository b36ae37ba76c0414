"""Images with several channels, and the standard palette, which DAVIS and PASCAL VOC share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.decoded import WHITE, Colouring, Decoded, Source, either_way
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import shapes_of_runs
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Steps

BLACK = 0
_COLOURS_LISTED = 6
_WIDENED = 0x101  # from 8 bits to 16


def palette_colour(object_id: int) -> tuple[int, int, int]:
    """An id's red, green and blue. Its bits are dealt to them in turn, from each one's highest bit down."""
    red, green, blue = (
        (bits & 0o1) << 7 | (bits & 0o10) << 3 | (bits & 0o100) >> 1
        for bits in (object_id, object_id >> 1, object_id >> 2)
    )
    return red, green, blue


_ID_OF_COLOUR = {
    int.from_bytes(bytes(palette_colour(object_id)).replace(b"\xc0", top), "big"): object_id
    for object_id in range(256)
    for top in (b"\xc0", b"\xbf")  # PASCAL's 192, then DAVIS's 191
}
ID_OF_GREY = {
    value: _ID_OF_COLOUR[value * 0x010101] for value in range(1, 256) if value * 0x010101 in _ID_OF_COLOUR
}
"""The greys that are also colours of the standard palette."""


def is_grey(colour: int) -> bool:
    """Whether 0xRRGGBB has three equal channels."""
    return colour == grey_level(colour) * 0x010101


def grey_level(colour: int) -> int:
    """The level of a grey that is given as 0xRRGGBB."""
    return colour & 0xFF


def id_of_colour(colour: int) -> int | None:
    """The id of a standard colour, the level of any other grey, or else None."""
    return _ID_OF_COLOUR.get(colour, grey_level(colour) if is_grey(colour) else None)


def luma(red: Any, green: Any, blue: Any) -> Any:
    """The grey that OpenCV reads from a colour PNG."""
    return (9797 * red + 19234 * green + 3737 * blue) >> 15


def listed(colours: Iterable[int]) -> str:
    """The first few colours, for a message."""
    found = sorted(colours)
    more = f" and {len(found) - _COLOURS_LISTED} more" if len(found) > _COLOURS_LISTED else ""
    return ", ".join(str(tuple(each.to_bytes(3, "big"))) for each in found[:_COLOURS_LISTED]) + more


def unknown_colours(colours: Iterable[int], **place: Any) -> VosmeterError:
    """The error for colours that stand for no id."""
    cause = f"the colours {listed(colours)} are not those of the standard palette"
    return refusal(Reason.UNKNOWN_COLOURS, cause, **place)


def varying_alpha() -> VosmeterError:
    """The error for an image whose mask may be its alpha."""
    return refusal(Reason.VARYING_ALPHA, "the alpha channel is not opaque throughout")


def read_greys(stored: Shapes, depth: int) -> Decoded:
    """The frame that grey values of so many bits show."""
    if depth == 8:
        return Decoded(stored, Source.GREYS)
    largest = 2**depth - 1
    if any(each * WHITE % largest for each in stored.ids):
        return Decoded(stored, Source.DEEP_GREYS)
    shown = stored.renamed({each: each * WHITE // largest for each in stored.ids})
    return Decoded(shown, Source.GREYS) if depth == 1 else either_way(stored, shown, Source.GREYS)


def decode_pixels(pixels: NDArray[np.uint8] | NDArray[np.uint16], *, as_grey: bool) -> Steps[Decoded]:
    """The frame that (height, width, channels) show, where two or four channels end in alpha."""
    height, width, channels = pixels.shape
    colours = pixels[..., : 1 if channels < 3 else 3]
    if channels % 2 == 0 and pixels[..., -1].min() != np.iinfo(pixels.dtype).max:
        is_flat = (colours == colours[0, 0]).all() and pixels[..., -1].any()
        if is_flat or not as_grey:
            raise varying_alpha()
    red, *others = (colours[..., channel] for channel in range(colours.shape[2]))
    if all(np.array_equal(red, each) for each in others):
        greys, lengths = flat_runs(red)
        if as_grey and greys.itemsize == 2:
            greys = (-(-greys.astype(np.int32) // _WIDENED)).astype(np.uint8)  # the faintest stay above 0
        return read_greys((yield from shapes_of_runs(height, width, greys, lengths)), 8 * greys.itemsize)
    if pixels.itemsize == 2:
        if not as_grey and (colours % _WIDENED).any():
            raise refusal(Reason.UNKNOWN_COLOURS, "it has colours of 16 bits, and the standard ones have 8")
        colours = (colours >> 8).astype(np.uint8)
    packed, lengths = flat_runs(
        colours[..., 0].astype(np.uint32) << 16 | colours[..., 1].astype(np.uint16) << 8 | colours[..., 2]
    )
    source, colouring = Source.COLOURS, None
    if as_grey:
        labels = (luma(packed >> 16, packed >> 8 & 0xFF, packed & 0xFF) > 0) * np.uint8(WHITE)
    else:
        found, index = np.unique(packed, return_inverse=True)
        ids = {colour: id_of_colour(colour) for colour in found[: WHITE + 2].tolist()}
        if len(ids) < len(found) or None in ids.values():
            if np.count_nonzero(found) > 1:
                raise unknown_colours(each for each in found.tolist() if each)
            ids = {colour: WHITE if colour else 0 for colour in ids}
            source, colouring = Source.ONE_COLOUR, Colouring(frozenset({(None, max(ids))}))
        labels = np.array(list(ids.values()), np.uint8)[index]
    return Decoded((yield from shapes_of_runs(height, width, labels, lengths)), source, None, colouring)
