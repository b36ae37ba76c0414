"""T's steps on one frame: the polygon, its samples and their shape contexts."""

import numpy as np
import pytest

from tests.support import reference_temporal as reference
from tests.support.masks import cases, drawn, random_labels, runs_of
from vosmeter_server.measures.temporal import MAX_SAMPLES, Undefined, describe, polygon
from vosmeter_server.measures.temporal.shape_context import _exact_sector


def noise(rng):
    return rng.random(rng.integers(3, 26, 2)) < rng.uniform(0.3, 0.8)


def blocks(rng):
    """Saddles with long arcs between them, and many polygons that tie."""
    return np.kron(rng.random(rng.integers(2, 9, 2)) < 0.55, np.ones(rng.integers(2, 6, 2), bool))


def flawed_checkerboard(rng):
    board = np.indices(rng.integers(4, 16, 2)).sum(axis=0) % 2 == 0
    return np.kron(board ^ (rng.random(board.shape) < 0.15), np.ones(rng.integers(1, 4, 2), bool))


def ellipses(rng):
    """With holes, speckle, and cuts by the border."""
    return random_labels(rng, *rng.integers(20, 60, 2)) == 1


def boxes(rng):
    """Long sides, parallel to chords: rounding picks among their points."""
    mask = np.zeros((90, 130), bool)
    for top, left, height, width in rng.integers(1, 70, (6, 4)):
        mask[top : top + height, left : left + width] ^= True
    return mask


def comb(rng):
    """A contour long enough for the search by boxes."""
    lengths = np.repeat(rng.choice([2, 3, 30, 30, 41], 30), rng.integers(1, 5, 30))
    mask = np.arange(45) < lengths[:, None]
    return np.rot90(mask, rng.integers(4))


KINDS = [noise, blocks, flawed_checkerboard, ellipses, boxes, comb]


def listed(points):
    return None if points is None else points.tolist()


@pytest.mark.parametrize("case", [c for c in cases("contours") if "polygons" in c], ids=lambda c: c["name"])
def test_polygons_and_sample_counts_are_the_authors(case):
    objects = [runs_of(drawn(mask)) for mask in case["masks"]]
    assert [listed(polygon(runs)) for runs in objects] == case["polygons"]
    assert [describe(runs).samples for runs in objects] == case["samples"]


@pytest.mark.parametrize("kind", KINDS)
def test_polygon_agrees_with_the_reference(kind):
    for seed in range(60):
        mask = kind(np.random.default_rng(seed))
        assert listed(polygon(runs_of(mask))) == reference.polygon(mask), seed


@pytest.mark.parametrize("kind", KINDS)
def test_shape_contexts_agree_with_the_reference(kind):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        runs = runs_of(kind(rng))
        # Where an object lies decides how its steps round, and so the sectors along the axes.
        runs += rng.choice([0, 300, 16_000], 2)[[0, 1, 1]].astype(np.int32)
        if (points := polygon(runs)) is not None:
            expected = reference.shape_contexts(reference.samples(points))
            np.testing.assert_allclose(
                describe(runs).histograms[:, :60], expected, atol=1e-7, err_msg=str(seed)
            )


@pytest.mark.parametrize("quarter", range(4))
def test_a_vector_just_short_of_an_axis_has_the_sector_that_atan2_gives(quarter):
    for slope in np.linspace(0, 2e-15, 2000):
        vector = complex(46, -46 * slope) * 1j**quarter
        assert _exact_sector(vector.real, vector.imag) == reference.sector(vector.real, vector.imag), slope


@pytest.mark.parametrize("rows", [["..."], ["#"], ["##"], ["#.#", ".#.", "#.#"], ["########"]])
def test_specks_have_no_contour(rows):
    runs = runs_of(drawn(rows))
    assert reference.polygon(drawn(rows)) is None
    assert polygon(runs) is None
    assert describe(runs) is Undefined.NO_CONTOUR


def box(height, width):
    return np.array([(row, 0, width) for row in range(height)], np.int32)


def test_a_wide_flat_object_has_more_samples_than_its_few_runs_suggest():
    runs = box(6, 1200)
    expected = reference.shape_contexts(reference.samples(polygon(runs)))
    contour = describe(runs)
    assert (contour.samples, contour.nbytes) == (len(expected), len(expected) * 256)
    np.testing.assert_allclose(contour.histograms[:, :60], expected, atol=1e-7)


def test_the_limit_is_on_samples():
    assert describe(box(15_000, 14_997)).samples == MAX_SAMPLES - 1
    assert describe(box(15_000, 15_000)) is Undefined.TOO_MANY_SAMPLES


def test_a_polygon_with_too_many_points_is_refused():
    rows, columns = np.ogrid[:700, :700]
    zigzags = (rows + abs(columns % 12 - 6)) % 6 < 3
    runs = runs_of(zigzags | (columns < 3))
    assert describe(runs) is Undefined.TOO_MANY_SAMPLES
    assert polygon(runs) is None


def test_a_loop_with_too_many_samples_does_no_harm_if_another_has_more_points():
    star = runs_of(comb(np.random.default_rng(0))) + np.int32([16_100, 0, 0])
    assert np.array_equal(
        describe(np.vstack([box(16_000, 16_000), star])).histograms, describe(star).histograms
    )
