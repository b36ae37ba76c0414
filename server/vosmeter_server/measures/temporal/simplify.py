"""Simplifies a line of points: thinning, then Douglas–Peucker.

Points are the rows of an (n, 2) table. Both steps move the points that they keep to the front, and count
them. The arithmetic is that of the DAVIS authors' program to the last bit, because rounding decides between
points that are equally far from a chord.
"""

import numpy as np

from vosmeter_common.native import Float32Table, helper

# A chord's start and its extent, each as row and column, and its squared length.
Chord = tuple[float, float, float, float, np.float32]

_LEAF = 16  # points in the smallest box
_SHORT = 128  # up to this many points, looking at each is faster than looking at boxes
_ROUNDING = 1e-3  # more than rounding adds to a squared distance in the largest frame
_TOP, _BOTTOM, _LEFT, _RIGHT = range(4)


@helper
def thin(points: Float32Table, tolerance: float) -> int:
    """Keep the last point, and those `tolerance` or more from the one kept before them."""
    count, kept_row, kept_column = 1, points[0, 0], points[0, 1]
    for index in range(1, len(points)):
        row, column = points[index, 0], points[index, 1]
        down, across = row - kept_row, column - kept_column
        if down * down + across * across >= tolerance * tolerance or index == len(points) - 1:
            points[count, 0], points[count, 1] = row, column
            count, kept_row, kept_column = count + 1, row, column
    return count


@helper
def _chord(points: Float32Table, first: int, last: int) -> Chord:
    row, column = np.float64(points[first, 0]), np.float64(points[first, 1])
    down, across = points[last, 0] - row, points[last, 1] - column
    return row, column, down, across, np.float32(max(down * down + across * across, 1.0))


@helper
def _squared_distance(chord: Chord, row: float, column: float) -> float:
    start_row, start_column, down, across, squared_length = chord
    along = np.float32((row - start_row) * down + (column - start_column) * across) / squared_length
    fraction = np.float64(min(max(along, np.float32(0)), np.float32(1)))
    off_row, off_column = row - (start_row + fraction * down), column - (start_column + fraction * across)
    return off_row * off_row + off_column * off_column


@helper
def _scan(
    points: Float32Table, chord: Chord, first: int, end: int, farthest: int, greatest: float
) -> tuple[int, float]:
    """Improve on the farthest point so far. The last among equals wins."""
    found, reached = -1, greatest
    for index in range(first, end):
        distance = _squared_distance(chord, points[np.uint64(index), 0], points[np.uint64(index), 1])
        found, reached = index if distance >= reached else found, max(reached, distance)
    return found if reached > greatest else max(found, farthest), reached


@helper
def _box_tree(points: Float32Table) -> Float32Table:
    """Bounding boxes in heap order: box k holds boxes 2k and 2k + 1, and the second half are the leaves."""
    leaves = 1
    while leaves * _LEAF < len(points):
        leaves *= 2
    boxes = np.empty((2 * leaves, 4), np.float32)
    for leaf in range(leaves):
        first = min(leaf * _LEAF, len(points) - 1)
        top = bottom = points[first, 0]
        left = right = points[first, 1]
        for index in range(first, min(first + _LEAF, len(points))):
            top, bottom = min(top, points[index, 0]), max(bottom, points[index, 0])
            left, right = min(left, points[index, 1]), max(right, points[index, 1])
        box = leaves + leaf
        boxes[box, _TOP], boxes[box, _BOTTOM], boxes[box, _LEFT], boxes[box, _RIGHT] = (
            top,
            bottom,
            left,
            right,
        )
    for box in range(leaves - 1, 0, -1):
        for low in range(_TOP, _RIGHT, 2):
            boxes[box, low] = min(boxes[2 * box, low], boxes[2 * box + 1, low])
            boxes[box, low + 1] = max(boxes[2 * box, low + 1], boxes[2 * box + 1, low + 1])
    return boxes


@helper
def _reach(boxes: Float32Table, box: int, chord: Chord) -> float:
    """No point in the box has a greater squared distance from the chord."""
    reach = 0.0
    for corner in range(4):
        row, column = boxes[box, _TOP + (corner & 1)], boxes[box, _LEFT + (corner >> 1)]
        reach = max(reach, _squared_distance(chord, row, column))
    return reach + _ROUNDING


@helper
def _search(
    points: Float32Table, boxes: Float32Table, chord: Chord, first: int, end: int, floor: float
) -> tuple[int, float]:
    """As `_scan`, but skips boxes that lie too near. Without this a serpentine takes quadratic time."""
    farthest, greatest = first, floor
    leaves = len(boxes) // 2
    pending = np.empty((64, 2), np.int64)
    pending[0, 0], pending[0, 1], depth = 1, leaves, 1
    while depth:
        depth -= 1
        box, width = pending[depth, 0], pending[depth, 1]
        low = (box * width - leaves) * _LEAF
        low, high = max(low, first), min(low + width * _LEAF, end)
        if low >= high or _reach(boxes, box, chord) < greatest:
            continue
        if width == 1:
            farthest, greatest = _scan(points, chord, low, high, farthest, greatest)
        else:
            likelier = 2 * box + (_reach(boxes, 2 * box + 1, chord) >= _reach(boxes, 2 * box, chord))
            pending[depth, 0], pending[depth + 1, 0] = likelier ^ 1, likelier
            pending[depth, 1] = pending[depth + 1, 1] = width // 2
            depth += 2
    return farthest, greatest


@helper
def _keep_turns(points: Float32Table, first: int, last: int, kept: int) -> int:
    for index in range(first + 1, last):
        turns = (points[index - 1, 0] != points[index + 1, 0]) & (
            points[index - 1, 1] != points[index + 1, 1]
        )
        points[kept, 0], points[kept, 1] = points[index, 0], points[index, 1]
        kept += turns
    return kept


@helper
def douglas_peucker(points: Float32Table, tolerance: float, limit: int, step: float) -> int:
    """Keep the points that lie over `tolerance` from their chord. Stops once there are more than `limit`.

    `step` is 0, unless each point is that far along an axis from the one before, and far above the tolerance.
    Then a stretch that never doubles back is known to keep just its turns.
    """
    boxes = _box_tree(points)
    floor = tolerance * tolerance
    chord_ends = np.empty(len(points), np.int32)
    chord_ends[0], depth = len(points) - 1, 1
    first, kept = 0, 1
    while depth and kept <= limit:
        last = chord_ends[depth - 1]
        chord = _chord(points, first, last)
        farthest, greatest = last, floor
        if step and abs(chord[2]) + abs(chord[3]) == step * (last - first):
            kept = _keep_turns(points, first, last, kept)
        elif last - first <= _SHORT:
            farthest, greatest = _scan(points, chord, first + 1, last, last, floor)
        else:
            farthest, greatest = _search(points, boxes, chord, first + 1, last, floor)
        if greatest > floor:
            chord_ends[depth] = farthest
            depth += 1
        else:
            points[kept, 0], points[kept, 1] = points[last, 0], points[last, 1]
            first, kept, depth = last, kept + 1, depth - 1
    return kept
