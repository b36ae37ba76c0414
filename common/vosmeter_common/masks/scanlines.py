"""From a PNG's compressed scanlines straight to runs, for one channel of up to eight bits.

Masks are mostly flat, so the inflated bytes are looked at once, to find their runs. The checksum, the row
filters and the pixels are then worked out run by run. A run of bytes goes from one *edge* to the next.
"""

import numpy as np

from vosmeter_common.masks.chunks import copy_bytes, join_image_data
from vosmeter_common.masks.flat import SPARE_EDGES, find_edges
from vosmeter_common.masks.grouping import group, note
from vosmeter_common.masks.inflating import adler32_of_runs, begin, end, fill, stated_adler32
from vosmeter_common.native import Bytes, Int32s, Int32Table, Int64s, helper, kernel

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)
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
    band, above = np.empty(band_rows * stride, np.uint8), np.zeros(stride, np.uint8)
    room = np.empty(len(band) + 1 + SPARE_EDGES, np.int32)
    compressed, stream = compressed[:compressed_size], begin(zlib, compressed_size)
    count, top, checksum = 0, 0, 1
    while top < height:
        bottom = min(height, top + band_rows)
        rows = band[: (bottom - top) * stride]
        if not fill(zlib, stream, compressed, rows, bottom == height):
            break
        highest_filter = _highest_filter(rows, stride)
        if highest_filter > _PAETH:
            break
        edges = room[: find_edges(rows, room)]
        values = _values_at(rows, edges)
        checksum = adler32_of_runs(checksum, edges, values)
        if highest_filter == _NONE:
            copy_bytes(rows[-stride:], above)
        else:
            edges, values = _unfiltered(rows, edges, above)
        if depth < 8:
            edges, values = _pixel_runs(edges, values, depth)
        count = _note_runs(edges, values, top, stride * (8 // depth), 8 // depth, width, found, count)
        top = bottom
    is_sound = top == height and checksum == stated_adler32(stream, compressed)
    end(zlib, stream)
    return group(found, count, table, runs) if is_sound else -1


@helper
def _highest_filter(rows: Bytes, stride: int) -> int:
    highest = 0
    for first in range(0, len(rows), stride):
        highest = max(highest, int(np.int64(rows[np.uint64(first)])))
    return highest


@helper
def _values_at(data: Bytes, edges: Int32s) -> Bytes:
    values = np.empty(len(edges) - 1, np.uint8)
    for run in range(np.uint64(len(values))):
        values[run] = data[np.uint64(edges[run])]
    return values


@helper
def _unfiltered(rows: Bytes, row_edges: Int32s, above: Bytes) -> tuple[Int32s, Bytes]:
    """The edges and values of the rows' runs once their filters are undone, with 0 for each filter's byte.

    `above` holds the row above in that form, and is left with the last row.
    """
    stride = len(above)
    edges = np.empty(stride + len(rows) + 1 + SPARE_EDGES, np.int32)
    values = np.empty(len(edges), np.uint8)
    first = count = find_edges(above, edges) - 1
    for run in range(first):
        values[run] = above[edges[run]]
        edges[run] -= stride
    own = over = 0  # the runs that hold this byte, and the one above it
    for origin in range(0, len(rows), stride):
        edges[count], values[count] = origin, 0
        row_filter, position, count = rows[origin], origin + 1, count + 1
        left = upper_left = 0
        while position < origin + stride:
            while row_edges[own + 1] <= position:
                own += 1
            while edges[over + 1] + stride <= position:
                over += 1
            upper = int(np.int64(values[over]))
            value = int(np.int64(rows[position]) + _predicted(row_filter, left, upper, upper_left)) & 0xFF
            edges[count], values[count] = position, value
            count += value != left
            # The next byte has this one's neighbours, and so its value, until one of the two runs ends.
            repeats = row_filter in (_NONE, _UP) or (value == left and upper == upper_left)
            position = min(row_edges[own + 1], edges[over + 1] + stride) if repeats else position + 1
            left, upper_left = value, upper
    edges[count] = len(rows)
    last_row = len(rows) - stride
    for run in range(over, count):
        for position in range(max(edges[run], last_row), edges[run + 1]):
            above[np.uint64(position - last_row)] = values[run]
    return edges[first : count + 1], values[first:count]


@helper
def _predicted(row_filter: int, left: int, upper: int, upper_left: int) -> int:
    """What a filter took off a byte that has these neighbours."""
    if row_filter == _PAETH:
        to_left, to_upper = abs(upper - upper_left), abs(left - upper_left)
        to_upper_left = abs(left + upper - 2 * upper_left)
        if to_left <= to_upper and to_left <= to_upper_left:
            return left
        return upper if to_upper <= to_upper_left else upper_left
    if row_filter == _AVERAGE:
        return (left + upper) >> 1
    return left if row_filter == _SUB else upper if row_filter == _UP else 0


@helper
def _pixel_runs(edges: Int32s, values: Bytes, depth: int) -> tuple[Int32s, Bytes]:
    """From runs of bytes to runs of pixels of fewer bits."""
    per_byte, largest = 8 // depth, (1 << depth) - 1
    pixels = edges[-1] * per_byte
    starts, labels = np.empty(pixels + 1, np.int32), np.empty(pixels, np.uint8)
    count, label = 0, -1
    for run in range(len(edges) - 1):
        byte, first = int(np.int64(values[run])), edges[run] * per_byte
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
