"""Pairs two contours' samples in order, and gives the mean cost of the pairs."""

import numpy as np

from vosmeter_common.native import Float32Table, Float64s, Int32Table, helper, kernel
from vosmeter_server.measures.temporal.costs import DISAGREEMENT, UNIT, new_matrix, pair_cost
from vosmeter_server.measures.temporal.paths import cheapest_path, wrapped

_SKETCH_STRIDE = 8  # the sketch is the matrix of every eighth sample
_UNPAIRED = 2.0  # above every cost


@helper
def _past(index: int, start: int, size: int) -> int:
    """How far `index` lies after `start`, going round."""
    return wrapped(index + size - start, size)


@helper
def _in_sketch(index: int, size: int) -> int:
    """The first row or column of the sketch at or after this one of the matrix, going round."""
    rounded_up = (index + _SKETCH_STRIDE - 1) // _SKETCH_STRIDE
    return rounded_up if rounded_up * _SKETCH_STRIDE < size else 0


@helper
def _upper_bound(guide: Int32Table, earlier: Float32Table, later: Float32Table, top: int, left: int) -> int:
    """The cost of one good path from (top, left): the one that joins up the cells of a sketch's path."""
    height, width = len(earlier), len(later)
    row, column = height - 1, width - 1
    total = pair_cost(earlier, top, later, left)
    for index in range(len(guide)):
        is_start = index == len(guide) - 1
        goal_row = 0 if is_start else _past(guide[index, 0] * _SKETCH_STRIDE, top, height)
        goal_column = 0 if is_start else _past(guide[index, 1] * _SKETCH_STRIDE, left, width)
        while row > goal_row or column > goal_column:
            total += pair_cost(earlier, wrapped(top + row, height), later, wrapped(left + column, width))
            row -= row > goal_row
            column -= column > goal_column
    return int(total * UNIT) + DISAGREEMENT * (height + width)


@helper
def _after_cheapest_pair(path: Int32Table, earlier: Float32Table, later: Float32Table) -> tuple[int, int]:
    """The path's first cell is left out, and among equals the one nearest its end wins."""
    lowest, top, left = _UNPAIRED, 0, 0
    for index in range(len(path) - 1):
        row, column = path[index, 0], path[index, 1]
        cost = pair_cost(earlier, row, later, column)
        if cost < lowest:
            lowest, top, left = cost, wrapped(row + 1, len(earlier)), wrapped(column + 1, len(later))
    return top, left


@helper
def _mean_one_to_one(path: Int32Table, earlier: Float32Table, later: Float32Table) -> float:
    """Keep each row's cheapest pair, the one nearest the end among equals, and of those each column's."""
    total, pairs = 0.0, 0
    row_cost, partner = _UNPAIRED, -1
    column_cost, column_in_hand = 0.0, -1
    # A path's cells of one row follow each other, and so do those of one column.
    for index in range(len(path)):
        row, column = path[index, 0], path[index, 1]
        cost = pair_cost(earlier, row, later, column)
        if cost < row_cost:
            row_cost, partner = cost, column
        if index == len(path) - 1 or path[index + 1, 0] != row:
            if partner == column_in_hand:
                column_cost = min(column_cost, row_cost)
            else:
                total, pairs = total + column_cost, pairs + 1
                column_cost, column_in_hand = row_cost, partner
            row_cost = _UNPAIRED
    return (total + column_cost) / pairs


def mean_matched_cost(earlier: Float32Table, later: Float32Table) -> float:
    """The mean cost of the pairs, from 0 to 1, for two contours' shape contexts."""
    mean = np.empty(1)
    _match(earlier, later, mean)
    return float(mean[0])


@kernel
def _match(earlier: Float32Table, later: Float32Table, mean: Float64s) -> int:
    """Writes the mean cost of the pairs of samples to `mean[0]`.

    Each contour is a table of shape (samples, BINS) with at least two rows. They are matched once from their
    starts, which are arbitrary, and again from the best pair found. The plain reference is `instability` in
    tests/support/reference_temporal.py.
    """
    matrix = new_matrix(earlier, later, 1)
    sketch = new_matrix(earlier, later, _SKETCH_STRIDE)
    top = left = 0
    for is_first in (True, False):
        sketch_top, sketch_left = _in_sketch(top, len(earlier)), _in_sketch(left, len(later))
        guide = cheapest_path(sketch, sketch_top, sketch_left, (sketch.height + sketch.width) * UNIT)
        path = cheapest_path(matrix, top, left, _upper_bound(guide, earlier, later, top, left))
        if is_first:
            top, left = _after_cheapest_pair(path, earlier, later)
    mean[0] = _mean_one_to_one(path, earlier, later)
    return 0
