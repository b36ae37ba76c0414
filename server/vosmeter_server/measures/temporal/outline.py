"""Chooses the one polygon that stands for a mask, and spreads sample points along it."""

import math

import numpy as np

from vosmeter_common.masks.shapes import ROW
from vosmeter_common.native import Float32Table, Float64Table, Int32s, Int32Table, helper
from vosmeter_server.measures.temporal.loops import COLUMN, CRACKS, END, FIRST, IS_HOLE, Traced
from vosmeter_server.measures.temporal.simplify import douglas_peucker, thin

_SCALE = 2.0  # loops are simplified in half pixels
_FINE, _COARSE = 0.1, 3.0
_FEWEST_POINTS = 4
_LONGEST_STEP = 3.0


@helper
def _corners(nodes: Int32Table, loop: Int32s, cracks: int) -> Float32Table:
    """Every corner on a loop. Those within a straight stretch count too: rounding lets some of them stay."""
    points = np.empty((cracks + 1, 2), np.float32)
    row, column, count = nodes[loop[0], ROW], nodes[loop[0], COLUMN], 0
    for index in range(1, len(loop)):
        down, across = nodes[loop[index], ROW] - row, nodes[loop[index], COLUMN] - column
        step_down, step_across = min(max(down, -1), 1), min(max(across, -1), 1)
        stop = count + abs(down + across)
        while count < stop:
            points[count, 0], points[count, 1] = _SCALE * row, _SCALE * column
            row, column, count = row + step_down, column + step_across, count + 1
    points[count, 0], points[count, 1] = points[0, 0], points[0, 1]
    return points


@helper
def _most_points(cracks: int) -> int:
    """The coarse thinning keeps no two corners of one crack, the last one apart."""
    return cracks // 2 + 2


@helper
def _oriented(points: Float32Table, is_hole: bool) -> Float64Table:
    """In whole pixels, and turning the way that puts the object on the same side for holes and outlines."""
    area = 0.0
    for index in range(1, len(points)):
        down = np.float64(points[index, 0] - points[index - 1, 0])
        area += down * (points[index, 1] + points[index - 1, 1])
    polygon = np.empty((len(points), 2), np.float64)
    for index in range(len(points)):
        source = len(points) - 1 - index if is_hole == (area > 0) else index
        polygon[index, 0], polygon[index, 1] = points[source, 0] / _SCALE, points[source, 1] / _SCALE
    return polygon


@helper
def choose_polygon(traced: Traced, limit: int) -> Float64Table:
    """The simplified loop with the most points, as (row, column); empty if there is none.

    One with more than `limit` points ends the search, and comes back cut short to `limit + 1`.
    """
    nodes, path, loops, through_saddles = traced
    best, is_hole = np.empty((0, 2), np.float32), False
    plain = len(loops) - through_saddles
    # The first among equals wins, with the plain loops listed first and in reverse.
    for place in range(len(loops)):
        loop = len(loops) - 1 - place if place < plain else place - plain
        cracks, to_beat = loops[loop, CRACKS], max(len(best), _FEWEST_POINTS - 1)
        if _most_points(cracks) > to_beat and len(best) <= limit:
            points = _corners(nodes, path[loops[loop, FIRST] : loops[loop, END]], cracks)
            # Thinning would drop nothing at the fine tolerance.
            points = points[: douglas_peucker(points, _FINE, len(points), _SCALE)]
            points = points[: thin(points, _COARSE)]
            points = points[: douglas_peucker(points, _COARSE, limit, 0.0)]
            if len(points) > to_beat:
                best, is_hole = points, loops[loop, IS_HOLE] != 0
    return _oriented(best, is_hole)


@helper
def _steps(polygon: Float64Table, side: int) -> int:
    down, across = polygon[side + 1, 0] - polygon[side, 0], polygon[side + 1, 1] - polygon[side, 1]
    return max(math.ceil(math.sqrt(down * down + across * across) / _LONGEST_STEP), 1)


@helper
def count_samples(polygon: Float64Table) -> int:
    """How many samples `spread_samples` puts on a polygon; 0 for an empty one."""
    count = min(len(polygon), 1)
    for side in range(len(polygon) - 1):
        count += _steps(polygon, side)
    return count


@helper
def spread_samples(polygon: Float64Table, count: int) -> Float64Table:
    """A (2, count) table of rows and columns. The start is also the last sample."""
    samples = np.empty((2, count), np.float64)
    for axis in range(2):
        index = 0
        for side in range(len(polygon) - 1):
            steps = _steps(polygon, side)
            position = polygon[side, axis]
            step = (polygon[side + 1, axis] - position) / steps
            for _ in range(steps):
                samples[axis, index] = position
                position += step
                index += 1
        samples[axis, index] = polygon[-1, axis]
    return samples
