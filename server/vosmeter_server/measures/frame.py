"""J and F of all objects in one frame."""

import functools
import math
from typing import NamedTuple

import numpy as np

from vosmeter_common.masks.shapes import (
    AREA,
    BOTTOM,
    ID,
    LEFT,
    RIGHT,
    TOP,
    Shapes,
    runs_in,
    shared_pixels,
)
from vosmeter_common.native import Float64s, Float64Table, Int32s, Int32Table, Steps, helper, kernel
from vosmeter_common.protocols.base import FrameRules
from vosmeter_server.measures.bitmap import Bitmap, painted
from vosmeter_server.measures.contour import (
    boundary_of,
    contour_accuracy,
    disk_of,
    matched_pixels,
    reach_of,
)
from vosmeter_server.measures.extent import EXTENT_COLUMNS, measure_extent
from vosmeter_server.measures.region import region_similarity
from vosmeter_server.measures.scaling import scaled, scaled_edges, scaled_size

# Columns of a frame's scores. RIVAL is another predicted id that fits the object when its own does not.
TRUTH_ID, PREDICTED_ID, J, F, F_NEW, TRUTH_AREA, PREDICTED_AREA, RIVAL = range(8)
SCORE_COLUMNS = 8
NOBODY = -1
# Rivals only feed a warning, and must not make time grow with the square of the objects.
_MOST_RIVALS = 12
# A call returns once its objects' bounding boxes have had so many pixels, so that the work can be paused.
_PIXELS_A_CALL = 2**25


class FrameOptions(NamedTuple):
    """How to compare a frame with its truth."""

    tolerance: float
    measures_f: bool = True
    rules: FrameRules = FrameRules()


@functools.lru_cache  # the frames of a sequence share it
def radius_of(tolerance: float, height: int, width: int) -> float:
    """F's radius in pixels. A tolerance below 1 is a share of the diagonal."""
    diagonal = math.sqrt(height**2 + width**2)
    return tolerance * diagonal if tolerance < 1 else min(tolerance, math.ceil(diagonal))


def score_frame(prediction: Shapes, truth: Shapes, how: FrameOptions) -> Steps[tuple[Float64Table, Float64s]]:
    """A row of scores for each id, or pair of ids, in either mask; and the extent of the truth."""
    height, width = truth.height, truth.width
    short_side = how.rules.f_short_side
    f_height, f_width = scaled_size(height, width, short_side) if short_side else (height, width)
    radius = radius_of(how.tolerance, f_height, f_width)
    all_pairs = bool(how.rules.max_proposals)
    rows = len(prediction.ids) + len(truth.ids) + all_pairs * len(prediction.ids) * len(truth.ids)
    scores, extent = np.empty((rows, SCORE_COLUMNS)), np.empty(EXTENT_COLUMNS)
    masks = prediction.table, prediction.runs, truth.table, truth.runs, height, width, f_height, f_width
    rules = radius if how.measures_f else 0.0, how.rules.adaptive, all_pairs
    first = 0
    while (count := (yield _score_frame.later(*masks, *rules, first, scores, extent))) < 0:
        first = -count
    return scores[:count], extent


@kernel
def _score_frame(
    predicted: Int32Table,
    predicted_runs: Int32Table,
    truths: Int32Table,
    truth_runs: Int32Table,
    height: int,
    width: int,
    f_height: int,
    f_width: int,
    radius: float,
    adaptive: int,
    all_pairs: int,
    first: int,
    scores: Float64Table,
    extent: Float64s,
) -> int:
    """Fills `scores` with a row for each comparison of two objects, and `extent`; gives the number of rows.

    Each mask comes as the table and the runs of its `Shapes`. An object is compared with the one of the same
    id; with `all_pairs`, with nothing and with each that is near it. An absent object is an empty mask, and
    two empty frames give no row. A `radius` of 0 leaves F as NaN. The plain references are `region` and
    `contour` in tests/support/reference.py.

    It begins at row `first`. After much work it gives, negated, the row to begin at next.
    """
    if first == 0:
        measure_extent(truths, truth_runs, height, width, extent)
    pairs = _pairs(predicted, truths, radius, all_pairs, len(scores))
    absent = np.zeros(truths.shape[1], np.int32)
    scales = radius > 0 and (f_height, f_width) != (height, width)
    rows = scaled_edges(height, f_height) if scales else absent
    columns = scaled_edges(width, f_width) if scales else absent
    pixels = 0
    while first < len(pairs):
        end = first + 1
        while end < len(pairs) and pairs[end, 0] == pairs[first, 0]:
            end += 1
        truth = truths[pairs[first, 0]] if pairs[first, 0] != NOBODY else absent
        own_truth = runs_in(truth_runs, truth)
        f_truth, f_runs = scaled(truth, own_truth, rows, columns) if scales else (truth, own_truth)
        true = object_boundary(f_truth, f_runs, f_height, f_width, radius)
        for index in range(first, end):
            guess = predicted[pairs[index, 1]] if pairs[index, 1] != NOBODY else absent
            if pixels > _PIXELS_A_CALL:
                return -index
            pixels += _box_area(truth) + _box_area(guess)
            own_guess = runs_in(predicted_runs, guess)
            row = scores[index]
            row[TRUTH_ID] = truth[ID] if truth[AREA] else NOBODY if all_pairs else guess[ID]
            row[PREDICTED_ID] = guess[ID] if guess[AREA] else NOBODY if all_pairs else truth[ID]
            row[TRUTH_AREA], row[PREDICTED_AREA] = truth[AREA], guess[AREA]
            shared = shared_pixels(own_guess, own_truth, 0, 0)
            row[J] = region_similarity(shared, guess[AREA], truth[AREA], adaptive)
            row[RIVAL] = NOBODY
            if truth[AREA] and row[J] < 0.25 and not all_pairs:
                row[RIVAL] = _rival(truth, own_truth, predicted, predicted_runs)
            row[F] = row[F_NEW] = np.nan
            if radius:
                f_guess, f_runs = scaled(guess, own_guess, rows, columns) if scales else (guess, own_guess)
                row[F], row[F_NEW] = contour_scores(
                    f_guess, f_runs, f_truth, true, f_height, f_width, radius, adaptive
                )
        first = end
    return len(pairs)


@helper
def object_boundary(
    entry: Int32s, runs: Int32Table, height: int, width: int, radius: float
) -> tuple[Bitmap, int]:
    """An object's boundary and its count of pixels, with room around it for a disk of this radius."""
    return boundary_of(painted(entry, runs, min(reach_of(radius), height)), height, width)


@helper
def _box_area(entry: Int32s) -> int:
    return int(entry[BOTTOM] - entry[TOP]) * int(entry[RIGHT] - entry[LEFT])


@helper
def _are_near(first: Int32s, second: Int32s, distance: float) -> bool:
    gap_down = max(first[TOP], second[TOP]) - min(first[BOTTOM], second[BOTTOM])
    gap_across = max(first[LEFT], second[LEFT]) - min(first[RIGHT], second[RIGHT])
    return bool(max(gap_down, gap_across) <= distance + 1)


@helper
def _pairs(predicted: Int32Table, truths: Int32Table, radius: float, all_pairs: int, most: int) -> Int32Table:
    """The indices of the truth object and the predicted one in each comparison."""
    pairs = np.empty((most, 2), np.int32)
    count = truth = guess = 0
    while truth < len(truths) or guess < len(predicted):
        takes_truth = guess == len(predicted) or (
            truth < len(truths) and truths[truth, ID] <= predicted[guess, ID]
        )
        takes_guess = not takes_truth or (
            not all_pairs and guess < len(predicted) and truths[truth, ID] == predicted[guess, ID]
        )
        pairs[count, 0], pairs[count, 1] = truth if takes_truth else NOBODY, guess if takes_guess else NOBODY
        count, truth, guess = count + 1, truth + takes_truth, guess + takes_guess
    for truth in range(len(truths) if all_pairs else 0):
        for guess in range(len(predicted)):
            if _are_near(truths[truth], predicted[guess], radius):
                pairs[count, 0], pairs[count, 1] = truth, guess
                count += 1
    return pairs[:count]


@helper
def _rival(truth: Int32s, own_truth: Int32Table, predicted: Int32Table, predicted_runs: Int32Table) -> int:
    tried = 0
    for index in range(len(predicted)):
        guess = predicted[index]
        is_alike = guess[AREA] < 2 * truth[AREA] and truth[AREA] < 2 * guess[AREA]
        if is_alike and _are_near(truth, guess, 0.0) and tried < _MOST_RIVALS:
            tried += 1
            shared = shared_pixels(runs_in(predicted_runs, guess), own_truth, 0, 0)
            if 2 * shared > guess[AREA] + truth[AREA] - shared:
                return int(guess[ID])
    return NOBODY


@helper
def contour_scores(
    guess: Int32s,
    own_guess: Int32Table,
    truth: Int32s,
    true: tuple[Bitmap, int],
    height: int,
    width: int,
    radius: float,
    adaptive: int,
) -> tuple[float, float]:
    """F, and F_new."""
    guess_has_boundary, truth_has_boundary = (
        0 < guess[AREA] < height * width,
        0 < truth[AREA] < height * width,
    )
    if not (guess_has_boundary and truth_has_boundary and _are_near(guess, truth, radius)):
        score = 0.0 if guess_has_boundary or truth_has_boundary else 1.0
        return score, score
    guessed = object_boundary(guess, own_guess, height, width, radius)
    small_radius = float(math.ceil(0.1 * math.sqrt(truth[AREA])))
    is_small = adaptive and small_radius < radius
    score = _f(guessed, true, height, radius if adaptive and not is_small else float(math.ceil(radius)))
    return score, _f(guessed, true, height, small_radius) if is_small else score


@helper
def _f(guessed: tuple[Bitmap, int], true: tuple[Bitmap, int], height: int, radius: float) -> float:
    disk, reach = disk_of(radius, height), reach_of(radius)
    if not len(disk):
        return 0.0
    precision = matched_pixels(guessed[0], true[0], disk, reach) / guessed[1]
    recall = matched_pixels(true[0], guessed[0], disk, reach) / true[1]
    return contour_accuracy(precision, recall)
