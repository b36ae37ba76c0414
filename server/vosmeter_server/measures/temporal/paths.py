"""The cheapest path through a cost matrix, by steps down, right and diagonal.

The matrix may be rotated: the path then starts at (top, left) and wraps round both edges. Rows count from 1
here, after an empty row 0, and columns from 0.

A cell's *total* is the least that it costs to get there. Totals are found LANES columns at a time. A cell
whose total is above the cost of some whole path cannot be on the cheapest, so each row keeps only the span of
totals within that bound, and most costs are never computed. The spans lie end to end in one array. When that
is full, its last row stays as a *checkpoint* and the rest is overwritten, to be computed again when the way
back gets there.
"""

import math

import numpy as np

from vosmeter_common.native import Int32s, Int32Table, Int64Table, helper
from vosmeter_common.native.lanes import (
    LANES,
    any_within,
    ints_of,
    lanes_at,
    last_of,
    lesser_of,
    one_back,
    put_lanes,
    running_least,
    running_sum,
)
from vosmeter_server.measures.temporal.costs import UNIT, Matrix, compute, slot_of

_UNREACHED = 2**31 - 1 - LANES * UNIT  # with LANES costs more, it still fits 32 bits
_ROOM = 1 << 22  # totals, unless the checkpoints need more
# A row's totals are totals[BASE + column], from column FIRST up to END. Both are multiples of LANES.
_BASE, _FIRST, _END, _EARLIER_CHECKPOINT = range(4)


@helper
def wrapped(index: int, size: int) -> int:
    """An index below twice the size, going round."""
    return index - size if index >= size else index


@helper
def dropped_bits(bound: int) -> int:
    """How many low bits the costs lose, so that totals up to this bound fit 32 bits.

    None below a bound of 111 whole costs. Above it, far fewer than a total in float32 would lose.
    """
    bits = 0
    while bound >> bits >= _UNREACHED:
        bits += 1
    return bits


@helper
def _sweep(
    matrix: Matrix, top: int, left: int, bound: int, totals: Int32s, spans: Int64Table, row: int
) -> int:
    """Go on from this row while there is room. Gives the last row done.

    A cell is reached by entering its row from above somewhere, and going right. So with the costs summed
    along the row, its total is its own sum plus a running minimum.
    """
    width, unreached, dropped = matrix.width, ints_of(_UNREACHED), dropped_bits(bound)
    above, first, end = spans[row, _BASE], spans[row, _FIRST], spans[row, _END]
    bound >>= dropped
    while row < matrix.height and above + end + width + LANES <= len(totals):
        sample, base = wrapped(top + row, matrix.height), above + end - first
        slot, column, next_first, next_end = slot_of(matrix, sample), first, width, 0
        beside, before = _UNREACHED if row else 0, unreached
        # All at once, so that the steps below need not wait for them, and can overlap.
        compute(matrix, sample, slot, wrapped(left + first, width), end - first)
        while column < width and (column < end or min(beside, last_of(before)) <= bound):
            source = wrapped(left + column, width)
            if column < end:
                over = lanes_at(totals, above + column)
            else:
                over = unreached
                compute(matrix, sample, slot, source, LANES)
            costs = lanes_at(matrix.kept[slot], source) >> dropped
            sums = running_sum(costs)
            entries = lesser_of(lesser_of(one_back(before, over), over), unreached) - (sums - costs)
            found = sums + lesser_of(running_least(entries), ints_of(beside))
            put_lanes(totals, base + column, found)
            if any_within(found, bound):
                next_first, next_end = min(next_first, column), column + LANES
            beside, before, column = last_of(found), over, column + LANES
        above, first, end, row = base, next_first, next_end, row + 1
        spans[row, _BASE], spans[row, _FIRST], spans[row, _END] = base, first, end
    return row


@helper
def _make_checkpoint(totals: Int32s, spans: Int64Table, row: int, checkpoint: int) -> None:
    """Move a row to just behind the last checkpoint."""
    base = spans[checkpoint, _BASE] + spans[checkpoint, _END] - spans[row, _FIRST]
    for column in range(spans[row, _FIRST], spans[row, _END], LANES):
        put_lanes(totals, base + column, lanes_at(totals, spans[row, _BASE] + column))
    spans[row, _BASE], spans[row, _EARLIER_CHECKPOINT] = base, checkpoint


@helper
def _total(totals: Int32s, spans: Int64Table, row: int, column: int) -> int:
    is_kept = spans[row, _FIRST] <= column < spans[row, _END]
    return int(totals[spans[row, _BASE] + column]) if is_kept else _UNREACHED


@helper
def _step_back(totals: Int32s, spans: Int64Table, row: int, column: int) -> tuple[int, int]:
    """Among equals the diagonal wins, then the cell above. The path's first cell leads to row 0."""
    diagonal, over = _total(totals, spans, row - 1, column - 1), _total(totals, spans, row - 1, column)
    goes_left = _total(totals, spans, row, column - 1) < min(diagonal, over)
    return row - (not goes_left), column - (goes_left | (diagonal <= over))


@helper
def cheapest_path(matrix: Matrix, top: int, left: int, bound: int) -> Int32Table:
    """The (row, column) of its cells in the unrotated matrix, from the last to the first.

    Some path must cost `bound` or less.
    """
    height, width = matrix.height, matrix.width
    # With room for r whole rows, the sweeps cover at least r − 1, r − 2, ... rows.
    whole_rows = max(_ROOM // width, int(math.sqrt(2 * height)) + 4)
    totals = np.empty(min(whole_rows, height) * (width + LANES), np.int32)
    spans, path = np.zeros((height + 1, 4), np.int64), np.empty((height + width, 2), np.int32)
    row, column, checkpoint, count = height, width - 1, 0, 0
    while row:
        reached = _sweep(matrix, top, left, bound, totals, spans, checkpoint)
        if reached < row:
            _make_checkpoint(totals, spans, reached, checkpoint)
            checkpoint = reached
            continue
        while row > checkpoint:
            path[count, 0], path[count, 1] = wrapped(top + row - 1, height), wrapped(left + column, width)
            row, column = _step_back(totals, spans, row, column)
            count += 1
        checkpoint = spans[checkpoint, _EARLIER_CHECKPOINT]
    return path[:count]
