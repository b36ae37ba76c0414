"""Joins the cracks between a mask's pixels and the background into simple closed loops.

The work is done on *nodes*: the corners at which cracks turn, in raster order. A node's horizontal cracks
therefore lead to its neighbours in that order, and only the vertical ones need links. At a *saddle* four
cracks meet. An *arc* is the way from one saddle to the next.
"""

import numpy as np

from vosmeter_common.masks.shapes import ROW, START
from vosmeter_common.native import Bytes, Int32s, Int32Table, helper, trailing_zeros

# Columns of the node table, after ROW. ABOVE and BELOW are the nodes at the far ends of vertical cracks.
COLUMN, ABOVE, BELOW = 1, 2, 3
# Columns of the loop table. A loop's nodes are path[FIRST:END], and its last repeats its first.
FIRST, END, CRACKS, IS_HOLE = range(4)
# The node table, the path, the loop table, and how many of the loops pass through saddles.
Traced = tuple[Int32Table, Int32s, Int32Table, int]

_UP, _LEFT, _DOWN, _RIGHT, _NOWHERE = range(5)
# A node's state has a bit for each direction with an unused crack, and these. FILLED: the pixel that has the
# node as its top-left corner is set.
_UNUSED, _SADDLE, _FILLED, _ON_TRAIL = 15, 16, 32, 64
_FAR = 1 << 40
_CRACKS_OF_A_PIXEL = 4


@helper
def _opposite(direction: int) -> int:
    return direction ^ 2


@helper
def _find_nodes(runs: Int32Table, nodes: Int32Table, states: Bytes) -> int:
    """Merge the run ends of each two neighbouring rows. End 2k is run k's start, end 2k + 1 its stop."""
    ends = 2 * len(runs)
    node_over = np.empty(ends, np.int32)
    count = upper = upper_stop = 0
    while upper < ends:
        row = runs[upper >> 1, ROW] + (upper < upper_stop)
        lower = lower_stop = upper_stop
        while lower_stop < ends and runs[lower_stop >> 1, ROW] == row:
            lower_stop += 2
        while upper < upper_stop or lower < lower_stop:
            upper_column = runs[upper >> 1, START + (upper & 1)] if upper < upper_stop else _FAR
            lower_column = runs[lower >> 1, START + (lower & 1)] if lower < lower_stop else _FAR
            up, down = int(upper_column <= lower_column), int(lower_column <= upper_column)
            left = (upper ^ lower) & 1
            right = left ^ up ^ down
            if left | right:
                nodes[count, ROW], nodes[count, COLUMN] = row, min(upper_column, lower_column)
                cracks = up << _UP | left << _LEFT | down << _DOWN | right << _RIGHT
                states[count] = cracks | (up & down) * _SADDLE | ((lower + down) & 1) * _FILLED
                if up:
                    nodes[count, ABOVE], nodes[node_over[upper], BELOW] = node_over[upper], count
                if down:
                    node_over[lower] = count
                count += 1
            else:
                node_over[lower] = node_over[upper]
            upper += up
            lower += down
        upper_stop = lower_stop
    return count


@helper
def _follow(nodes: Int32Table, states: Bytes, start: int, direction: int, passed: Int32s) -> tuple[int, int]:
    """List the nodes after `start`, up to a saddle or `start` itself.

    Gives their count, and the direction of the crack by which the last was reached, as seen from it.
    """
    node, count = start, 0
    while True:
        if direction & 1:
            node += direction - 2
        else:
            node = nodes[node, ABOVE + (direction >> 1)]
        passed[count] = node
        count += 1
        if states[node] & _SADDLE or node == start:
            return count, _opposite(direction)
        direction = trailing_zeros(np.uint64(states[node] ^ 1 << _opposite(direction)))


@helper
def _next_direction(nodes: Int32Table, states: Bytes, saddle: int, ahead: int, passed: Int32s) -> int:
    """The crack of the lowest-numbered unused arc that does not leave straight ahead.

    Arcs are numbered from the last saddle back, and there by direction. So an arc's place in that order
    follows from its two ends, and no numbers are stored.
    """
    chosen, lowest = _NOWHERE, _FAR
    for direction in range(4):
        if direction != ahead and states[saddle] >> direction & 1:
            count, far_direction = _follow(nodes, states, saddle, direction, passed)
            far = passed[count - 1]
            number = min(direction - 4 * saddle, far_direction - 4 * far)
            if number < lowest and (far != saddle or direction < far_direction):
                chosen, lowest = direction, number
    return chosen


@helper
def _use_up(states: Bytes, start: int, direction: int, passed: Int32s, count: int, arrival: int) -> None:
    states[start] ^= 1 << direction
    for index in range(count - 1):
        states[passed[index]] &= ~_UNUSED
    states[passed[count - 1]] ^= 1 << arrival


@helper
def _record(
    nodes: Int32Table, states: Bytes, loop: Int32s, path: Int32s, loops: Int32Table, count: int
) -> int:
    """Append a loop, unless it is round a single pixel: those give no polygon, and can be millions."""
    first = loops[count - 1, END] if count else 0
    cracks, top_left = 0, loop[0]
    path[first] = loop[0]
    for index in range(1, len(loop)):
        node, before = loop[index], loop[index - 1]
        path[first + index] = node
        cracks += abs(nodes[node, ROW] - nodes[before, ROW] + nodes[node, COLUMN] - nodes[before, COLUMN])
        top_left = min(top_left, node)
    loops[count, FIRST], loops[count, END], loops[count, CRACKS] = first, first + len(loop), cracks
    loops[count, IS_HOLE] = not states[top_left] & _FILLED
    return count + (cracks > _CRACKS_OF_A_PIXEL)


@helper
def _trace_from(
    nodes: Int32Table, states: Bytes, start: int, trail: Int32s, path: Int32s, loops: Int32Table, count: int
) -> int:
    """Walk from a node until the trail is back there, and cut off a loop whenever the trail meets itself."""
    trail[0], length, ahead = start, 1, _NOWHERE
    while True:
        node, passed = trail[length - 1], trail[length:]
        states[node] |= _ON_TRAIL
        direction = _next_direction(nodes, states, node, ahead, passed) if states[node] & _SADDLE else _DOWN
        steps, arrival = _follow(nodes, states, node, direction, passed)
        _use_up(states, node, direction, passed, steps, arrival)
        length += steps
        reached, ahead = trail[length - 1], _opposite(arrival)
        if states[reached] & _ON_TRAIL:
            first = length - 1
            while first == length - 1 or trail[first] != reached:
                first -= 1
                states[trail[first]] &= ~_ON_TRAIL
            count = _record(nodes, states, trail[first:length], path, loops, count)
            if first == 0:
                return count
            length, ahead = first + 1, _NOWHERE


@helper
def trace_loops(runs: Int32Table) -> Traced:
    """An object's loops: those through saddles as they close, and then the plain ones in raster order."""
    nodes, states = np.empty((4 * len(runs), 4), np.int32), np.empty(4 * len(runs), np.uint8)
    node_count = _find_nodes(runs, nodes, states)
    # Each run end gives at most two turns, and a loop has at least four turns and one repeat.
    trail, path = np.empty(node_count + 1, np.int32), np.empty(5 * len(runs), np.int32)
    loops = np.empty((len(runs), 4), np.int32)
    count = 0
    for node in range(node_count - 1, -1, -1):
        while states[node] & _SADDLE and states[node] & _UNUSED:
            count = _trace_from(nodes, states, node, trail, path, loops, count)
    through_saddles = count
    for node in range(node_count):
        if states[node] & _UNUSED:
            count = _trace_from(nodes, states, node, trail, path, loops, count)
    return nodes, path, loops[:count], through_saddles
