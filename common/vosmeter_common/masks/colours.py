"""Images with several channels, and the palette that DAVIS and PASCAL share."""

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import shapes_of_runs
from vosmeter_common.masks.shapes import Decoded, Source
from vosmeter_common.native import Steps


def palette_colour(object_id: int) -> tuple[int, int, int]:
    """PASCAL deals an id's bits to red, green and blue in turn, from each channel's highest bit down."""
    red, green, blue = (
        sum((object_id >> (3 * step + channel) & 1) << (7 - step) for step in range(3))
        for channel in range(3)
    )
    return red, green, blue


def _packed(red: int, green: int, blue: int) -> int:
    return red << 16 | green << 8 | blue


_ID_OF_COLOUR = {
    _packed(*(top if value == 192 else value for value in palette_colour(object_id))): object_id
    for object_id in range(256)
    for top in (192, 191)  # PASCAL's, then DAVIS's
}
ID_OF_GREY = {
    value: _ID_OF_COLOUR[value * 0x010101] for value in range(1, 256) if value * 0x010101 in _ID_OF_COLOUR
}
"""The greys that are also colours of the palette."""

# What turning the first twenty ids and void to grey gives; tools round in either direction.
PALETTE_GREYS = frozenset(
    int(0.299 * red + 0.587 * green + 0.114 * blue) + rounding
    for red, green, blue in map(palette_colour, (*range(1, 21), 255))
    for rounding in (0, 1)
) | {255}
FIRST_PALETTE_GREYS = frozenset({38, 75, 113})


def decode_channels(pixels: NDArray[np.uint8] | NDArray[np.uint16]) -> Steps[Decoded]:
    """From (height, width, channels), where two or four channels end in alpha."""
    height, width, channels = pixels.shape
    if channels != 3 and pixels[..., -1].min() != np.iinfo(pixels.dtype).max:
        raise refusal(Reason.VARYING_ALPHA, "the alpha channel is not opaque throughout")
    if channels == 2:
        return Decoded((yield from shapes_of_runs(height, width, *flat_runs(pixels[..., 0]))), Source.GREY)
    red, green, blue = (pixels[..., channel] for channel in range(3))
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return Decoded((yield from shapes_of_runs(height, width, *flat_runs(red))), Source.COLOURLESS)
    if pixels.itemsize == 2:
        raise refusal(Reason.UNKNOWN_COLOURS, "it has colours of 16 bits, and the DAVIS palette's have 8")
    packed, lengths = flat_runs(red.astype(np.uint32) << 16 | green.astype(np.uint16) << 8 | blue)
    found, index = np.unique(packed, return_inverse=True)
    unknown = found[~np.isin(found, list(_ID_OF_COLOUR))].tolist()
    if unknown:
        listed = ", ".join(str((colour >> 16, colour >> 8 & 0xFF, colour & 0xFF)) for colour in unknown[:6])
        more = f" and {len(unknown) - 6} more" if len(unknown) > 6 else ""
        raise refusal(Reason.UNKNOWN_COLOURS, f"the colours {listed}{more} are not in the DAVIS palette")
    ids = np.array([_ID_OF_COLOUR[colour] for colour in found.tolist()], np.uint8)
    return Decoded((yield from shapes_of_runs(height, width, ids[index], lengths)), Source.COLOURED)
