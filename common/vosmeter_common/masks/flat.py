"""An array's runs of equal values, which go on across rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.native import Bytes, Int32s, byte_changes, helper, kernel, popcount, trailing_zeros

# How far past its last edge `find_edges` may write.
SPARE_EDGES = 4


def flat_runs(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The value and the length of each run of a non-empty array, in row order."""
    pixels = np.ascontiguousarray(labels).reshape(-1)
    edges = _byte_edges(pixels.view(np.uint8)) if pixels.itemsize == 1 else _wide_edges(pixels)
    return pixels.take(edges[:-1]), (edges[1:] - edges[:-1]).astype("<u4")


def _wide_edges(pixels: NDArray[Any]) -> NDArray[Any]:
    starts = np.empty(len(pixels) + 1, np.bool_)
    starts[0] = starts[-1] = True
    np.not_equal(pixels[1:], pixels[:-1], out=starts[1:-1])
    return starts.nonzero()[0]


def _byte_edges(pixels: Bytes, room: int = 2**14) -> NDArray[Any]:
    """The same, several times as fast, for the common case."""
    edges = np.empty(room + SPARE_EDGES, np.int32)
    count = _find_edges(pixels, edges)
    return edges[:count] if count <= room else _byte_edges(pixels, count)


@kernel
def _find_edges(pixels: Bytes, edges: Int32s) -> int:
    return find_edges(pixels, edges)


@helper
def find_edges(data: Bytes, edges: Int32s) -> int:
    """Where each run starts, and where the last one ends. Those that do not fit are only counted.

    A block's edges are written SPARE_EDGES at a time, so that the processor need not guess their number.
    """
    edges[0] = 0
    count = start = 1
    while start + 64 <= len(data):
        changes = byte_changes(data, start)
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
