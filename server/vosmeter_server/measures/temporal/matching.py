"""Pairs two contours' samples in order, and gives the mean cost of the pairs."""

import numpy as np

from vosmeter_common.native import Float32Table, Int32Table, helper
from vosmeter_server.measures.temporal.costs import DISAGREEMENT, UNIT, Matrix, new_matrix, pair_cost
from vosmeter_server.measures.temporal.paths import UNBOUNDED, cheapest_path, wrapped

_SKETCH_STRIDE = 8
_UNPAIRED = 2.0  # above every cost


@helper
def _upper_bound(sketch: Matrix, earlier: Float32Table, later: Float32Table, top: int, left: int) -> int:
    """The cost of one good path: straight lines between the cells of the cheapest path through a sketch."""
    height, width, stride = len(earlier), len(later), sketch.stride
    guide = cheapest_path(sketch, top // stride, left // stride, np.int64(UNBOUNDED))
    row, column = height - 1, width - 1
    total = 0.0
    for index in range(len(guide)):
        goal_row = min(max(guide[index, 0] * stride - top % stride, 0), row)
        goal_column = min(max(guide[index, 1] * stride - left % stride, 0), column)
        while row > goal_row or column > goal_column:
            total += pair_cost(earlier, wrapped(top + row, height), later, wrapped(left + column, width))
            row -= row > goal_row
            column -= column > goal_column
    total += pair_cost(earlier, top, later, left)
    return int(total * UNIT) + DISAGREEMENT * (height + width)


@helper
def _path_from(matrix: Matrix, sketch: Matrix, later: Float32Table, top: int, left: int) -> Int32Table:
    """The pairs of samples on the cheapest path that starts with (top, left), from its end back."""
    path = cheapest_path(matrix, top, left, _upper_bound(sketch, matrix.earlier, later, top, left))
    for index in range(len(path)):
        path[index, 0] = wrapped(top + path[index, 0], matrix.height)
        path[index, 1] = wrapped(left + path[index, 1], matrix.width)
    return path


@helper
def _after_cheapest_pair(path: Int32Table, earlier: Float32Table, later: Float32Table) -> tuple[int, int]:
    """The path's first cell is left out, and among equals the one nearest its end wins."""
    lowest, top, left = _UNPAIRED, 0, 0
    for index in range(len(path) - 1):
        row, column = np.int64(path[index, 0]), np.int64(path[index, 1])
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
        row, column = np.int64(path[index, 0]), np.int64(path[index, 1])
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


@helper
def mean_matched_cost(earlier: Float32Table, later: Float32Table) -> float:
    matrix = new_matrix(earlier, later, np.int64(1))
    sketch = new_matrix(earlier, later, np.int64(_SKETCH_STRIDE))
    path = _path_from(matrix, sketch, later, np.int64(0), np.int64(0))
    top, left = _after_cheapest_pair(path, earlier, later)
    return _mean_one_to_one(_path_from(matrix, sketch, later, top, left), earlier, later)
