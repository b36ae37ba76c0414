"""The χ² cost of pairing two samples: for one pair, and for stretches of a cost matrix on demand."""

from typing import NamedTuple

import numpy as np

from vosmeter_common.native import (
    LANES,
    Float32s,
    Float32Table,
    Int32s,
    Int32Table,
    UInt8Table,
    Words,
    floats_at,
    floats_of,
    helper,
    larger_of,
    sum_of,
    trailing_zeros,
)
from vosmeter_server.measures.temporal.shape_context import BINS

# The matrix holds a cost of 1 as this integer. That loses no bit of a float32, and makes sums exact.
UNIT = 1 << 24
# More than rounding ever puts between the matrix and `pair_cost`.
DISAGREEMENT = 256

_SEGMENT = 16  # columns that are computed together
_MOST_KEPT = 1 << 23  # cells; the rows past these share one slot
_TINY = np.float32(2.0**-30)  # stands in for an empty bin; its reciprocal's fourth power fits a float32
_SPARE_BIN = np.uint64(1 << (BINS - 1))  # always empty


class Matrix(NamedTuple):
    """The costs between every `stride`-th samples of two contours, as far as they have been asked for."""

    stride: int
    height: int
    width: int
    earlier: Float32Table
    occupied: Words  # for each row, a bit for each bin that is not empty
    reciprocals: Float32Table  # of the later histograms, by bin and then column
    kept: Int32Table  # by slot and column
    known: UInt8Table  # by slot and segment
    owners: Int32s  # the row that each slot holds
    sums: Float32s  # scratch, all 0 between calls


@helper
def pair_cost(earlier: Float32Table, row: int, later: Float32Table, column: int) -> float:
    """½ Σ (g − h)² / (g + h) over the bins of two samples' histograms: from 0 to 1."""
    total = floats_of(np.float32(0))
    for first in range(0, BINS, LANES):
        g, h = floats_at(earlier, row, first), floats_at(later, column, first)
        total += (g - h) * (g - h) / larger_of(g + h, floats_of(_TINY))
    return float(sum_of(total) / 2)


@helper
def _reciprocal(share: np.float32) -> np.float32:
    return np.float32(1) / max(share, _TINY)


@helper
def new_matrix(earlier: Float32Table, later: Float32Table, stride: int) -> Matrix:
    height, width = (len(earlier) + stride - 1) // stride, (len(later) + stride - 1) // stride
    segments = (width + _SEGMENT - 1) // _SEGMENT
    padded = segments * _SEGMENT
    occupied = np.empty(height, np.uint64)
    for row in range(height):
        bits = 0
        for each in range(BINS):
            bits |= int(earlier[row * stride, each] > 0) << each
        occupied[row] = bits
    reciprocals = np.empty((BINS, padded), np.float32)
    for column in range(padded):
        sample = min(column, width - 1) * stride
        for each in range(BINS):
            reciprocals[each, column] = later[sample, each]
    for each in range(BINS):
        for column in range(padded):
            reciprocals[each, column] = _reciprocal(reciprocals[each, column])
    slots = min(height, _MOST_KEPT // padded)
    kept, known = np.empty((slots, padded), np.int32), np.empty((slots, segments), np.uint8)
    owners, sums = np.empty(slots, np.int32), np.empty(padded, np.float32)
    for column in range(padded):
        sums[column] = 0
    for slot in range(slots):
        owners[slot] = -1
    return Matrix(stride, height, width, earlier, occupied, reciprocals, kept, known, owners, sums)


@helper
def _take_bin(histograms: Float32Table, sample: int, bins: np.uint64) -> tuple[int, np.float32, np.uint64]:
    """The lowest bin of a set, its reciprocal, and the rest of the set."""
    lowest = trailing_zeros(bins | _SPARE_BIN)
    return lowest, _reciprocal(histograms[sample, lowest]), bins & (bins - np.uint64(1))


@helper
def claim(matrix: Matrix, row: int, first: int, end: int) -> tuple[int, int, int]:
    """A row's slot, and which columns the caller must `compute` to know those from `first` up to `end`."""
    known, owners = matrix.known, matrix.owners
    slot = min(row, len(owners) - 1)
    if owners[slot] != row:
        owners[slot] = row
        for segment in range(known.shape[1]):
            known[slot, segment] = False
    low, high = first // _SEGMENT, (end + _SEGMENT - 1) // _SEGMENT
    while low < high and known[slot, low]:
        low += 1
    while low < high and known[slot, high - 1]:
        high -= 1
    for segment in range(low, high):
        known[slot, segment] = True
    return slot, low * _SEGMENT, high * _SEGMENT


@helper
def compute(matrix: Matrix, row: int, slot: int, first: int, end: int) -> None:
    """½ Σ (g − h)² / (g + h) = 1 − 2 Σ 1 / (1/g + 1/h), to which only the row's occupied bins add.

    Four bins are put over one denominator, because dividing is what takes the time.
    """
    earlier, reciprocals, sums, kept = matrix.earlier, matrix.reciprocals, matrix.sums, matrix.kept
    sample, bins = row * matrix.stride, matrix.occupied[row]
    while bins:
        bin_a, own_a, bins = _take_bin(earlier, sample, bins)
        bin_b, own_b, bins = _take_bin(earlier, sample, bins)
        bin_c, own_c, bins = _take_bin(earlier, sample, bins)
        bin_d, own_d, bins = _take_bin(earlier, sample, bins)
        for column in range(np.uint64(first), np.uint64(end)):
            a, b = own_a + reciprocals[bin_a, column], own_b + reciprocals[bin_b, column]
            c, d = own_c + reciprocals[bin_c, column], own_d + reciprocals[bin_d, column]
            sums[column] += ((a + b) * (c * d) + (c + d) * (a * b)) / ((a * b) * (c * d))
    for column in range(np.uint64(first), np.uint64(end)):
        cost = np.float32(UNIT) - sums[column] * np.float32(2 * UNIT)
        kept[slot, column], sums[column] = max(cost, np.float32(0)), 0
