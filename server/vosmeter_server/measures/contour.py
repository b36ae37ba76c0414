"""F, contour accuracy."""

import math

import numpy as np

from vosmeter_common.masks.shapes import BOTTOM, LEFT, RIGHT
from vosmeter_common.native import (
    Bytes,
    Int32s,
    Int32Table,
    Words,
    helper,
    leading_zeros,
    popcount,
    trailing_zeros,
    word_at,
)
from vosmeter_server.measures.bitmap import ALL, ONE, Bitmap

# Columns of a disk: for each of its rows, the offset of that row, and of its first and last column.
_DOWN, _FROM, _TO = range(3)
# One load from any byte gives at least this many pixels from any bit.
_LOADED = 56
_NONE = np.uint64(0)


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
def reach_of(radius: float) -> int:
    """No offset of the disk goes further, across or down."""
    return math.ceil(radius)


@helper
def margin_for(radius: float) -> int:
    """What a bitmap needs on each side, so that a disk that touches its boundary lies within it."""
    return 2 * reach_of(radius) + 2


@helper
def boundary_of(mask: Bitmap, height: int, width: int) -> tuple[Bitmap, int]:
    """The boundary, and how many pixels it has."""
    size = len(mask.words) - 1 - mask.row_words
    boundary = np.zeros(len(mask.words), np.uint64)
    _mark_differences(mask.words, mask.words[mask.row_words :], boundary[:size])
    # Neighbours outside the frame are not compared.
    rows = size // mask.row_words
    if mask.top + rows == height:
        last_row = mask.words[size - mask.row_words :]
        _mark_differences(last_row, last_row, boundary[size - mask.row_words : size])
    last_column, row_bits = width - 1 - mask.left, 64 * mask.row_words
    for row in range(rows if mask.left < 0 or last_column < row_bits else 0):
        if mask.left < 0:
            bit = row * row_bits - 1 - mask.left
            boundary[bit >> 6] &= ~(ONE << np.uint64(bit & 63))
        if last_column < row_bits:
            word, only = (row * row_bits + last_column) >> 6, ONE << np.uint64(last_column & 63)
            below = word + (mask.row_words if mask.top + row < height - 1 else 0)
            boundary[word] = (boundary[word] & ~only) | ((mask.words[word] ^ mask.words[below]) & only)
    for word in range(mask.row_words if mask.top < 0 else 0):
        boundary[word] = 0
    pixels = 0
    for word in range(size):
        pixels += popcount(boundary[word])
    return Bitmap(boundary, mask.row_words, mask.top, mask.left), pixels


@helper
def _mark_differences(upper: Words, lower: Words, marks: Words) -> None:
    """The pixels that differ from their right, lower or lower-right neighbour."""
    for word in range(len(marks)):
        here, below = upper[word], lower[word]
        right = (here >> ONE) | (upper[word + 1] << np.uint64(63))
        below_right = (below >> ONE) | (lower[word + 1] << np.uint64(63))
        marks[word] = (here ^ right) | (here ^ below) | (here ^ below_right)


@helper
def _bands(boundary: Bitmap, rows: int, shift: int) -> Words:
    """One row for each 2**shift rows, with all that is set in those and in the bands above and below."""
    row_words = boundary.row_words
    bands = np.zeros(((rows >> shift) + 3) * row_words + 1, np.uint64)
    for row in range(rows):
        source, band = np.uint64(row * row_words), np.uint64((row >> shift) * row_words)
        for word in range(np.uint64(row_words)):
            bands[band + word] |= boundary.words[source + word]
    for word in range(len(bands) - 2, row_words - 1, -1):
        bands[word] |= bands[word - row_words] | (
            bands[word - 2 * row_words] if word >= 2 * row_words else _NONE
        )
    return bands


@helper
def matched_pixels(own: Bitmap, other: Bitmap, other_box: Int32s, disk: Int32Table, reach: int) -> int:
    """How many pixels of one boundary have a pixel of the other within the disk."""
    own_rows, other_rows = len(own.words) // own.row_words - 1, other_box[BOTTOM] - other.top
    first_row = max(0, other.top - reach - own.top)
    end_row = min(own_rows, other_box[BOTTOM] + reach - own.top)
    first_column, end_column = other_box[LEFT] - 1 - reach - own.left, other_box[RIGHT] + reach - own.left
    shift = 64 - leading_zeros(np.uint64(reach - 1))
    bands, pixels = _bands(other, other_rows, shift).view(np.uint8), other.words.view(np.uint8)
    row_bits = 64 * other.row_words
    matched = 0
    for word in range(max(0, first_column >> 6), min(own.row_words, (end_column + 63) >> 6)):
        within = ALL << np.uint64(max(0, first_column - 64 * word))
        within &= ALL >> np.uint64(max(0, 64 * word + 64 - end_column))
        column = 64 * word + own.left - other.left
        for row in range(first_row, end_row):
            untested = own.words[np.uint64(row * own.row_words + word)] & within
            other_row = row + own.top - other.top
            while untested:
                # Most pixels without a match are far from one, which a look at their band shows.
                bit, last = trailing_zeros(untested), 63 - leading_zeros(untested)
                start = ((other_row >> shift) + 1) * row_bits + column + bit - reach
                nearest = _first_set(bands, start, last - bit + 2 * reach)
                if nearest < 0:
                    break
                if nearest > 2 * reach:
                    untested &= ALL << np.uint64(bit + nearest - 2 * reach)
                    continue
                is_matched, also = _verdict(pixels, other_rows, row_bits, other_row, column + bit, disk)
                tested = ALL >> np.uint64(63 - min(63, bit + also))
                matched += popcount(untested & tested) if is_matched else 0
                untested &= ~tested
    return matched


@helper
def _window(bits: Bytes, first: int, span: int) -> np.uint64:
    """The bits from `first` to `first + span`, or as many of them as one load gives."""
    mask = ALL >> np.uint64(63 - min(span, _LOADED - 1))
    return (word_at(bits, first >> 3) >> np.uint64(first & 7)) & mask


@helper
def _first_set(bits: Bytes, first: int, span: int) -> int:
    """How far from `first` the first set bit lies, if no further than `span`; else -1."""
    done = 0
    while done <= span:
        found = _window(bits, first + done, span - done)
        if found:
            return done + trailing_zeros(found)
        done += _LOADED
    return -1


@helper
def _verdict(
    other: Bytes, rows: int, row_bits: int, row: int, column: int, disk: Int32Table
) -> tuple[bool, int]:
    """Whether this place has a match, and for how many further places to its right the same is known."""
    clear = _LOADED
    for line in range(np.uint64(len(disk))):
        other_row = row + disk[line, _DOWN]
        if 0 <= other_row < rows:
            first = other_row * row_bits + column + disk[line, _FROM]
            span = disk[line, _TO] - disk[line, _FROM]
            found = _window(other, first, span)
            if found:
                return True, 63 - leading_zeros(found)
            further = _first_set(other, first + _LOADED, span - _LOADED)
            if further >= 0:
                return True, _LOADED + further
            clear = min(clear, min(trailing_zeros(_window(other, first, _LOADED)), _LOADED) - span - 1)
    return False, max(0, clear)


@helper
def contour_accuracy(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
