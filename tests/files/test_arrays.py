"""`evaluate` on masks in memory."""

import numpy as np
import pytest

from tests.files.boxes import CLEAN, PREDICTION, TRUTH
from tests.files.outcomes import j_of, problems, scores
from tests.files.writing import palette_png, save
from vosmeter import Reason, Result, evaluate


def test_arrays_lists_dicts_and_files_give_one_result(truth, prediction, client):
    from_files = evaluate(truth, prediction, client=client)
    assert j_of(from_files) == CLEAN
    for pair in [
        (TRUTH, PREDICTION.astype(np.int64)),
        (list(TRUTH), [None, *PREDICTION[1:-1], None]),
        ({"bear": TRUTH}, {"bear": list(map(palette_png, PREDICTION)), "extra": TRUTH}),
        (truth, PREDICTION),
        (TRUTH, prediction),
    ]:
        result = evaluate(*pair, client=client)
        assert scores(result) == scores(from_files)
        assert result.sequences[0].truth_digest == from_files.sequences[0].truth_digest


def test_a_result_loads_back_from_its_json(truth, prediction):
    result = evaluate(truth, prediction, tolerance=2, sequences=["bear"])
    assert Result.from_json(result.to_json()) == result
    assert result.flatten("val/")["val/J/mean"] == pytest.approx(np.mean(CLEAN))


def test_the_tolerance_is_the_users():
    exact, wide = (evaluate(TRUTH, PREDICTION, tolerance=pixels) for pixels in (1, 5))
    assert exact.f.mean < wide.f.mean == 1 and wide.sequences[0].tolerance == 5


def test_scores_that_fall_evenly_over_400_frames_decay_by_three_quarters(tmp_path):
    truth = np.ones((402, 4, 400), np.uint8)
    prediction = truth * (np.arange(400) <= 400 - np.arange(402)[:, None, None])
    result = evaluate(save(tmp_path / "t", truth), save(tmp_path / "p", prediction), measures="J")
    assert result.j.decay == pytest.approx(0.75, abs=0.005)


@pytest.mark.parametrize(
    ("prediction", "cause"),
    [
        (PREDICTION[1:], "5 frames and the truth 6"),
        ([*PREDICTION, PREDICTION[0]], "7 frames and the truth 6"),
        (PREDICTION[0], "not the shape (37, 61)"),
        (PREDICTION[:, None], "not the shape (6, 1, 37, 61)"),
        (PREDICTION.astype(np.float32), "not float32"),
        (iter(PREDICTION), "a list of frames"),
        ({0: PREDICTION[0]}, "by their names"),
    ],
)
def test_arrays_that_are_ambiguous_are_refused(prediction, cause):
    first = problems(TRUTH, prediction)[0]
    assert first.reason is Reason.BAD_ARRAY and cause in first.cause


def test_a_threshold_serves_arrays_too():
    truth, soft = (
        (TRUTH > 0).astype(np.uint8),
        np.where(PREDICTION, 100 * PREDICTION + 40, 9).astype(np.uint8),
    )
    assert j_of(evaluate(truth, soft, threshold=0.5)) == j_of(evaluate(truth, PREDICTION > 0))
