"""Flicker's kernels against plain NumPy and SciPy."""

import statistics

import numpy as np
import pytest
from scipy import ndimage

from tests.support.masks import drawn, random_labels, shapes_of
from vosmeter_server.flicker.features import change_between, figures, pieces, steps, survey, toggles
from vosmeter_server.flicker.features.level import running_median

SEEDS = range(60)


def random_frame(rng, size):
    """Ellipses, or blotches full of islands and holes."""
    if rng.random() < 0.5:
        return random_labels(rng, *size)
    return np.digitize(ndimage.gaussian_filter(rng.normal(size=size), rng.uniform(0.5, 2)), [0, 0.2])


def plain_pieces(mask):
    """(is a hole, its mask), largest first and then in raster order."""
    islands, island_count = ndimage.label(mask, np.ones((3, 3)))
    holes, hole_count = ndimage.label(ndimage.binary_fill_holes(mask) & ~mask)
    found = [(0, islands == each + 1) for each in range(island_count)]
    found += [(1, holes == each + 1) for each in range(hole_count)]
    found.sort(key=lambda piece: (-piece[1].sum(), piece[1].argmax()))
    return [piece for piece in found if piece[1].sum() >= 4][: pieces.MOST_PIECES]


def box(mask):
    rows, columns = mask.nonzero()
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def moved(mask, down, across):
    return {(row + down, column + across) for row, column in np.argwhere(mask).tolist()}


@pytest.mark.parametrize("seed", SEEDS)
def test_survey_matches_the_pixels(seed):
    rng = np.random.default_rng(seed)
    labels = random_frame(rng, rng.integers(1, 50, 2))
    shapes = shapes_of(labels)
    seen = survey(shapes)
    for index, object_id in enumerate(shapes.ids):
        mask, row = labels == object_id, seen.figures[index]
        pixels, padded = np.argwhere(mask), np.pad(mask, 1)
        pose = [*pixels.mean(axis=0), np.sqrt(len(pixels)), *pixels.std(axis=0)]
        assert row[: figures.POSE_COLUMNS] == pytest.approx(pose, abs=1e-4)
        assert row[figures.PERIMETER] == np.diff(padded, axis=0).sum() + np.diff(padded, axis=1).sum()
        assert row[figures.LEFT :].tolist() == box(mask)
        found = seen.pieces[seen.piece_edges[index] : seen.piece_edges[index + 1]].astype(int)
        for piece, (is_hole, own) in zip(found, plain_pieces(mask), strict=True):
            assert [*piece[: pieces.Y], *piece[pieces.LEFT :]] == [is_hole, own.sum(), *box(own)]
            assert own[piece[pieces.Y], piece[pieces.X]]


@pytest.mark.parametrize(
    ("rows", "bends"),
    [
        (["###", "###"], 2),  # its top and its bottom
        (["#.#", "###"], 6),  # two peaks and the valley between, each with its opposite
        ([".#.", "###", ".#."], 6),  # each side also turns back, sharply
        (["#...", "##..", "###.", "####"], 2),  # the stairs of a straight edge are no bends
    ],
)
def test_bends(rows, bends):
    assert survey(shapes_of(drawn(rows))).figures[0, figures.BENDS] == bends


@pytest.mark.parametrize("seed", SEEDS)
def test_steps_and_toggles_match_the_pixels(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(8, 50, 2)
    frames = [random_frame(rng, size)]
    frames.append(np.roll(frames[0], rng.integers(-3, 4, 2), (0, 1)))
    top, left = rng.integers(0, size - 6)
    frames[1][top : top + 6, left : left + 6] = random_frame(rng, (6, 6)) if seed % 2 else seed % 3
    shapes = [shapes_of(each) for each in frames]
    change = change_between(*map(survey, shapes), *size)
    for object_id, step in zip(shapes[1].ids, change.steps, strict=True):
        masks = [each == object_id for each in frames]
        if not masks[0].any():
            assert np.isnan(step[: steps.PARTNER]).all()
            continue
        assert step[steps.CHANGED] == (masks[0] ^ masks[1]).sum()
        own = change.toggles[change.toggle_ids == object_id]
        if not len(own):
            centres = [np.argwhere(each).mean(axis=0) for each in masks]
            assert step[: steps.CHANGED] == pytest.approx(centres[1] - centres[0], abs=1e-4)
        # Where the toggles change once the masks are lined up anew, the move is no longer the one used.
        shift = np.rint(step[: steps.CHANGED]).astype(int)
        left_over = min(len(moved(masks[0], *shift) ^ moved(masks[1], 0, 0)), step[steps.CHANGED])
        if step[steps.DEFORMED] != left_over:
            assert len(own) or any(len(plain_pieces(each)) > 1 for each in masks)
            continue
        for toggle in own:
            appears = int(toggle[toggles.APPEARS])
            margin = 60
            like = np.pad(masks[1 - appears], margin) != toggle[pieces.IS_HOLE]
            place = toggle[[pieces.Y, pieces.X]] + (1 - 2 * appears) * shift * (
                left_over < step[steps.CHANGED]
            )
            nearest = np.linalg.norm(np.argwhere(like) - margin - place, axis=1).min()
            limit = 0.04 * np.hypot(*size) + np.sqrt(toggle[pieces.SIZE])
            assert toggle[toggles.CLEARANCE] == pytest.approx(min(nearest, limit), abs=1e-4)


def test_a_far_island_does_not_count_as_a_move():
    earlier, later = np.zeros((2, 40, 90), np.uint8)
    earlier[10:20, 10:20] = later[10:20, 13:23] = later[30:35, 80:85] = 1
    change = change_between(survey(shapes_of(earlier)), survey(shapes_of(later)), 40, 90)
    assert change.steps[0].tolist() == pytest.approx([0, 3, 85, 25, -1], abs=1e-4)
    assert change.toggles[:, : toggles.CLEARANCE].tolist() == [[0, 25, 32, 82, 80, 30, 85, 35, 1]]


@pytest.mark.parametrize("seed", range(20))
def test_running_median(seed):
    rng = np.random.default_rng(seed)
    values, reach = rng.integers(0, 9, rng.integers(0, 40)).astype(float), int(rng.integers(0, 13))
    values[rng.random(len(values)) < rng.random()] = np.nan
    windows = (values[max(index - reach, 0) : index + reach + 1] for index in range(len(values)))
    expected = [statistics.median_low([*each[~np.isnan(each)]] or [0]) for each in windows]
    assert running_median(values, reach).tolist() == expected
