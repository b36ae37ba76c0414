"""`vosmeter.score` against `evaluate` and against the plain reference."""

import numpy as np
import pytest

import vosmeter
from tests.sdk.test_model_output import tensor_maker
from vosmeter import _score
from vosmeter.clips import Clip
from vosmeter_common.masks.flat import flat_runs


def random_clip(seed, frames=4):
    """Truth and prediction, with objects that are absent, enter late, touch every border or have no truth."""
    random = np.random.default_rng(seed)
    height, width = random.integers(1, 7, 2)
    cells = random.choice([0, 0, 0, 1, 2, 7], (2, frames, height, width))
    cells[1] = np.where(random.random(cells[0].shape) < 0.8, cells[0], cells[1] + seed % 2)
    cells[0, random.integers(frames)] = cells[1, random.integers(frames)] = 0
    cells[0, -1, -1, -1] = 2
    truth, prediction = cells.repeat(random.integers(1, 20), 2).repeat(random.integers(1, 30), 3)
    return truth, np.roll(prediction, seed % 3, axis=2)


def evaluated(truth, prediction, **options):
    result = vosmeter.evaluate(truth, prediction, "all-frames", **options)
    return [np.nan if each.mean is None else each.mean for each in (result.j, result.f, result.t)]


def table(scores):
    return np.stack([scores.j, scores.f, scores.t], axis=1)


@pytest.mark.parametrize("tolerance", [None, 0.05, 3])
def test_clips_of_any_size_score_as_in_evaluate_to_the_bit_and_in_the_order_given(tolerance):
    clips = [random_clip(seed, frames=1 + seed % 5) for seed in range(40)]
    scores = vosmeter.score(*zip(*clips, strict=True), measures="J,F,T", tolerance=tolerance)
    np.testing.assert_array_equal(table(scores), [evaluated(*clip, tolerance=tolerance) for clip in clips])
    np.testing.assert_array_equal(scores.j_and_f, (scores.j + scores.f) / 2)


def test_a_clip_that_is_scored_in_pieces_scores_the_same(monkeypatch):
    prediction, truth = np.stack(list(Clip("", frames=7, height=60, width=80)), axis=1)
    monkeypatch.setattr(_score, "MAX_RUNS", 3 * 60 * 80)
    assert table(vosmeter.score([truth], [prediction], measures="J,F,T")).tolist() == [
        evaluated(truth, prediction)
    ]


def test_a_dict_keeps_the_truths_order_and_j_and_f_are_the_default():
    clips = {str(seed): random_clip(seed) for seed in range(12)}
    truths, predictions = ({name: clip[side] for name, clip in clips.items()} for side in (0, 1))
    scores = vosmeter.score(truths, dict(reversed(predictions.items())))
    np.testing.assert_array_equal(
        table(scores), [evaluated(*clip, measures="J,F") for clip in clips.values()]
    )


@pytest.mark.parametrize("place", ["torch", "device"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64"])
def test_a_batch_of_tensors_scores_as_arrays_do(place, dtype, monkeypatch):
    clips = [list(Clip("", seed, frames=3, height=40, width=70)) for seed in range(3)]
    prediction, truth = np.moveaxis(np.array(clips, dtype), 2, 0)
    expected = table(vosmeter.score(truth, prediction))
    as_tensor = tensor_maker(place, monkeypatch)
    found = vosmeter.score(as_tensor(truth, dtype), list(as_tensor(prediction, dtype)))
    np.testing.assert_array_equal(table(found), expected)
    assert found.j.shape == (3,) and (found.j > 0.5).all()


def test_empty_truth_is_one_absent_object():
    truth, prediction = np.zeros((2, 3, 4, 8, 8), np.uint8)
    prediction[1, 0, 2, 2], prediction[1, 0, 5, 5], prediction[2, :, 3] = 1, 2, 9
    scores = vosmeter.score(truth, prediction)
    assert scores.j.tolist() == scores.f.tolist() == [1, 0.75, 0]


@pytest.mark.parametrize(("true", "predicted"), [(255, 255), (255, 1), (1, 255), (True, 1)])
def test_binary_masks_are_one_object_however_they_are_stored(true, predicted):
    truth, prediction = (each > 0 for each in random_clip(3))
    expected = evaluated(truth, prediction, measures="J,F")
    np.testing.assert_array_equal(table(vosmeter.score([truth * true], [prediction * predicted])), [expected])


@pytest.mark.parametrize(("value", "void"), [(-100, -100), (10000, 10000), (255, 255), (255, None)])
def test_void_pixels_count_in_neither_mask(value, void):
    truth, prediction = random_clip(4)
    is_void = np.zeros(truth.shape, bool)
    is_void[1:, :, ::3] = True
    expected = evaluated(truth * ~is_void, prediction * ~is_void, measures="J,F")
    scores = vosmeter.score([np.where(is_void, value, truth)], [prediction], void=void)
    np.testing.assert_array_equal(table(scores), [expected])


@pytest.mark.parametrize("void", [-100, 255])
def test_truth_that_has_only_void_is_empty(void):
    truth, prediction = np.zeros((2, 1, 2, 8, 8), np.int64)
    truth[..., :4], prediction[0, 0, :, :3], prediction[0, 1, :, :6] = void, 1, 1
    assert vosmeter.score(truth, prediction, void=void).j.tolist() == [0.5]


ONES = np.ones((2, 3, 4, 5), np.int64)


@pytest.mark.parametrize(
    ("truth", "prediction", "text"),
    [
        (ONES[0], ONES[0], r"clip\[None\]"),
        (list(ONES[0]), list(ONES[0]), r"\(T, H, W\)"),
        (ONES, ONES[:1], "2 clips and the prediction 1"),
        (ONES, ONES[:, :2], r"'0'.*\(2, 4, 5\)"),
        (ONES[:, :0], ONES[:, :0], r"\(0, 4, 5\)"),
        (ONES, ONES * 0.9, "not float64"),
        (ONES * -100, ONES, "void"),
        (ONES, ONES * -(2**63), "labels go from 0"),
        (ONES * [1, 1, 2, 2, 0], ONES * 255, "pass `truth > 0`"),
        (ONES * [1, 1, 2, 2, 0], ONES > 0, "the other has the id 2"),
        (ONES > 0, ONES * 3, "the other has the id 3"),
        ({"a": ONES[0]}, {"b": ONES[0]}, "only one has a, b"),
        (ONES * 255, ONES * [0, 40, 200, 255, 255], "soft mask"),
        (ONES, np.arange(120).reshape(ONES.shape) + 136, "soft mask"),
        (ONES * 2**32, ONES, "4294967296"),
    ],
)
def test_what_is_ambiguous_is_refused(truth, prediction, text):
    with pytest.raises(vosmeter.InvalidInputError, match=text):
        vosmeter.score(truth, prediction)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "i4", "u8", ">i8"])
def test_the_runs_of_any_type_are_where_numpy_sees_a_change(dtype):
    random = np.random.default_rng(0)
    for count in [*range(1, 60), 30_000]:
        values = random.integers(0, 3, count) << 8 * random.integers(np.dtype(dtype).itemsize, size=count)
        pixels = values.astype(dtype).repeat(random.choice([1, 1, 2, 70], count))
        starts = np.flatnonzero([True, *(pixels[1:] != pixels[:-1])])
        labels, lengths = flat_runs(pixels, room=max(0, len(starts) + random.integers(-2, 2)))
        assert (labels.tolist(), lengths.tolist()) == (
            pixels[starts].tolist(),
            np.diff([*starts, len(pixels)]).tolist(),
        )
