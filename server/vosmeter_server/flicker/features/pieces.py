"""The islands and holes of one mask, and how far a point lies from another mask's."""

import math

import numpy as np

from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Float32Table, Int32s, Int32Table, helper

# Columns of a table of pieces. (Y, X) is a pixel of the piece, near its middle.
IS_HOLE, SIZE, Y, X, LEFT, TOP, RIGHT, BOTTOM = range(8)
PIECE_COLUMNS = 8
MOST_PIECES = 32
_OUTSIDE = 0


@helper
def _root(parents: Int32s, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = np.int64(parents[node])  # type: ignore[assignment]
    return node


@helper
def _join(parents: Int32s, one: int, other: int) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@helper
def _row_end(runs: Int32Table, first: int) -> int:
    end = first
    while end < len(runs) and runs[end, ROW] == runs[first, ROW]:
        end += 1
    return end


@helper
def _connect(runs: Int32Table, parents: Int32s) -> None:
    """Run i is node 2i + 1, and the gap after it node 2i + 2. Runs join across corners too; gaps do not."""
    above = first = 0
    end = _row_end(runs, first)
    while first < len(runs):
        after = _row_end(runs, end)
        if above < first and runs[above, ROW] + 1 != runs[first, ROW]:
            above = first
        has_below = end < after and runs[end, ROW] == runs[first, ROW] + 1
        upper, lower = above, first
        while upper < first and lower < end:
            if min(runs[upper, STOP], runs[lower, STOP]) >= max(runs[upper, START], runs[lower, START]):
                _join(parents, 2 * upper + 1, 2 * lower + 1)
            upper_ends = runs[upper, STOP] < runs[lower, STOP]
            upper, lower = upper + upper_ends, lower + (not upper_ends)
        upper, lower = above, first
        while upper < first - 1 and lower < end - 1:
            upper_stop, lower_stop = runs[upper + 1, START], runs[lower + 1, START]
            if min(upper_stop, lower_stop) > max(runs[upper, STOP], runs[lower, STOP]):
                _join(parents, 2 * upper + 2, 2 * lower + 2)
            upper, lower = upper + (upper_stop < lower_stop), lower + (upper_stop >= lower_stop)
        for gap in range(first, end - 1):
            if not (
                above < first
                and has_below
                and runs[gap, STOP] >= max(runs[above, START], runs[end, START])
                and runs[gap + 1, START] <= min(runs[first - 1, STOP], runs[after - 1, STOP])
            ):
                _join(parents, _OUTSIDE, 2 * gap + 2)
        parents[2 * end] = _OUTSIDE
        above, first, end = first, end, after


@helper
def _span(runs: Int32Table, node: int) -> tuple[int, int, int]:
    run = (node - 1) // 2
    if node % 2:
        return runs[run, ROW], runs[run, START], runs[run, STOP]
    return runs[run, ROW], runs[run, STOP], runs[run + 1, START]


@helper
def _largest(sizes: Int32s, smallest: int, roots: Int32s) -> int:
    """Lists the largest pieces first, and among equals the first in raster order."""
    count = 0
    for node in range(len(sizes)):
        if sizes[node] >= smallest and (count < len(roots) or sizes[node] > sizes[roots[-1]]):
            count = min(count + 1, len(roots))
            place = count - 1
            while place and sizes[roots[place - 1]] < sizes[node]:
                roots[place] = roots[place - 1]
                place -= 1
            roots[place] = node
    return count


@helper
def find_pieces(runs: Int32Table, smallest: int, pieces: Float32Table) -> int:
    """Lists the largest islands and holes, the body among them. Returns their count."""
    parents, sizes = np.empty(2 * len(runs) + 1, np.int32), np.empty(2 * len(runs) + 1, np.int32)
    for node in range(len(parents)):
        parents[node], sizes[node] = node, 0
    _connect(runs, parents)
    for node in range(1, len(parents)):
        parents[node] = parents[parents[node]]  # a parent comes before its child, so this is the root
        if parents[node] != _OUTSIDE:
            _, start, stop = _span(runs, node)
            sizes[parents[node]] += stop - start
    roots, passed = np.empty(MOST_PIECES, np.int32), np.empty(MOST_PIECES, np.int32)
    count = _largest(sizes, smallest, roots)
    for place in range(count):
        root, piece = np.int64(roots[place]), pieces[place]
        piece[IS_HOLE], piece[SIZE], passed[place] = 1 - root % 2, sizes[root], 0
        piece[TOP], piece[LEFT], piece[RIGHT] = _span(runs, root)  # type: ignore[arg-type]
        sizes[root] = -1 - place
    for node in range(1, len(parents)):
        place = -1 - sizes[parents[node]]
        if place >= 0:
            row, start, stop = _span(runs, node)
            pieces[place, LEFT] = min(pieces[place, LEFT], start)
            pieces[place, RIGHT], pieces[place, BOTTOM] = max(pieces[place, RIGHT], stop), row + 1
            if 2 * passed[place] <= pieces[place, SIZE]:
                pieces[place, Y], pieces[place, X] = row, (start + stop) // 2
            passed[place] += stop - start
    return count


@helper
def _distance_in_row(runs: Int32Table, row: int, column: int, to_background: bool) -> float:
    low, high = 0, len(runs)
    while low < high:
        middle = (low + high) // 2
        if runs[middle, ROW] < row or (runs[middle, ROW] == row and runs[middle, START] <= column):
            low = middle + 1
        else:
            high = middle
    past_run = column - runs[low - 1, STOP] + 1.0 if low and runs[low - 1, ROW] == row else math.inf
    if to_background:
        return min(1 - past_run, column - runs[low - 1, START] + 1.0) if past_run <= 0 else 0.0
    before_run = 1.0 * runs[low, START] - column if low < len(runs) and runs[low, ROW] == row else math.inf
    return max(min(past_run, before_run), 0.0)


@helper
def distance_to(runs: Int32Table, row: int, column: int, to_background: bool, limit: float) -> float:
    """From a pixel to the mask's nearest, or to its background's nearest; at most `limit`."""
    best, down = limit * limit, 0
    while down * down < best:
        across = _distance_in_row(runs, row + down, column, to_background)
        best = min(best, down * down + across * across)
        down = -down if down > 0 else 1 - down
    return math.sqrt(best)
