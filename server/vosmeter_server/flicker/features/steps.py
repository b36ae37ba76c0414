"""What changes in each object from one frame to the next."""

import math

from vosmeter_common.masks.shapes import AREA, ID, START, STOP, runs_in, shared_pixels
from vosmeter_common.native import Float32s, Float32Table, Int32s, Int32Table, helper, kernel
from vosmeter_server.flicker.features.figures import POSE_COLUMNS, X, Y
from vosmeter_server.flicker.features.toggles import APPEARS, find_toggles, pull

# Columns of a table of steps: how far the centre moves, toggles left out; the pixels that differ as the masks
# lie, and those that still differ once that move is undone; and the row of the later frame's object with
# which this one traded places, or -1.
DOWN, ACROSS, CHANGED, DEFORMED, PARTNER = range(5)
STEP_COLUMNS = 5

_TRADED_COST = 0.5  # of the distance between the poses as they are named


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
def _area(runs: Int32Table) -> int:
    area = 0
    for run in range(len(runs)):
        area += runs[run, STOP] - runs[run, START]
    return area


@helper
def _step(
    earlier: Int32Table,
    later: Int32Table,
    before: Float32s,
    after: Float32s,
    old: Float32Table,
    new: Float32Table,
    reach: float,
    step: Float32s,
    toggles: Float32Table,
) -> int:
    """Fills in all but the partner, and returns the count of toggles."""
    area_before, area = _area(earlier), _area(later)
    in_place = shared_pixels(earlier, later, 0, 0)
    step[DOWN], step[ACROSS] = after[Y] - before[Y], after[X] - before[X]
    step[CHANGED] = area_before + area - 2 * in_place
    # A far island drags the centre along. Once it is known, a second look lines the masks up without it.
    for _ in range(2):
        move = round(step[DOWN]), round(step[ACROSS])
        moved = shared_pixels(earlier, later, move[0], move[1])
        step[DEFORMED] = area_before + area - 2 * max(moved, in_place)
        down, across = move if moved > in_place else (0, 0)
        gone = find_toggles(old, new, later, down, across, reach, toggles)
        count = gone + find_toggles(new, old, earlier, -down, -across, reach, toggles[gone:])
        old_pull = pull(toggles[:gone], area_before, before[Y], before[X])
        new_pull = pull(toggles[gone:count], area, after[Y], after[X])
        step[DOWN] = after[Y] - new_pull[0] - before[Y] + old_pull[0]
        step[ACROSS] = after[X] - new_pull[1] - before[X] + old_pull[1]
        if move == (round(step[DOWN]), round(step[ACROSS])):
            break
    for index in range(count):
        toggles[index, APPEARS] = index >= gone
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
    pieces: Float32Table,
    edges: Int32s,
    reach: float,
    earlier_rows: Int32s,
    steps: Float32Table,
    toggles: Float32Table,
    toggle_ids: Int32s,
) -> int:
    """Fills `steps` with how each object of the later frame has changed; gives the number of toggles.

    Each frame comes as its `Shapes`' table and runs, and what `survey_objects` made of them. `earlier_rows`
    gets each object's row in the earlier frame, or -1 for a new one, whose step is NaN. `toggles` gets the
    islands and holes that came or went, and `toggle_ids` their objects' ids.
    """
    own = count = 0
    for index in range(len(table)):
        while own < len(table_before) and table_before[own, ID] < table[index, ID]:
            own += 1
        is_there = own < len(table_before) and table_before[own, ID] == table[index, ID]
        earlier_rows[index] = own if is_there else -1
    for index in range(len(table)):
        own, step = earlier_rows[index], steps[index]
        step[:PARTNER], step[PARTNER] = math.nan, -1
        if own < 0:
            continue
        earlier = runs_in(runs_before, table_before[own])
        later = runs_in(runs, table[index])
        old = pieces_before[edges_before[own] : edges_before[own + 1]]
        new = pieces[edges[index] : edges[index + 1]]
        found = _step(
            earlier, later, figures_before[own], figures[index], old, new, reach, step, toggles[count:]
        )
        toggle_ids[count : count + found] = table[index, ID]
        count += found
        # They share under half their union.
        if 3 * step[CHANGED] > table_before[own, AREA] + table[index, AREA]:
            step[PARTNER] = _partner(figures_before, figures, earlier_rows, index)
    return count
