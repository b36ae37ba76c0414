"""T, written for reading: dense masks, whole matrices, atan2 and no pruning."""

import math
from itertools import pairwise

import numpy as np

UP, LEFT, DOWN, RIGHT = DIRECTIONS = (-1, 0), (0, -1), (1, 0), (0, 1)


def neighbours_by_crack(mask):
    """For each corner on a crack, the corners that cracks lead to: up, left, down, right."""
    padded = np.pad(mask, 1)
    found = {}
    for row, column in np.ndindex(mask.shape[0] + 1, mask.shape[1] + 1):
        (a, b), (c, d) = padded[row : row + 2, column : column + 2].tolist()
        cracks = zip(DIRECTIONS, (a != b, a != c, c != d, b != d), strict=True)
        if ends := [(row + down, column + across) for (down, across), is_crack in cracks if is_crack]:
            found[row, column] = ends
    return found


def loops(mask):
    unused = neighbours_by_crack(mask)
    saddles = {corner for corner, ends in unused.items() if len(ends) == 4}

    def follow(start, end):
        line = [start]
        while True:
            unused[line[-1]].remove(end)
            unused[end].remove(line[-1])
            line.append(end)
            if end in saddles or end == start:
                return line
            (end,) = unused[end]

    arcs = []
    for saddle in sorted(saddles, reverse=True):
        while unused[saddle]:
            arcs.append(follow(saddle, unused[saddle][0]))
    plain = [follow(corner, (corner[0] + 1, corner[1])) for corner in sorted(unused) if unused[corner]]
    return plain[::-1] + list(loops_of_arcs(arcs))


def loops_of_arcs(arcs):
    trail = []
    while arcs:
        here = trail[-1][-1] if trail else max(max(arc[0], arc[-1]) for arc in arcs)
        choices = [(arc, arc if arc[0] == here else arc[::-1]) for arc in arcs if here in (arc[0], arc[-1])]
        straight = bool(trail) and not np.diff([trail[-1][-2], here, choices[0][1][1]], 2, axis=0).any()
        arc, walked = choices[straight]
        arcs.remove(arc)
        trail.append(walked)
        starts = [each[0] for each in trail]
        if walked[-1] in starts:
            cut = starts.index(walked[-1])
            yield [walked[-1], *(corner for each in trail[cut:] for corner in each[1:])]
            del trail[cut:]


def squared_distance(point, other):
    return (point[0] - other[0]) ** 2 + (point[1] - other[1]) ** 2


def squared_distance_to_segment(point, start, end):
    along = (point[0] - start[0]) * (end[0] - start[0]) + (point[1] - start[1]) * (end[1] - start[1])
    length = squared_distance(start, end)
    if along <= 0:
        return squared_distance(point, start)
    if along >= length:
        return squared_distance(point, end)
    fraction = float(np.float32(along) / np.float32(length))
    return squared_distance(point, [a + fraction * (b - a) for a, b in zip(start, end, strict=True)])


def douglas_peucker(points, tolerance):
    distances = [squared_distance_to_segment(point, points[0], points[-1]) for point in points[1:-1]]
    greatest, farthest = max(((each, index) for index, each in enumerate(distances, 1)), default=(0, None))
    if greatest <= tolerance**2:
        return [points[0], points[-1]]
    return (
        douglas_peucker(points[: farthest + 1], tolerance) + douglas_peucker(points[farthest:], tolerance)[1:]
    )


def simplified(points, tolerance):
    thinned = [points[0]]
    for point in points[1:-1]:
        if squared_distance(point, thinned[-1]) >= tolerance**2:
            thinned.append(point)
    return douglas_peucker([*thinned, points[-1]], tolerance)


def polygon(mask):
    polygons = []
    for loop in loops(mask):
        doubled = [(2 * row, 2 * column) for row, column in loop]
        points = [[row // 2, column // 2] for row, column in simplified(simplified(doubled, 0.1), 3)]
        area = sum((b[0] - a[0]) * (b[1] + a[1]) for a, b in pairwise(points))
        is_hole = not mask[min(loop)]
        if len(points) > 3:
            polygons.append(points[::-1] if is_hole == (area > 0) else points)
    return max(polygons, key=len, default=None)


def samples(points):
    found = []
    for start, end in pairwise(np.array(points, float)):
        steps = max(math.ceil(math.sqrt(squared_distance(start, end)) / 3), 1)
        found.append(start)
        for _ in range(steps - 1):
            found.append(found[-1] + (end - start) / steps)
    return np.array([*found, points[-1]])


def sector(down, across):
    return int(math.fmod(math.atan2(across, down) + 2 * math.pi, 2 * math.pi) / (2 * math.pi / 12)) % 12


def shape_contexts(points):
    down, across = np.moveaxis(points[None] - points[:, None], -1, 0)
    distances = np.sqrt(down**2 + across**2)
    rings = np.digitize(distances / distances.mean(), [1 / 8, 1 / 4, 1 / 2, 1, 2])
    sectors = np.frompyfunc(sector, 2, 1)(down, across).astype(int)
    counts = np.array([np.bincount(bins, minlength=60)[:60] for bins in rings * 12 + sectors])
    return counts / counts.sum(axis=1, keepdims=True)


def costs(earlier, later):
    return np.array([((g - later) ** 2 / np.maximum(g + later, 1e-30)).sum(axis=1) / 2 for g in earlier])


def cheapest_path(matrix, top=0, left=0):
    """The cells from the last back to (top, left). Exact for costs that are whole numbers."""
    height, width = matrix.shape
    totals = np.full((height + 1, width + 1), np.inf)
    totals[0, 0] = 0
    for row, cells in enumerate(np.roll(matrix, (-top, -left), (0, 1)).astype(float)):
        # A cell is reached by entering its row somewhere, and going right from there.
        sums = np.cumsum(cells)
        entries = np.minimum(totals[row, :-1], totals[row, 1:]) - (sums - cells)
        totals[row + 1, 1:] = np.minimum.accumulate(entries) + sums
    row, column, path = height, width, []
    while row:
        path.append(((top + row - 1) % height, (left + column - 1) % width))
        row, column = min((row - 1, column - 1), (row - 1, column), (row, column - 1), key=totals.__getitem__)
    return path


def instability(matrix, steering):
    """T from a matrix of costs. The paths are found on `steering`: the same costs, as whole numbers."""
    row, column = min(cheapest_path(steering)[:-1], key=matrix.__getitem__)
    path = cheapest_path(steering, row + 1, column + 1)
    pairs = [
        min((cell for cell in path if cell[0] == row), key=matrix.__getitem__) for row in range(len(matrix))
    ]
    columns = {column for _, column in pairs}
    return 5 * np.mean([min(matrix[cell] for cell in pairs if cell[1] == column) for column in columns])
