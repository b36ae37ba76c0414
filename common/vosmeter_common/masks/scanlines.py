"""From a PNG's compressed scanlines straight to runs, for one channel of up to eight bits.

Masks are mostly flat, so both undoing a filter and finding a run's end pass over many bytes at once.
"""

import numpy as np

from vosmeter_common.masks.chunks import copy_bytes, join_image_data
from vosmeter_common.masks.flat import SPARE_EDGES, find_edges
from vosmeter_common.masks.grouping import group, note
from vosmeter_common.masks.inflating import begin, end, fill
from vosmeter_common.native import (
    Bytes,
    Int32s,
    Int32Table,
    Int64s,
    byte_changes,
    helper,
    kernel,
    trailing_zeros,
)

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
# With this room after a row, `_run_end` reads all of it in blocks.
_SLACK = 64
# Rows are inflated and scanned this many bytes at a time, which stay in the processor's cache.
_BAND_BYTES = 2**17


@kernel
def scan(
    zlib: Int64s, data: Bytes, height: int, width: int, depth: int, table: Int32Table, runs: Int32Table
) -> int:
    """Fill `table` and `runs` with a PNG's stored values, as `group` does, and give its answer.

    Gives -1 for a bad chunk, pixels that do not inflate to this size, or an unknown filter. The tests hold
    it against Pillow.
    """
    compressed = np.empty(len(data), np.uint8)
    compressed_size = join_image_data(zlib, data, compressed)
    if compressed_size < 0:
        return -1
    found = np.empty((len(runs), 4), np.int32)
    stride = 1 + ((width * depth + 7) >> 3)
    band_rows = min(height, _BAND_BYTES // stride)
    band, restored = np.empty(band_rows * stride, np.uint8), np.zeros(stride - 1 + _SLACK, np.uint8)
    edges = np.empty(len(band) + 1 + SPARE_EDGES, np.int32)
    compressed, stream = compressed[:compressed_size], begin(zlib, compressed_size)
    count = top = 0
    while top < height and count >= 0:
        bottom = min(height, top + band_rows)
        rows = band[: (bottom - top) * stride]
        if fill(zlib, stream, compressed, rows, bottom == height) and _restore(rows, stride, restored):
            starts, labels = _pixel_runs(rows, edges[: find_edges(rows, edges)], depth)
            count = _note_runs(starts, labels, top, stride * (8 // depth), 8 // depth, width, found, count)
        else:
            count = -1
        top = bottom
    end(zlib, stream)
    return group(found, count, table, runs) if count >= 0 else -1


@helper
def _restore(rows: Bytes, stride: int, restored: Bytes) -> bool:
    """Undo the rows' filters, and clear the bytes that named them. False if a filter is unknown.

    `restored` holds the row above, and is left with the last row.
    """
    holds_above = True
    for first in range(1, len(rows), stride):
        row_filter = rows[first - 1]
        if row_filter != _NONE:
            if row_filter > _PAETH:
                return False
            if not holds_above:
                copy_bytes(rows[first - stride : first - 1], restored)
            _unfilter(rows, first, row_filter, restored, stride - 1)
            rows[first - 1] = 0
            copy_bytes(restored[: stride - 1], rows[first:])
        holds_above = row_filter != _NONE
    copy_bytes(rows[1 - stride :], restored)
    return True


@helper
def _pixel_runs(rows: Bytes, edges: Int32s, depth: int) -> tuple[Int32s, Bytes]:
    """From the edges of runs of bytes to those of pixels, with each run's label."""
    if depth == 8:
        labels = np.empty(len(edges), np.uint8)
        for run in range(np.uint64(len(edges) - 1)):
            labels[run] = rows[np.uint64(edges[run])]
        return edges, labels
    per_byte, largest = 8 // depth, (1 << depth) - 1
    pixels = len(rows) * per_byte
    starts, labels = np.empty(pixels + 1, np.int32), np.empty(pixels, np.uint8)
    count, label = 0, -1
    for run in range(len(edges) - 1):
        byte, first = int(np.int64(rows[edges[run]])), edges[run] * per_byte
        is_flat = byte >> depth == byte & (0xFF >> depth)
        for position in range(first, first + 1 if is_flat else edges[run + 1] * per_byte):
            pixel = (byte >> (8 - depth - ((position * depth) & 7))) & largest
            starts[np.uint64(count)], labels[np.uint64(count)] = position, pixel
            count, label = count + (pixel != label), pixel
    starts[count] = pixels
    return starts[: count + 1], labels


@helper
def _note_runs(
    starts: Int32s, labels: Bytes, top: int, stride: int, lead: int, width: int, found: Int32Table, count: int
) -> int:
    """A row is `lead` pixels of background, which no object crosses; then its own; then any padding."""
    per_stride = (1 << 40) // stride + 1  # exact for the 2**20 pixels of a band, and spares a division
    for run in range(np.uint64(len(starts) - 1)):
        if labels[run]:
            row = (starts[run] * per_stride) >> 40
            origin = row * stride + lead
            start, stop = starts[run] - origin, min(width, starts[run + np.uint64(1)] - origin)
            if start < width:
                count = note(found, count, top + row, start, stop, labels[run])
    return count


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
