"""An array's runs of equal values, which go on across rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.native import (
    Bytes,
    Int32s,
    byte_changes,
    helper,
    kernel,
    popcount,
    trailing_zeros,
)

# How far past its last edge `find_edges` may write.
SPARE_EDGES = 4


def flat_runs(labels: NDArray[Any], room: int = 2**14) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The value and the length of each run of a non-empty array, in row order.

    `room` is how many runs to allocate for at first.
    """
    pixels = np.ascontiguousarray(labels).reshape(-1)
    values, lengths = np.empty(room, pixels.dtype), np.empty(room + 1 + SPARE_EDGES, np.int32)
    count = _find_runs(pixels.view(np.uint8), pixels.itemsize, values.view(np.uint8), lengths)
    return (values[:count], lengths[:count].view("<u4")) if count <= room else flat_runs(pixels, count)


@kernel
def _find_runs(data: Bytes, itemsize: int, values: Bytes, lengths: Int32s) -> int:
    """The number of runs, whose values and lengths are filled in if they fit.

    The tests hold it against NumPy's `!=`.
    """
    edges = lengths  # one array: each run's start is overwritten by its length
    count = _find_pixel_edges(data, itemsize, edges) - 1
    if count * itemsize > len(values):
        return count
    for run in range(count):
        for offset in range(itemsize):
            values[run * itemsize + offset] = data[edges[run] * itemsize + offset]
        lengths[run] = edges[run + 1] - edges[run]
    return count


@helper
def _find_pixel_edges(data: Bytes, itemsize: int, edges: Int32s) -> int:
    """`find_edges` for pixels of 1, 2, 4 or 8 bytes."""
    if itemsize == 1:
        return find_edges(data, edges)
    edges[0] = 0
    count, start, size_bits = 1, itemsize, trailing_zeros(np.uint64(itemsize))
    while start + 64 <= len(data):
        changes = byte_changes(data, start, itemsize)
        while changes:
            first = trailing_zeros(changes) & -itemsize  # of the pixel's bytes
            edges[min(count, len(edges) - 1)] = (start + first) >> size_bits
            changes &= ~(np.uint64((1 << itemsize) - 1) << np.uint64(first))
            count += 1
        start += 64
    for at in range(start, len(data) + 1, itemsize):
        differs = at == len(data)
        for offset in range(at, min(at + itemsize, len(data))):
            differs |= data[offset] != data[offset - itemsize]
        edges[min(count, len(edges) - 1)] = at >> size_bits
        count += differs
    return count


@helper
def find_edges(data: Bytes, edges: Int32s) -> int:
    """Where each run starts, and where the last one ends. Those that do not fit are only counted.

    A block's edges are written SPARE_EDGES at a time, so that the processor need not guess their number.
    """
    edges[0] = 0
    count = start = 1
    while start + 64 <= len(data):
        changes = byte_changes(data, start, 1)
        if changes:
            index, count = count, count + popcount(changes)
            while changes and count + SPARE_EDGES <= len(edges):
                for spare in range(SPARE_EDGES):
                    edges[np.uint64(index + spare)] = start + trailing_zeros(changes)
                    changes &= changes - np.uint64(1)
                index += SPARE_EDGES
        start += 64
    for position in range(start, len(data) + 1):
        if position == len(data) or data[position] != data[position - 1]:
            edges[min(count, len(edges) - 1)] = position
            count += 1
    return count
