"""Matches two contours' samples in order, and gives the mean cost of the pairs."""

import numpy as np

from vosmeter_common.native import Float32Table, Int32Table, helper, reordering_helper


@reordering_helper
def _cost(earlier: Float32Table, row: int, later: Float32Table, column: int) -> float:
    total = np.float32(0)
    for each in range(earlier.shape[1]):
        g, h = earlier[row, each], later[column, each]
        total += (g - h) * (g - h) / (g + h + np.float32(1e-30))
    return total / 2


@helper
def _path(earlier: Float32Table, later: Float32Table, top: int, left: int) -> Int32Table:
    n, m = len(earlier), len(later)
    steps = np.empty((n, m), np.uint8)
    totals = np.full(m, np.inf)
    for i in range(n):
        diagonal, before = 0.0 if i == 0 else np.inf, np.inf
        for j in range(m):
            best = min(diagonal, totals[j], before)
            steps[i, j] = 0 if best == diagonal else 1 if best == totals[j] else 2
            diagonal = totals[j]
            before = totals[j] = best + _cost(earlier, (i + top) % n, later, (j + left) % m)
    path = np.empty((n + m, 2), np.int32)
    i, j, count = n - 1, m - 1, 0
    while i >= 0:
        path[count, 0], path[count, 1] = (i + top) % n, (j + left) % m
        count += 1
        i, j = i - (steps[i, j] != 2), j - (steps[i, j] != 1)
    return path[:count]


@helper
def mean_matched_cost(earlier: Float32Table, later: Float32Table) -> float:
    path = _path(earlier, later, np.int64(0), np.int64(0))
    lowest, top, left = np.inf, 0, 0
    for index in range(len(path) - 1):
        cost = _cost(earlier, path[index, 0], later, path[index, 1])
        if cost < lowest:
            lowest, top, left = cost, path[index, 0] + 1, path[index, 1] + 1
    path = _path(earlier, later, top, left)
    row_costs, partners = np.full(len(earlier), np.inf), np.empty(len(earlier), np.int32)
    for index in range(len(path)):
        row, column = path[index, 0], path[index, 1]
        cost = _cost(earlier, row, later, column)
        if cost < row_costs[row]:
            row_costs[row], partners[row] = cost, column
    column_costs = np.full(len(later), np.inf)
    for row in range(len(earlier)):
        column_costs[partners[row]] = min(column_costs[partners[row]], row_costs[row])
    total, kept = 0.0, 0
    for cost in column_costs:
        if cost < np.inf:
            total, kept = total + cost, kept + 1
    return total / kept
