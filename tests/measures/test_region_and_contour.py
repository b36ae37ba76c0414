import math

import numpy as np
import pytest
from PIL import Image

from tests.support import reference
from tests.support.masks import cases, drawn, random_labels, shapes_of
from tests.support.streams import scored
from vosmeter_common.native import alone
from vosmeter_common.protocols.base import FrameRules, FrameValues
from vosmeter_common.protocols.mose import MOSE_V2
from vosmeter_common.scores import mean_recall_decay
from vosmeter_server.measures.contour import disk_of
from vosmeter_server.measures.frame import (
    F_NEW,
    NOBODY,
    PREDICTED_ID,
    TRUTH_ID,
    F,
    FrameOptions,
    J,
    score_frame,
)


def random_pair(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 70), rng.choice([rng.integers(1, 400), 64, 65, 128])
    prediction, truth = random_labels(rng, *size), random_labels(rng, *size)
    return (np.roll(truth, rng.integers(-4, 5, 2), (0, 1)) if seed % 2 else prediction), truth, rng


@pytest.mark.parametrize("case", cases("frames"), ids=lambda case: case["name"])
def test_j_and_f_equal_the_official_programs(client, case):
    truth, prediction = drawn(case["truth"]), drawn(case["prediction"])
    masks = {1: truth} | ({255: drawn(case["void"])} if "void" in case else {})
    with client.sequence("case", protocol="all-frames", tolerance=case["tolerance"]) as sequence:
        sequence.add(0, prediction, truth=masks)
        sequence.add(1, prediction, truth=np.ones_like(truth))  # so that there is an object
    (result,) = sequence.result.objects
    assert (result.j.values[0], result.f.values[0]) == pytest.approx((case["J"], case["F"]), abs=1e-12)


@pytest.mark.parametrize(
    "case", [each for each in cases("contours") if "T" in each], ids=lambda case: case["name"]
)
def test_t_equals_the_authors_program(client, case):
    anchor = np.ones_like(drawn(case["masks"][0]))
    result = scored(client, [(drawn(mask),) for mask in case["masks"]] + [(anchor,)])
    assert result.objects[0].t.values[1] == pytest.approx(case["T"], abs=1e-3)


def test_j_and_f_equal_the_reference_at_any_radius():
    for seed in range(150):
        prediction, truth, rng = random_pair(seed)
        radius = int(rng.choice([1, 2, 3, 8, 31, 32, 33, 70], p=[0.22] * 4 + [0.03] * 4))
        for row in alone(score_frame(shapes_of(prediction), shapes_of(truth), FrameOptions(radius)))[0]:
            masks = prediction == row[PREDICTED_ID], truth == row[TRUTH_ID]
            assert (row[J], row[F]) == (reference.region(*masks), reference.contour(*masks, radius)), seed


def scattered(rng, size):
    """A few boxes, whose sides often lie on or beside those of the frame and of the 64-pixel strips."""
    mask = np.zeros(size, np.uint8)
    for _ in range(rng.integers(1, 5)):
        rows, columns = (
            sorted(rng.choice([0, 1, 63, 64, 65, 128, side - 1, side, *rng.integers(side, size=5)], 2))
            for side in size
        )
        mask[rows[0] : rows[1] + 1, columns[0] : columns[1] + 1] ^= 1
    return mask


@pytest.mark.parametrize("radius", [1, 15, 16, 17, 63, 64, 65, 127, 129, 200])
def test_f_finds_matches_across_strips_and_tiles(radius):
    rng = np.random.default_rng(radius)
    for _ in range(25):
        size = rng.integers(1, 260), rng.choice([rng.integers(1, 450), 192, 193])
        masks = scattered(rng, size), scattered(rng, size)
        for row in alone(score_frame(*map(shapes_of, masks), FrameOptions(radius)))[0]:
            first, second = (mask > 0 for mask in masks)
            assert row[J] == reference.region(first, second)
            assert row[F] == reference.contour_by_distance(first, second, radius)


def test_a_radius_past_the_frames_height_adds_no_rows():
    disk = disk_of(16_384.0, 2)
    assert (len(disk), disk[:, 1].min(), disk[:, 2].max()) == (2 * 16_384 + 1, -2, 2)


def test_mosev2_measures_equal_the_reference():
    for seed in range(150):
        prediction, truth, rng = random_pair(seed)
        tolerance = rng.choice([0.008, rng.uniform(0.001, 0.04)])
        radius = tolerance * math.sqrt(truth.shape[0] ** 2 + truth.shape[1] ** 2)
        for row in alone(
            score_frame(
                shapes_of(prediction),
                shapes_of(truth),
                FrameOptions(tolerance, rules=FrameRules(adaptive=True)),
            )
        )[0]:
            masks = prediction == row[PREDICTED_ID], truth == row[TRUTH_ID]
            small = math.ceil(0.1 * math.sqrt(masks[1].sum()))
            radii = (math.ceil(radius), small) if 0 < small < radius else (radius, radius)
            assert row[J] == reference.region(*masks, smoothing=1)
            assert [row[F], row[F_NEW]] == [reference.contour(*masks, each) for each in radii], seed


def test_pairs_that_are_left_out_for_being_far_apart_score_nothing():
    for seed in range(60):
        prediction, truth, _ = random_pair(seed)
        rows = alone(
            score_frame(
                shapes_of(prediction), shapes_of(truth), FrameOptions(3, rules=FrameRules(max_proposals=20))
            )
        )[0]
        found = {(row[TRUTH_ID], row[PREDICTED_ID]): (row[J], row[F]) for row in rows}
        for object_id in shapes_of(truth).ids:
            for proposal in [*shapes_of(prediction).ids, NOBODY]:
                masks = prediction.astype(int) == proposal, truth == object_id
                expected = reference.region(*masks), reference.contour(*masks, 3)
                assert found.get((object_id, proposal), (0, 0)) == expected


def test_recall_is_strictly_above_one_half_and_quarters_include_both_edges():
    statistics = mean_recall_decay([1.0, 0.8, 0.5, 0.5, 0.4, 0.1])
    assert (statistics.mean, statistics.recall, statistics.decay) == pytest.approx((0.55, 1 / 3, 0.65))
    assert mean_recall_decay([0.7]).decay == 0


def test_the_first_stretch_is_neither_a_disappearance_nor_a_reappearance():
    def stretches(scores, areas):
        figures = MOSE_V2.figures(FrameValues({"J": scores, "F_new": scores}, areas, areas, ()))
        return figures["disappear_J&F_new"].mean, figures["reappear_J&F_new"].mean

    assert stretches([9, 1, 3, 5, 4, 8], [0, 1, 1, 0, 1, 0]) == (6.5, 3)
    assert stretches([9, 1], [1, 1]) == (None, None)


def test_a_scaled_f_is_f_after_pillows_nearest_neighbour():
    for seed in range(80):
        prediction, truth, rng = random_pair(seed)
        short_side = int(rng.choice([7, 20, 36]))
        factor = short_side / min(truth.shape)
        size = int(truth.shape[1] * factor), int(truth.shape[0] * factor)
        radius = math.ceil(0.02 * math.hypot(*size))
        options = FrameOptions(0.02, rules=FrameRules(f_short_side=short_side))
        for row in alone(score_frame(shapes_of(prediction), shapes_of(truth), options))[0]:
            masks = prediction == row[PREDICTED_ID], truth == row[TRUTH_ID]
            scaled = [
                np.array(Image.fromarray(np.uint8(each)).resize(size, Image.NEAREST)) > 0 for each in masks
            ]
            assert [row[J], row[F]] == [reference.region(*masks), reference.contour(*scaled, radius)], seed
