"""F, contour accuracy, on bitmaps of 64 pixels a word. A word's lowest bit is its leftmost pixel."""

import math

import numpy as np

from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table, WordTable, helper, popcount, trailing_zeros

_ALL, _ONE, _NONE = np.uint64(2**64 - 1), np.uint64(1), np.uint64(0)
# Columns of a disk: for each of its rows, the offset of that row, and of its first and last column.
_DOWN, _FROM, _TO = range(3)


@helper
def disk_of(radius: float) -> Int32Table:
    """The offsets within the radius, nearest rows first. A fractional radius gives MOSEv2's lopsided disk."""
    side = math.ceil(2 * radius + 1)
    anchor = side // 2
    disk = np.empty((side, 3), np.int32)
    count = 0
    for step in range(2 * side):
        row = anchor + ((step + 1) // 2 if step % 2 else -step // 2)
        if 0 <= row < side and (row - radius) ** 2 <= radius**2:
            half = math.sqrt(radius**2 - (row - radius) ** 2)
            first, last = max(0, int(radius - half) - 1), min(side - 1, int(radius + half) + 1)
            while first <= last and (row - radius) ** 2 + (first - radius) ** 2 > radius**2:
                first += 1
            while first <= last and (row - radius) ** 2 + (last - radius) ** 2 > radius**2:
                last -= 1
            if first <= last:
                disk[count, _DOWN], disk[count, _FROM] = row - anchor, first - anchor
                disk[count, _TO] = last - anchor
                count += 1
    return disk[:count]


@helper
def boundary_of(runs: Int32Table, height: int, width: int, first_word: int, words: int) -> WordTable:
    """The boundary of a non-empty object, in the rows from the one above its top down to its last.

    The bitmap spans `words` words from `first_word`, which must leave a spare one on either side.
    """
    top = runs[0, ROW] - 1
    rows = runs[-1, ROW] + 1 - top
    bitmap = np.zeros((rows + 1, words), np.uint64)
    for run in range(len(runs)):
        row, start = runs[run, ROW] - top, runs[run, START] - 64 * first_word
        last = runs[run, STOP] - 1 - 64 * first_word
        bits = _ALL << np.uint64(start & 63)
        for word in range(start >> 6, last >> 6):
            bitmap[row, word] |= bits
            bits = _ALL
        bitmap[row, last >> 6] |= bits & (_ALL >> np.uint64(63 - (last & 63)))
    has_right = np.zeros(words, np.uint64)
    for word in range(max(0, -first_word), words):
        pixels = width - 1 - 64 * (first_word + word)
        if pixels > 0:
            has_right[word] = _ALL >> np.uint64(max(0, 64 - pixels))
    boundary = np.zeros((rows, words), np.uint64)
    for row in range(1 if top < 0 else 0, rows):
        below = row if top + row == height - 1 else row + 1
        for word in range(words - 1):
            here, lower = bitmap[row, word], bitmap[below, word]
            right = (here >> _ONE) | (bitmap[row, word + 1] << np.uint64(63))
            lower_right = (lower >> _ONE) | (bitmap[below, word + 1] << np.uint64(63))
            boundary[row, word] = (here ^ lower) | (((here ^ right) | (here ^ lower_right)) & has_right[word])
    return boundary


@helper
def _bits_from(bitmap: WordTable, row: int, pixel: int) -> np.uint64:
    """The 64 pixels from this one on."""
    # Unsigned indices spare Numba's test for negative ones.
    line, word, shift = np.uint64(row), np.uint64(pixel >> 6), np.uint64(pixel & 63)
    high: np.uint64 = bitmap[line, word + _ONE] << _ONE << (np.uint64(63) - shift)
    return high | (bitmap[line, word] >> shift)  # type: ignore[no-any-return]


@helper
def _within_reach(bitmap: WordTable, row: int, pixel: int, reach: int) -> np.uint64:
    """Bit i tells whether any pixel from `pixel + i` to `pixel + i + reach` is set."""
    covered = _bits_from(bitmap, row, pixel)
    done = 0
    while covered and done < min(reach, 63):
        step = min(done + 1, reach - done)
        covered |= covered >> np.uint64(step)
        done += step
    for offset in range(64, 64 + reach, 64):
        beyond = _bits_from(bitmap, row, pixel + offset)
        if beyond:
            first_covered = max(0, offset + trailing_zeros(beyond) - reach)
            return covered | (_ALL << np.uint64(first_covered)) if first_covered < 64 else covered
    return covered


@helper
def _matched_share(own: WordTable, other: WordTable, rows_down: int, disk: Int32Table) -> float:
    """The share of `own` that has a pixel of `other` within the disk. `own` starts `rows_down` lower."""
    total = missed = 0
    for row in range(own.shape[0]):
        for word in range(own.shape[1]):
            unmatched = own[row, word]
            if unmatched == _NONE:
                continue
            total += popcount(unmatched)
            for line in range(len(disk)):
                other_row = row + rows_down + disk[line, _DOWN]
                if 0 <= other_row < len(other):
                    reach = disk[line, _TO] - disk[line, _FROM]
                    unmatched &= ~_within_reach(other, other_row, 64 * word + disk[line, _FROM], reach)
                    if unmatched == _NONE:
                        break
            missed += popcount(unmatched)
    return (total - missed) / total


@helper
def contour_accuracy(prediction: WordTable, truth: WordTable, rows_down: int, disk: Int32Table) -> float:
    """F of two non-empty boundaries over the same words, padded by `margin_words` of the disk's radius."""
    precision = _matched_share(prediction, truth, rows_down, disk)
    recall = _matched_share(truth, prediction, -rows_down, disk)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


@helper
def margin_words(radius: float) -> int:
    """How many empty words a bitmap needs on each side, so that no look past a boundary leaves it."""
    return int(radius + 2) // 64 + 2
