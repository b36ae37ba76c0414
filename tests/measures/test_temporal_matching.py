"""T's step on a pair of frames."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support import reference_temporal as reference
from tests.support.masks import cases, drawn, runs_of
from vosmeter_common.native import Float32Table, Int32Table, kernel
from vosmeter_server.measures.temporal import Undefined, describe, instability
from vosmeter_server.measures.temporal.costs import DISAGREEMENT, UNIT, compute, new_matrix, slot_of
from vosmeter_server.measures.temporal.paths import cheapest_path, dropped_bits


def _costs_and_path(
    earlier: Float32Table,
    later: Float32Table,
    top: int,
    left: int,
    bound: int,
    costs: Int32Table,
    path: Int32Table,
) -> int:
    matrix = new_matrix(earlier, later, np.int64(1))
    found = cheapest_path(matrix, top, left, bound)
    for index in range(len(found)):
        path[index, 0], path[index, 1] = found[index, 0], found[index, 1]
    for row in range(len(earlier)):
        slot = slot_of(matrix, row)
        compute(matrix, row, slot, np.int64(0), len(later))
        for column in range(len(later)):
            costs[row, column] = matrix.kept[slot, column]
    return len(found)


# Made at first use, or every test that starts a server would wait for it to compile.
compiled = functools.cache(kernel)


def costs_and_path(earlier, later, top=0, left=0, bound=None):
    bound = (earlier.samples + later.samples) * UNIT if bound is None else bound
    costs = np.empty((earlier.samples, later.samples), np.int32)
    path = np.empty((sum(costs.shape), 2), np.int32)
    count = compiled(_costs_and_path)(earlier.histograms, later.histograms, top, left, bound, costs, path)
    return costs, [tuple(cell) for cell in path[:count].tolist()]


def flower(waves, radius):
    down, across = np.ogrid[-2 * radius : 2 * radius, -2 * radius : 2 * radius]
    angle = np.arctan2(across, down)
    reach = 1 + sum(height * np.sin(order * angle + phase) for order, (height, phase) in enumerate(waves, 2))
    return describe(runs_of(np.hypot(down, across) < radius * reach))


def random_pair(seed):
    """From nearly the same to unrelated, and of unlike sizes."""
    rng = np.random.default_rng(seed)
    waves = rng.random((6, 2)) * (0.2, 7)
    changed = waves + rng.choice([0.01, 0.2, 1]) * rng.random((6, 2)) * (0.05, 7)
    return flower(waves, rng.integers(4, 60)), flower(changed, rng.integers(4, 60))


def slab(height, width):
    return describe(runs_of(np.ones((height, width), bool)))


@pytest.mark.parametrize("case", [c for c in cases("contours") if "T" in c], ids=lambda c: c["name"])
def test_t_is_the_authors(case):
    contours = [describe(runs_of(drawn(mask))) for mask in case["masks"]]
    if case["T"] is None:
        assert Undefined.NO_CONTOUR in contours
    else:
        assert instability(*contours) == pytest.approx(case["T"], abs=1e-3)


@pytest.mark.parametrize("seed", range(40))
def test_t_is_that_of_the_whole_matrix(seed):
    earlier, later = random_pair(seed)
    plain = reference.costs(earlier.histograms.astype(float), later.histograms.astype(float))
    costs, _ = costs_and_path(earlier, later)
    assert np.abs(costs - plain * UNIT).max() < DISAGREEMENT / 8
    assert instability(earlier, later) == pytest.approx(reference.instability(plain, costs), abs=1e-6)


def assert_exact_at_any_bound(earlier, later, top, left):
    costs, _ = costs_and_path(earlier, later)
    least = sum(int(costs[cell]) for cell in reference.cheapest_path(costs, top, left))
    for bound in (least, least * 3 // 2, sum(costs.shape) * UNIT):
        unpruned = reference.cheapest_path(costs >> dropped_bits(bound), top, left)
        assert costs_and_path(earlier, later, top, left, bound)[1] == unpruned


@pytest.mark.parametrize("seed", range(40))
def test_pruning_never_changes_the_path(seed):
    earlier, later = random_pair(seed)
    top, left = np.random.default_rng(seed).integers([earlier.samples, later.samples]).tolist()
    assert_exact_at_any_bound(earlier, later, top, left)


@pytest.mark.parametrize(
    "sides", [(3, 3, 3, 3), (3, 3, 60, 90), (60, 90, 3, 3), (30, 30, 30, 30), (4, 300, 5, 200)]
)
def test_pruning_keeps_the_choice_among_equal_paths(sides):
    earlier, later = slab(*sides[:2]), slab(*sides[2:])
    for top, left in [(0, 0), (1, 1), (earlier.samples - 1, 0), (2, later.samples - 1)]:
        assert_exact_at_any_bound(earlier, later, top, left)


def test_the_path_is_exact_when_neither_costs_nor_totals_are_all_kept():
    earlier, later = slab(4200, 300), slab(400, 4100)
    assert earlier.samples * later.samples > 1 << 23
    assert_exact_at_any_bound(earlier, later, 1234, 77)


@pytest.mark.parametrize("seed", range(10))
def test_an_unchanged_contour_gives_exactly_zero(seed):
    for contour in random_pair(seed):
        assert instability(contour, contour) == 0


def test_threads_get_the_same_answers():
    def score(seed):
        return instability(*random_pair(seed))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(score, range(24))) == [score(seed) for seed in range(24)]
