"""The cheapest path through a cost matrix, by steps down, right and diagonal.

The matrix may be rotated: the path then starts at (top, left) and wraps round both edges. Cells that cost
more to reach than some whole path does cannot be on the cheapest, so they are left out, costs and all.
"""

import numpy as np

from vosmeter_common.native import Int32Table, Int64Table, UInt8Table, helper
from vosmeter_server.measures.temporal.costs import Matrix, fill

UNBOUNDED = 1 << 60
_UNREACHED = 2 * UNBOUNDED
_LOOKAHEAD = 6  # columns tried at a time past those that the row above reached
# How a cell was entered takes two bits, with neither set for the diagonal. Four rows share a byte.
_FROM_ABOVE, _FROM_LEFT = 1, 2
_NEXT = np.uint64(1)


@helper
def wrapped(index: int, size: int) -> int:
    return index - size if index >= size else index


@helper
def _relax(
    totals: Int64Table,
    steps: UInt8Table,
    row: int,
    first: int,
    costs: Int32Table,
    slot: int,
    source: int,
    count: int,
) -> None:
    """Reach `count` cells of a row as cheaply as can be. Among equals the diagonal wins, then the cell above."""
    this, above, byte, shift = row & 1, ~row & 1, row >> 2, 2 * (row & 3)
    diagonal, total = totals[above, first], totals[this, first]
    for offset in range(count):
        column = np.uint64(first + offset)
        over = totals[above, column + _NEXT]
        best = min(diagonal, over)
        steps[byte, column] |= ((over < diagonal) * _FROM_ABOVE + (total < best) * _FROM_LEFT) << shift
        diagonal, total = over, min(best, total) + costs[slot, np.uint64(source + offset)]
        totals[this, column + _NEXT] = total


@helper
def _trace_back(steps: UInt8Table, height: int, width: int) -> Int32Table:
    path = np.empty((height + width, 2), np.int32)
    row, column, count = height - 1, width - 1, 0
    while row >= 0:
        path[count, 0], path[count, 1] = row, column
        count += 1
        step = steps[row >> 2, column] >> 2 * (row & 3) & 3
        row -= step < _FROM_LEFT
        column -= step != _FROM_ABOVE
    return path[:count]


@helper
def cheapest_path(matrix: Matrix, top: int, left: int, bound: int) -> Int32Table:
    """Its cells from the last to the first, counted from (top, left). Some path must cost `bound` or less."""
    height, width = matrix.height, matrix.width
    steps = np.zeros(((height + 3) // 4, width), np.uint8)
    # The totals of two rows in turn. Column c is at c + 1, after one that lies outside the matrix.
    totals = np.empty((2, width + 1 + _LOOKAHEAD), np.int64)
    totals[1, 0] = 0
    first = end = np.int64(0)  # the columns of the row above that are within the bound
    for row in range(height):
        this = row & 1
        totals[this, first] = _UNREACHED
        column = first
        while column < width and (column <= end or totals[this, column] <= bound):
            end = max(end, column)
            for beyond in range(_LOOKAHEAD):
                totals[1 - this, end + 1 + beyond] = _UNREACHED
            source = wrapped(left + column, width)
            count = min(min(end + _LOOKAHEAD, width) - column, width - source)
            slot = fill(matrix, wrapped(top + row, height), source, source + count)
            _relax(totals, steps, row, column, matrix.kept, slot, source, count)
            column += count
        end = column
        while totals[this, first + 1] > bound:
            first += 1
        while totals[this, end] > bound:
            end -= 1
    return _trace_back(steps, height, width)
