"""J, F and T of a whole clip at once, without a stream's work for each frame.

A *stack* is consecutive frames as one tall `Shapes`, each frame below the one before.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from vosmeter_common.masks.shapes import (
    AREA,
    ID,
    ROW,
    TABLE_COLUMNS,
    Shapes,
    runs_in,
    shared_pixels,
    tabulate,
)
from vosmeter_common.native import Float64Table, Int32s, Int32Table, helper, kernel
from vosmeter_server.measures.frame import contour_scores, object_boundary, radius_of
from vosmeter_server.measures.region import region_similarity
from vosmeter_server.measures.temporal import Contour, describe, instability


def j_and_f(
    prediction: Shapes, truth: Shapes, ids: Int32s, height: int, tolerance: float | None
) -> Float64Table:
    """Of two stacks, J and F as an array of (2, objects, frames). Without a tolerance, F is left unset."""
    scores = np.empty((2, len(ids), truth.height // height))
    radius = 0.0 if tolerance is None else radius_of(tolerance, height, truth.width)
    _j_and_f(
        *(prediction.table, prediction.runs, truth.table, truth.runs, ids),
        *(height, truth.width, radius, scores[0], scores[1]),
    )
    return scores


def t_of_pairs(stacks: Sequence[Shapes], object_id: int, height: int) -> list[float]:
    """One object's T for each pair of neighbouring frames that has one."""
    contours = (describe(runs) for stack in stacks for runs in _frames_of(stack, object_id, height))
    return [
        instability(earlier, later)
        for earlier, later in itertools.pairwise(contours)
        if isinstance(earlier, Contour) and isinstance(later, Contour)
    ]


def _frames_of(stack: Shapes, object_id: int, height: int) -> list[Int32Table]:
    runs = stack.runs_of(object_id).copy()
    starts = runs[:, ROW].searchsorted(range(height, stack.height, height))
    runs[:, ROW] %= height
    return np.split(runs, starts)


@kernel
def _j_and_f(
    predicted: Int32Table,
    predicted_runs: Int32Table,
    truths: Int32Table,
    truth_runs: Int32Table,
    ids: Int32s,
    height: int,
    width: int,
    radius: float,
    j: Float64Table,
    f: Float64Table,
) -> int:
    """Fill in J and F, a row for each id and a column for each frame, from two stacks' tables and runs.

    A frame in which neither mask has the object scores 1. The tests hold it against `evaluate`, to the bit.
    """
    for index in range(len(ids)):
        later_guesses = _runs_of(ids[index], predicted, predicted_runs)
        later_truths = _runs_of(ids[index], truths, truth_runs)
        for frame in range(j.shape[1]):
            guess, own_guess = _take_frame(later_guesses, frame * height, height)
            truth, own_truth = _take_frame(later_truths, frame * height, height)
            later_guesses, later_truths = later_guesses[len(own_guess) :], later_truths[len(own_truth) :]
            shared = shared_pixels(own_guess, own_truth, 0, 0)
            j[index, frame] = region_similarity(shared, guess[AREA], truth[AREA], 0)
            if radius:
                true = object_boundary(truth, own_truth, height, width, radius)
                f[index, frame] = contour_scores(guess, own_guess, truth, true, height, width, radius, 0)[0]
    return 0


@helper
def _runs_of(object_id: int, table: Int32Table, runs: Int32Table) -> Int32Table:
    """One object's runs, which are none if the table lacks it."""
    for index in range(len(table)):
        if table[index, ID] == object_id:
            return runs_in(runs, table[index])
    return runs[:0]


@helper
def _take_frame(runs: Int32Table, top: int, height: int) -> tuple[Int32s, Int32Table]:
    """The table's entry and the runs of the frame that begins at the row `top`, where `runs` begin too."""
    count = 0
    while count < len(runs) and runs[count, ROW] < top + height:
        count += 1
    own = runs[:count].copy()
    for run in range(count):
        own[run, ROW] -= top
    table = np.zeros((1, TABLE_COLUMNS), np.int32)
    if count:
        tabulate(np.full(1, count, np.int32), own, table)
    return table[0], own
