"""The cheapest path through a cost matrix, by steps down, right and diagonal.

The matrix may be rotated: the path then starts at (top, left) and wraps round both edges. Rows and columns
count from 1 here, after a row 0 and a column 0 that hold only the starting point.

A cell's *total* is the least that it costs to get there. A cell whose total is above the cost of some whole
path cannot be on the cheapest, so each row keeps only the span of totals within that bound, and most costs
are never computed. The spans lie end to end in one array. When that is full, its last row stays as a
*checkpoint* and the rest is overwritten, to be computed again when the way back gets there.
"""

import math

import numpy as np

from vosmeter_common.native import Int32Table, Int64s, Int64Table, helper
from vosmeter_server.measures.temporal.costs import Matrix, claim, compute

UNBOUNDED = 1 << 60
_UNREACHED = 2 * UNBOUNDED
_LOOKAHEAD = 6  # columns tried at a time past the span of the row above
_ROOM = 1 << 21  # totals, unless the checkpoints need more
# A row's totals are totals[BASE + column], from column BEFORE to AFTER. Those two are past the bound.
_BASE, _BEFORE, _AFTER, _EARLIER_CHECKPOINT = range(4)


@helper
def wrapped(index: int, size: int) -> int:
    return index - size if index >= size else index


@helper
def _relax(
    totals: Int64s,
    above: int,
    here: int,
    below_span: int,
    costs: Int32Table,
    slot: int,
    source: int,
    count: int,
) -> None:
    """Find the `count` totals from index `here` on. The first one's upper neighbour is at `above`.

    Only the first `below_span` of them lie under the span of the row above.
    """
    diagonal, total = totals[above - 1], totals[here - 1]
    below_span = min(max(below_span, 0), count)
    for offset in range(below_span):
        over = totals[np.uint64(above + offset)]
        total = min(min(diagonal, over), total) + costs[slot, np.uint64(source + offset)]
        totals[np.uint64(here + offset)], diagonal = total, over
    for offset in range(below_span, count):
        total += costs[slot, np.uint64(source + offset)]
        totals[np.uint64(here + offset)] = total


@helper
def _sweep(
    matrix: Matrix, top: int, left: int, bound: int, totals: Int64s, spans: Int64Table, row: int
) -> int:
    """Go on from this row while there is room. Gives the last row done."""
    width, costs = matrix.width, matrix.kept
    above, before, after = spans[row, _BASE], spans[row, _BEFORE], spans[row, _AFTER]
    while row < matrix.height and above + after + width + 2 < len(totals):
        sample, base = wrapped(top + row, matrix.height), above + after + 1 - before
        before = max(before, 0)
        totals[base + before] = _UNREACHED
        column = before + 1
        while column <= width and (column <= after or totals[base + column - 1] <= bound):
            source = wrapped(left + column - 1, width)
            count = min(max(after + 1 - column, 0) + _LOOKAHEAD, width + 1 - column, width - source)
            slot, first, end = claim(matrix, sample, source, source + count)
            if first < end:
                compute(matrix, sample, slot, first, end)
            _relax(totals, above + column, base + column, after + 1 - column, costs, slot, source, count)
            column += count
        totals[base + column] = _UNREACHED
        above, after, row = base, column, row + 1
        while totals[base + before + 1] > bound:
            before += 1
        while totals[base + after - 1] > bound:
            after -= 1
        spans[row, _BASE], spans[row, _BEFORE], spans[row, _AFTER] = base, before, after
    return row


@helper
def _make_checkpoint(totals: Int64s, spans: Int64Table, row: int, checkpoint: int) -> None:
    """Move a row to just behind the last checkpoint."""
    base = spans[checkpoint, _BASE] + spans[checkpoint, _AFTER] + 1 - spans[row, _BEFORE]
    for column in range(spans[row, _BEFORE], spans[row, _AFTER] + 1):
        totals[base + column] = totals[spans[row, _BASE] + column]
    spans[row, _BASE], spans[row, _EARLIER_CHECKPOINT] = base, checkpoint


@helper
def _step_back(totals: Int64s, spans: Int64Table, row: int, column: int) -> tuple[int, int]:
    """Among equals the diagonal wins, then the cell above."""
    if column > spans[row - 1, _AFTER]:
        return row, column - 1
    above = spans[row - 1, _BASE] + column
    diagonal, over, beside = totals[above - 1], totals[above], totals[spans[row, _BASE] + column - 1]
    if beside < min(diagonal, over):
        return row, column - 1
    return row - 1, column - (diagonal <= over)


@helper
def cheapest_path(matrix: Matrix, top: int, left: int, bound: int) -> Int32Table:
    """The (row, column) of its cells in the unrotated matrix, from the last to the first.

    Some path must cost `bound` or less.
    """
    height, width = matrix.height, matrix.width
    # With room for r whole rows, the sweeps cover at least r − 1, r − 2, ... rows.
    whole_rows = max(_ROOM // width, int(math.sqrt(2 * height)) + 4)
    totals = np.empty(min(whole_rows, height + 2) * (width + 2), np.int64)
    spans, path = np.empty((height + 1, 4), np.int64), np.empty((height + width, 2), np.int32)
    totals[0], totals[1], totals[2] = _UNREACHED, 0, _UNREACHED
    spans[0, _BASE], spans[0, _BEFORE], spans[0, _AFTER] = 1, -1, 1
    row, column, checkpoint, count = height, width, 0, 0
    while row:
        reached = _sweep(matrix, top, left, bound, totals, spans, checkpoint)
        if reached < row:
            _make_checkpoint(totals, spans, reached, checkpoint)
            checkpoint = reached
            continue
        while row > checkpoint:
            path[count, 0], path[count, 1] = wrapped(top + row - 1, height), wrapped(left + column - 1, width)
            row, column = _step_back(totals, spans, row, column)
            count += 1
        checkpoint = spans[checkpoint, _EARLIER_CHECKPOINT]
    return path[:count]
