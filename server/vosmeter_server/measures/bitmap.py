"""One object as a bitmap of 64 pixels a word, over its own box. A word's lowest bit is its leftmost pixel."""

from typing import NamedTuple

import numpy as np

from vosmeter_common.masks.shapes import BOTTOM, LEFT, RIGHT, ROW, START, STOP, TOP
from vosmeter_common.native import Int32s, Int32Table, Words, helper

ALL, ONE = np.uint64(2**64 - 1), np.uint64(1)


class Bitmap(NamedTuple):
    words: Words
    """Row after row."""
    row_words: int
    top: int
    left: int
    """The frame's row and column of the first bit."""


@helper
def painted(entry: Int32s, runs: Int32Table, margin: int) -> Bitmap:
    """With an empty row above and below, and at least `margin` empty pixels on either side."""
    top, left = entry[TOP] - 1, entry[LEFT] - margin
    row_words = (entry[RIGHT] + margin - left + 63) >> 6
    words = np.zeros((entry[BOTTOM] + 1 - top) * row_words + 1, np.uint64)
    for run in range(len(runs)):
        origin = (runs[run, ROW] - top) * row_words * 64 - left
        first, last = origin + runs[run, START], origin + runs[run, STOP] - 1
        bits = ALL << np.uint64(first & 63)
        for word in range(first >> 6, last >> 6):
            words[np.uint64(word)] |= bits  # an unsigned index spares Numba's test for negative ones
            bits = ALL
        words[np.uint64(last >> 6)] |= bits & (ALL >> np.uint64(63 - (last & 63)))
    return Bitmap(words, row_words, top, left)
