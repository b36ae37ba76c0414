"""What changes in each object from one frame to the next."""

import math

from vosmeter_common.masks.shapes import AREA, END_RUN, FIRST_RUN, ID, ROW, START, STOP
from vosmeter_common.native import Float32s, Float32Table, Int32s, Int32Table, helper, kernel
from vosmeter_server.measures.flicker import pieces
from vosmeter_server.measures.flicker.figures import POSE_COLUMNS, X, Y
from vosmeter_server.measures.flicker.pieces import IS_HOLE, PIECE_COLUMNS, SIZE, distance_to

# Columns of a table of steps: the pixels that differ as the masks lie, those that differ once their centres
# coincide, and the row of the later frame's object with which this one traded places, or -1.
CHANGED, DEFORMED, PARTNER = range(3)
STEP_COLUMNS = 3
# A toggle is a piece that the other frame lacks. Its columns are a piece's, then whether it is in the later
# frame, and how far it lies from the other frame's nearest like pixel.
APPEARS, CLEARANCE = PIECE_COLUMNS, PIECE_COLUMNS + 1
TOGGLE_COLUMNS = PIECE_COLUMNS + 2
MOST_TOGGLES = 3  # of one object in one step, each way

_TRADED_COST = 0.5
_ALIKE_SIZES = 2.5


@helper
def shared_pixels(earlier: Int32Table, later: Int32Table, down: int, across: int) -> int:
    """After `earlier` is moved."""
    shared = one = other = 0
    while one < len(earlier) and other < len(later):
        rows_ahead, stop = earlier[one, ROW] + down - later[other, ROW], earlier[one, STOP] + across
        start = max(earlier[one, START] + across, later[other, START])
        shared += max(min(stop, later[other, STOP]) - start, 0) * (rows_ahead == 0)
        ends_first = (rows_ahead < 0) | ((rows_ahead == 0) & (stop < later[other, STOP]))
        one, other = one + ends_first, other + (not ends_first)
    return shared


@helper
def _pose_distance(one: Float32s, other: Float32s) -> float:
    total = 0.0
    for column in range(POSE_COLUMNS):
        total += (one[column] - other[column]) ** 2
    return math.sqrt(total)


@helper
def _partner(before: Float32Table, after: Float32Table, earlier_rows: Int32s, index: int) -> int:
    """The object whose earlier pose this one has now, and which now has this one's."""
    own, partner, best = earlier_rows[index], -1, _TRADED_COST
    stayed = _pose_distance(before[own], after[index])
    for other in range(len(after)):
        theirs = earlier_rows[other]
        if theirs >= 0 and other != index:
            traded = _pose_distance(before[theirs], after[index]) + _pose_distance(before[own], after[other])
            cost = traded / (stayed + _pose_distance(before[theirs], after[other]))
            if cost < best:
                partner, best = other, cost
    return partner


@helper
def _has_moved(piece: Float32s, row: int, column: int, others: Float32Table, reach: float) -> bool:
    """Whether a piece much like this one lies near that point."""
    for index in range(len(others)):
        other = others[index]
        if (
            other[IS_HOLE] == piece[IS_HOLE]
            and max(other[SIZE], piece[SIZE]) < _ALIKE_SIZES * min(other[SIZE], piece[SIZE])
            and (other[pieces.Y] - row) ** 2 + (other[pieces.X] - column) ** 2 < reach * reach
        ):
            return True
    return False


@helper
def _toggles(
    own: Float32Table,
    others: Float32Table,
    other_runs: Int32Table,
    down: int,
    across: int,
    reach: float,
    toggles: Float32Table,
) -> int:
    """Lists the pieces that the other frame has neither in place nor where the object's motion takes them."""
    count = 0
    for index in range(len(own)):
        piece = own[index]
        row, column, is_hole = int(piece[pieces.Y]), int(piece[pieces.X]), piece[IS_HOLE] != 0
        clearance = reach + math.sqrt(piece[SIZE])
        for follows in range(2):
            y, x = row + follows * down, column + follows * across
            clearance = distance_to(other_runs, y, x, is_hole, clearance)
            if clearance > 0 and _has_moved(piece, y, x, others, reach):
                clearance = 0.0
        if clearance > 1 and count < MOST_TOGGLES:
            for each in range(PIECE_COLUMNS):
                toggles[count, each] = piece[each]
            toggles[count, CLEARANCE] = clearance
            count += 1
    return count


@kernel
def compare_objects(
    table_before: Int32Table,
    runs_before: Int32Table,
    figures_before: Float32Table,
    pieces_before: Float32Table,
    edges_before: Int32s,
    table: Int32Table,
    runs: Int32Table,
    figures: Float32Table,
    own_pieces: Float32Table,
    edges: Int32s,
    reach: float,
    earlier_rows: Int32s,
    steps: Float32Table,
    toggles: Float32Table,
    toggle_ids: Int32s,
) -> int:
    """A step for each object of the later frame, NaN if it is new. Returns the count of toggles."""
    own = count = 0
    for index in range(len(table)):
        while own < len(table_before) and table_before[own, ID] < table[index, ID]:
            own += 1
        is_there = own < len(table_before) and table_before[own, ID] == table[index, ID]
        earlier_rows[index] = own if is_there else -1
    for index in range(len(table)):
        own, step = earlier_rows[index], steps[index]
        step[CHANGED], step[DEFORMED], step[PARTNER] = math.nan, math.nan, -1
        if own < 0:
            continue
        earlier = runs_before[table_before[own, FIRST_RUN] : table_before[own, END_RUN]]
        later = runs[table[index, FIRST_RUN] : table[index, END_RUN]]
        down = math.floor(figures[index, Y] - figures_before[own, Y] + 0.5)
        across = math.floor(figures[index, X] - figures_before[own, X] + 0.5)
        both = table_before[own, AREA] + table[index, AREA]
        step[CHANGED] = both - 2 * shared_pixels(earlier, later, 0, 0)
        step[DEFORMED] = min(both - 2 * shared_pixels(earlier, later, down, across), step[CHANGED])
        if 3 * step[CHANGED] > both:  # less than half of their union is shared
            step[PARTNER] = _partner(figures_before, figures, earlier_rows, index)
        old = pieces_before[edges_before[own] : edges_before[own + 1]]
        new = own_pieces[edges[index] : edges[index + 1]]
        gone = _toggles(old, new, later, down, across, reach, toggles[count:])
        come = _toggles(new, old, earlier, -down, -across, reach, toggles[count + gone :])
        for each in range(gone + come):
            toggles[count + each, APPEARS], toggle_ids[count + each] = each >= gone, table[index, ID]
        count += gone + come
    return count
