"""The χ² cost of pairing two samples: for one pair, and for stretches of a cost matrix on demand."""

from typing import NamedTuple

import numpy as np

from vosmeter_common.native import (
    Float32s,
    Float32Table,
    Int32s,
    Int32Table,
    UInt8Table,
    Words,
    helper,
    trailing_zeros,
)
from vosmeter_common.native.lanes import (
    LANES,
    Floats,
    Ints,
    floats_of,
    lanes_at,
    larger_of,
    put_lanes,
    sum_of,
    truncated,
)
from vosmeter_server.measures.temporal.shape_context import BINS

# The matrix holds a cost of 1 as this integer. That loses no bit of a float32, and makes sums exact.
UNIT = 1 << 24
# More than rounding ever puts between the matrix and `pair_cost`.
DISAGREEMENT = 256

_MOST_KEPT = 1 << 23  # cells; the rows past these share one slot
_TINY = np.float32(2.0**-30)  # stands in for an empty bin; its reciprocal's fourth power fits a float32
_SPARE_BIN = np.uint64(1 << (BINS - 1))  # always empty


class Matrix(NamedTuple):
    """The costs between every `stride`-th samples of two contours, as far as they have been asked for.

    A *segment* is LANES columns, which are computed together. Past the last column the first ones repeat.
    """

    height: int
    width: int
    occupied: Words  # for each row, a bit for each bin that is not empty
    earlier: Float32Table  # the reciprocals of its histograms, by row and bin
    later: Float32Table  # the same, by segment, and then by bin and lane
    kept: Int32Table  # by slot and column
    known: UInt8Table  # by slot and segment
    owners: Int32s  # the row that each slot holds


@helper
def pair_cost(earlier: Float32Table, row: int, later: Float32Table, column: int) -> float:
    """½ Σ (g − h)² / (g + h) over the bins of two samples' histograms: from 0 to 1."""
    total = floats_of(0)
    for first in range(0, BINS, LANES):
        g, h = lanes_at(earlier[row], first), lanes_at(later[column], first)
        total += (g - h) * (g - h) / larger_of(g + h, floats_of(_TINY))
    return float(sum_of(total) / 2)


@helper
def _reciprocals(shares: Floats) -> Floats:
    return floats_of(1) / larger_of(shares, floats_of(_TINY))


@helper
def new_matrix(earlier: Float32Table, later: Float32Table, stride: int) -> Matrix:
    """A matrix of which no cost is known yet."""
    height, width = (len(earlier) + stride - 1) // stride, (len(later) + stride - 1) // stride
    occupied, by_row = np.empty(height, np.uint64), np.empty((height, BINS), np.float32)
    for row in range(height):
        shares, bits = earlier[row * stride], 0
        for each in range(BINS):
            bits |= int(shares[each] > 0) << each
        occupied[row] = bits
        for first in range(0, BINS, LANES):
            put_lanes(by_row[row], first, _reciprocals(lanes_at(shares, first)))
    segments = (width + 2 * LANES - 2) // LANES
    # With one bin more, the segments do not all compete for the same sets of the processor's cache.
    by_segment = np.empty((segments, (BINS + 1) * LANES), np.float32)
    for segment in range(segments):
        lanes = by_segment[segment]
        for lane in range(LANES):
            shares = later[(segment * LANES + lane) % width * stride]
            for each in range(BINS):
                lanes[each * LANES + lane] = shares[each]
        for first in range(0, BINS * LANES, LANES):
            put_lanes(lanes, first, _reciprocals(lanes_at(lanes, first)))
    slots = min(height, _MOST_KEPT // (segments * LANES))
    kept, known = np.empty((slots, segments * LANES), np.int32), np.empty((slots, segments), np.uint8)
    return Matrix(height, width, occupied, by_row, by_segment, kept, known, np.full(slots, -1, np.int32))


@helper
def slot_of(matrix: Matrix, row: int) -> int:
    """Where a row's costs are kept, until a slot is next asked for."""
    slot = min(row, len(matrix.owners) - 1)
    if matrix.owners[slot] != row:
        matrix.owners[slot] = row
        for segment in range(matrix.known.shape[1]):
            matrix.known[slot, segment] = False
    return slot


@helper
def compute(matrix: Matrix, row: int, slot: int, column: int, count: int) -> None:
    """Make `count` of a row's costs known, from that column on and going round."""
    own, bins, known, kept = matrix.earlier[row], matrix.occupied[row], matrix.known[slot], matrix.kept[slot]
    end = column + count
    for first, last in ((column, min(end, matrix.width + LANES - 1) - 1), (0, end - matrix.width - 1)):
        for segment in range(first // LANES, last // LANES + 1):
            if not known[np.uint64(segment)]:
                known[np.uint64(segment)] = True
                put_lanes(kept, segment * LANES, _computed(own, bins, matrix.later[np.uint64(segment)]))


@helper
def _take_bin(own: Float32s, others: Float32s, bins: np.uint64) -> tuple[Floats, np.uint64]:
    """1/g + 1/h in the lowest bin of a set, and the rest of the set."""
    lowest = trailing_zeros(bins | _SPARE_BIN)
    return floats_of(own[np.uint64(lowest)]) + lanes_at(others, lowest * LANES), bins & (bins - np.uint64(1))


@helper
def _computed(own: Float32s, bins: np.uint64, others: Float32s) -> Ints:
    """½ Σ (g − h)² / (g + h) = 1 − 2 Σ 1 / (1/g + 1/h), to which only the row's occupied bins add.

    Four bins are put over one denominator, because dividing is what takes the time.
    """
    total = floats_of(0)
    while bins:
        a, bins = _take_bin(own, others, bins)
        b, bins = _take_bin(own, others, bins)
        c, bins = _take_bin(own, others, bins)
        d, bins = _take_bin(own, others, bins)
        total += ((a + b) * (c * d) + (c + d) * (a * b)) / ((a * b) * (c * d))
    return truncated(larger_of(floats_of(UNIT) - total * floats_of(2 * UNIT), floats_of(0)))
