"""From a PNG's compressed scanlines straight to runs, for one channel of up to eight bits.

Masks are mostly flat, so both undoing a filter and finding a run's end pass over many bytes at once.
"""

import numpy as np

from vosmeter_common.masks.grouping import group, note
from vosmeter_common.masks.inflating import begin, end, fill
from vosmeter_common.native import Bytes, Int32Table, Int64s, byte_changes, helper, kernel, trailing_zeros

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
_ONE = np.uint64(1)
# How far `byte_changes` may read past a row.
_SLACK = 64
# Rows are inflated and scanned this many bytes at a time, which stay in the processor's cache.
_STRIP_BYTES = 2**17


@kernel
def scan(
    zlib: Int64s, compressed: Bytes, height: int, width: int, depth: int, table: Int32Table, runs: Int32Table
) -> int:
    """As `group`; or -1 if the pixels do not inflate to this size, or a row has an unknown filter."""
    found = np.empty((len(runs), 4), np.int32)
    size = (width * depth + 7) >> 3
    strip_rows = min(height, _STRIP_BYTES // (size + 1))
    strip, restored = np.empty(strip_rows * (size + 1) + _SLACK, np.uint8), np.zeros(size + _SLACK, np.uint8)
    stream = begin(zlib, compressed)
    count = top = 0
    while top < height and count >= 0:
        bottom = min(height, top + strip_rows)
        if fill(zlib, stream, strip[: (bottom - top) * (size + 1)], bottom == height):
            count = _scan_strip(strip, top, bottom, width, depth, restored, found, count)
        else:
            count = -1
        top = bottom
    end(zlib, stream)
    return group(found, count, table, runs) if count >= 0 else -1


@helper
def _scan_strip(
    strip: Bytes,
    top: int,
    bottom: int,
    width: int,
    depth: int,
    restored: Bytes,
    found: Int32Table,
    count: int,
) -> int:
    """`restored` holds the row above the strip, and is left with its last row."""
    size = len(restored) - _SLACK
    for row in range(top, bottom):
        first = (row - top) * (size + 1) + 1
        row_filter = strip[first - 1]
        if row_filter > _PAETH:
            return -1
        if row_filter != _NONE:
            _unfilter(strip, first, row_filter, restored, size)
            count = _scan_row(restored, 0, 0, row, width, depth, found, count)
            continue
        zeros = _run_end(strip, first - 1, first + size) - first
        if zeros < size:
            count = _scan_row(strip, first, zeros, row, width, depth, found, count)
        if row + 1 == bottom or strip[first + size] != _NONE:
            _copy(strip[first : first + size], restored)
    return count


@helper
def _copy(row: Bytes, restored: Bytes) -> None:
    for index in range(len(row)):
        restored[index] = row[index]


@helper
def _run_end(data: Bytes, index: int, end: int) -> int:
    """The first index whose byte is not that at `index`, or `end`."""
    index += 1
    while index < end and index + 64 <= len(data):
        changes = byte_changes(data, index)
        if changes:
            return min(end, index + trailing_zeros(changes))
        index += 64
    while index < end and data[index] == data[index - 1]:
        index += 1
    return min(end, index)


@helper
def _scan_row(
    data: Bytes, first: int, zeros: int, row: int, width: int, depth: int, found: Int32Table, count: int
) -> int:
    """Looks only at the bytes that differ from the one before, and those that hold several labels."""
    size, largest, shift = (width * depth + 7) >> 3, (1 << depth) - 1, trailing_zeros(np.uint64(depth))
    start = label = 0
    block, changes = zeros - 63, _ONE << np.uint64(63)  # the byte after the leading zeros counts as a change
    while block < size:
        while changes:
            column = (block + trailing_zeros(changes)) << 3 >> shift
            changes &= changes - _ONE
            byte = int(np.int64(data[np.uint64(first + (column << shift >> 3))]))
            is_flat = byte >> depth == byte & (0xFF >> depth)
            while column < width:
                pixel = (byte >> (8 - depth - ((column << shift) & 7))) & largest
                if pixel != label:
                    if label:
                        count = note(found, count, row, start, column, label)
                    start, label = column, pixel
                column += 1
                if is_flat or data[first + (column << shift >> 3)] != byte:
                    break
        block += 64
        if block < size:
            changes = byte_changes(data, first + block)
    return note(found, count, row, start, width, label) if label else count


@helper
def _unfilter(scanlines: Bytes, first: int, row_filter: int, restored: Bytes, size: int) -> None:
    """Turn the row above, in `restored`, into this row."""
    index = left = above_left = 0
    while index < size:
        residual, above = np.int64(scanlines[first + index]), np.int64(restored[index])
        if residual == 0:
            repeats_above = row_filter == _UP or (row_filter == _PAETH and left == above_left)
            if repeats_above or above == left:
                stop = _run_end(scanlines, first + index, first + size) - first
                if not repeats_above:
                    stop = _run_end(restored, index, stop)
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
