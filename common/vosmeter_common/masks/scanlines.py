"""From a PNG's inflated scanlines straight to runs, for one channel of up to eight bits.

Masks are mostly flat, so both undoing a filter and finding a run's end pass over many bytes at once.
"""

import numpy as np

from vosmeter_common.masks.grouping import group, note
from vosmeter_common.native import (
    Bytes,
    Int32Table,
    helper,
    kernel,
    leading_zeros,
    other_bytes,
    trailing_zeros,
)

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)


@kernel
def scan(scanlines: Bytes, width: int, depth: int, table: Int32Table, runs: Int32Table) -> int:
    """As `group`, or -1 for an unknown filter. The length of `scanlines` must be whole rows."""
    found = np.empty((len(runs), 4), np.int32)
    size = (width * depth + 7) >> 3
    restored = np.zeros(size + 64, np.uint8)
    count = 0
    for row in range(len(scanlines) // (size + 1)):
        first = row * (size + 1) + 1
        row_filter = scanlines[first - 1]
        if row_filter == _NONE:
            count = _scan_row(scanlines, first, row, width, depth, found, count)
            continue
        if row_filter > _PAETH:
            return -1
        if row and scanlines[first - size - 2] == _NONE:
            above = scanlines[first - size - 1 : first - 1]
            for index in range(size):
                restored[index] = above[index]
        _unfilter(scanlines, first, row_filter, restored, size)
        count = _scan_row(restored, 0, row, width, depth, found, count)
    return group(found, count, table, runs)


@helper
def _first_other(data: Bytes, index: int, end: int, byte: int) -> int:
    """The first index that does not hold `byte`, or `end`."""
    while index < end and index + 64 <= len(data):
        others = other_bytes(data, index, byte)
        if others:
            return min(end, index + trailing_zeros(others))
        index += 64
    while index < end and data[index] == byte:
        index += 1
    return min(end, index)


@helper
def _scan_row(
    data: Bytes, first: int, row: int, width: int, depth: int, found: Int32Table, count: int
) -> int:
    shift, largest = trailing_zeros(np.uint64(depth)), (1 << depth) - 1
    spread = (0xFF, 0x55, 0x11, 0x01)[shift]  # a label times this fills a byte with it
    end = first + ((width * depth + 7) >> 3)
    start = 0
    while start < width:
        index, bit = first + (start << shift >> 3), (start << shift) & 7
        label = (data[index] >> (8 - depth - bit)) & largest
        difference = (data[index] ^ (label * spread)) & (0xFF >> bit)
        if difference == 0:
            index = _first_other(data, index + 1, end, label * spread)
            difference = data[index] ^ (label * spread) if index < end else 0xFF
        stop = min(width, ((index - first) * 8 + leading_zeros(np.uint64(difference)) - 56) >> shift)
        if label:
            count = note(found, count, row, start, stop, label)
        start = stop
    return count


@helper
def _unfilter(scanlines: Bytes, first: int, row_filter: int, restored: Bytes, size: int) -> None:
    """Turn the row above, in `restored`, into this row."""
    index = left = above_left = 0
    while index < size:
        residual, above = np.int64(scanlines[first + index]), np.int64(restored[index])
        if residual == 0:
            repeats_above = row_filter == _UP or (row_filter == _PAETH and left == above_left)
            if repeats_above or above == left:
                stop = _first_other(scanlines, first + index, first + size, 0) - first
                if not repeats_above:
                    stop = _first_other(restored, index, stop, left)
                index = stop
                left = above_left = int(restored[stop - 1])
                continue
        if row_filter == _SUB:
            predicted = left
        elif row_filter == _UP:
            predicted = int(above)
        elif row_filter == _AVERAGE:
            predicted = (left + int(above)) >> 1
        else:
            predicted = _paeth(left, int(above), above_left)
        left, above_left = int(residual + predicted) & 0xFF, int(above)
        restored[index] = left
        index += 1


@helper
def _paeth(left: int, above: int, above_left: int) -> int:
    to_left, to_above = abs(above - above_left), abs(left - above_left)
    to_above_left = abs(left + above - 2 * above_left)
    if to_left <= to_above and to_left <= to_above_left:
        return left
    return above if to_above <= to_above_left else above_left
