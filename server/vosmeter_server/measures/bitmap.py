"""One object as a bitmap of 64 pixels a word. A word's lowest bit is its leftmost pixel.

The frame is cut into *strips*, 64 pixels wide. A bitmap has those that its object reaches, each from top to
bottom. So a *tile*, LANES rows of one strip, is read in one piece.
"""

from typing import NamedTuple

import numpy as np

from vosmeter_common.masks.shapes import BOTTOM, LEFT, RIGHT, ROW, START, STOP, TOP
from vosmeter_common.native import LANES, Int32s, Int32Table, Words, helper

ALL, ONE = np.uint64(2**64 - 1), np.uint64(1)


class Bitmap(NamedTuple):
    """The words of an object's strips, and where in the frame they lie."""

    words: Words
    top: int
    bottom: int
    first_strip: int
    end_strip: int
    """Every set pixel lies within these four; `bottom` and `end_strip` are exclusive."""
    margin: int
    """How many empty words lie above and below each strip."""


@helper
def stride_of(bitmap: Bitmap) -> int:
    """How many words lie between a row of one strip and the same row of the next."""
    return bitmap.bottom - bitmap.top + bitmap.margin


@helper
def index_of(bitmap: Bitmap, strip: int, row: int) -> int:
    """The index of the word for a strip and a row of the frame."""
    return bitmap.margin + (strip - bitmap.first_strip) * stride_of(bitmap) + row - bitmap.top


@helper
def painted(entry: Int32s, runs: Int32Table, reach: int) -> Bitmap:
    """An object's bitmap, with room for its boundary above and to the left, and then an empty strip.

    A tile that comes within `reach` rows of the object can be read that far up and down.
    """
    margin = 2 * reach + LANES
    top, bottom = max(0, entry[TOP] - 1), int(entry[BOTTOM])
    first_strip, end_strip = max(0, entry[LEFT] - 1) >> 6, (entry[RIGHT] + 63) >> 6
    words = np.zeros(margin + (end_strip + 1 - first_strip) * (bottom - top + margin), np.uint64)
    bitmap = Bitmap(words, top, bottom, first_strip, end_strip, margin)
    # Each end of a run flips all pixels to its right: first within its word, and then in the later strips.
    for run in range(np.uint64(len(runs))):
        for column in (runs[run, START], runs[run, STOP]):
            index = index_of(bitmap, column >> 6, runs[run, ROW])
            # An unsigned index spares Numba's test for negative ones.
            words[np.uint64(index)] ^= ALL << np.uint64(column & 63)
    stride = stride_of(bitmap)
    for start in range(margin, len(words) - stride, stride):
        _carry(words[start : start + stride], words[start + stride :])
    return bitmap


@helper
def _carry(strip: Words, following: Words) -> None:
    for row in range(len(strip)):
        following[row] ^= ALL * (strip[row] >> np.uint64(63))
