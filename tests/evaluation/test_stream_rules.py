"""The rules of a stream, embedded and through a server alike."""

from dataclasses import replace

import numpy as np
import pytest

import vosmeter
from tests.support import reference
from tests.support.streams import random_frames, scored, square
from vosmeter import Reason
from vosmeter_common.protocols import PROTOCOLS
from vosmeter_server.evaluation import temporal_pairs


def refused(client, frames, /, **options):
    with pytest.raises(vosmeter.VosmeterError) as caught:
        scored(client, frames, **options)
    return caught.value


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_any_order_with_repeats_gives_the_same_result(client, protocol):
    frames, rng = random_frames(seed=1), np.random.default_rng(0)
    with vosmeter.embedded(workers=1) as alone:
        expected = scored(alone, frames, protocol=protocol)
    for declared in (None, len(frames)):
        order = rng.permutation([*range(len(frames)), 0, 5, 5])
        assert scored(client, frames, order, protocol=protocol, frames=declared) == expected


@pytest.mark.parametrize("numbers", [range(1001, 1013), range(0, 48, 4)], ids=["offset", "sparse"])
def test_frames_keep_their_numbers_and_the_first_truth_stands_in_for_t(client, numbers):
    frames = random_frames(seed=2)
    expected = scored(client, [(frames[0][1], frames[0][1]), *frames[1:]])
    declared = numbers if numbers.step > 1 else None
    result = scored(client, dict(zip(numbers, frames, strict=True)), numbers[::-1], frames=declared)
    assert result.objects == tuple(replace_frames(each, numbers) for each in expected.objects)


def replace_frames(result, numbers):
    undefined = {numbers[position]: why for position, why in result.t_undefined.items()}
    return replace(result, frames=tuple(numbers[1:-1]), t_undefined=undefined)


def test_each_frame_is_answered_at_once_with_running_means(client):
    frames, so_far = random_frames(seed=3, ids=(1,)), []
    with client.sequence("clip") as sequence:
        for number, (prediction, truth) in enumerate(frames):
            scores = sequence.add(number, prediction, truth=truth).result().objects[1]
            so_far.append(scores)
            assert scores.j == reference.region(prediction > 0, truth > 0)
            assert scores.f == reference.contour(prediction > 0, truth > 0, 1)
            assert scores.mean_j == pytest.approx(np.mean([each.j for each in so_far]))
    assert tuple(each.t for each in so_far[1:-1]) == sequence.result.objects[0].t.values


def test_a_pair_is_answered_once_with_its_second_frame(client):
    frames, answers = random_frames(seed=4, count=60, ids=(1,)), []
    order = np.random.default_rng(4).permutation(60).tolist()
    result = scored(client, frames, order, protocol="all-frames", on_scores=answers.append)
    assert [each.frame for each in answers] == order
    found = [(each.frame, late.frame, late.t) for each in answers for late in each.late_t]
    found += [
        (each.frame, each.frame, one.t)
        for each in answers
        for one in each.objects.values()
        if one.t is not None
    ]
    values = result.objects[0].t.values
    assert sorted((later, t) for _, later, t in found if t is not None) == [
        (later, t) for later, t in enumerate(values) if t is not None
    ]
    assert all(answered == max(later - 1, later, key=order.index) for answered, later, _ in found)


def test_each_contour_is_described_once(monkeypatch):
    described, describe = [], temporal_pairs.describe
    monkeypatch.setattr(temporal_pairs, "describe", lambda runs: described.append(runs) or describe(runs))
    with vosmeter.embedded() as client:
        scored(client, [(square(at=n), square()) for n in range(9)], [4, 0, 8, 1, 2, 4, 7, 3, 5, 6])
    assert len(described) == 9


def test_without_truth_there_is_t_alone_and_undefined_is_none_with_a_reason(client):
    result = scored(client, [(square(255),), (square(255, size=20),), (square(0),), (square(255),)])
    (only,) = result.objects
    assert (only.id, list(only.measures), result.truth_digest) == (1, ["T"], None)
    assert only.t.values == (None, only.t.mean, None, None)
    assert only.t_undefined == {0: "first-frame", 2: "no-contour", 3: "no-contour"}


def test_only_scored_frames_need_a_prediction_and_undeclared_frames_are_ignored(client):
    frames = {
        0: (None, square()),
        1: (b"never read", None),
        2: (square(), square()),
        4: (square(9), square()),
    }
    assert scored(client, frames, frames=[0, 2, 4]).j.mean == 1


GOOD = (square(), square())


@pytest.mark.parametrize(
    ("frames", "options", "reason", "text"),
    [
        ({0: GOOD, 1: GOOD, 3: GOOD}, {}, Reason.MISSING_FRAME, "frame 2: missing"),
        ({0: GOOD, 2**50: GOOD}, {}, Reason.MISSING_FRAME, f"(1–{2**50 - 1})"),
        ([GOOD] * 3, {"frames": 6}, Reason.MISSING_FRAME, "(3–5)"),
        ([GOOD, (None, square()), GOOD], {}, Reason.MISSING_FRAME, "frame 1: missing: it got no prediction"),
        ([GOOD, (square(), None), GOOD], {}, Reason.MIXED_TRUTH, "frame 1"),
        ([GOOD] * 5, {"frames": 4}, Reason.MIXED_TRUTH, "frame 4: it has truth, but is not among"),
        (
            [GOOD, (square(shape=(30, 30)), square())],
            {},
            Reason.SIZE_MISMATCH,
            "30×30, but the sequence's is 40×32",
        ),
        (
            [GOOD, (square(4), square()), GOOD],
            {},
            Reason.UNKNOWN_ID,
            "frame 1, prediction: the id 4 (144 pixels)",
        ),
        ([(square(255), square() + square(2, at=18))] * 3, {}, Reason.MERGED_OBJECTS, "davis2016"),
        ([GOOD, (square(), square(2)), GOOD], {}, Reason.LATE_OBJECT, 'or protocol="sav"'),
        ([GOOD] * 2, {}, Reason.NOTHING_TO_SCORE, "first and last"),
        ([(square(), square(0))] * 3, {}, Reason.NOTHING_TO_SCORE, "no object"),
        ([], {}, Reason.NOTHING_TO_SCORE, "no frame"),
        ([(square(),)] * 3, {"measures": "J,F"}, Reason.BAD_OPTION, "no truth"),
        ([(square(21), square())], {"protocol": "davis2017-unsupervised"}, Reason.TOO_MANY_PROPOSALS, "21"),
        ([(square(), square(255)), GOOD, GOOD], {}, Reason.BINARY_CONTRADICTED, "frame 1"),
        ([GOOD, (square(255), square(2)), GOOD], {"protocol": "sav"}, Reason.BINARY_CONTRADICTED, "[1, 2]"),
    ],
)
def test_a_refusal_names_the_sequence_the_frame_and_the_cause(client, frames, options, reason, text):
    error = refused(client, frames, **options)
    assert (error.reason, type(error)) == (reason, reason.error)
    assert "'clip'" in str(error) and text in str(error)


def test_a_repeat_with_other_masks_is_refused_and_earlier_frames_keep_their_scores(client):
    sequence = client.sequence("clip")
    first, repeat = sequence.add(0, *GOOD), sequence.add(0, square(at=5), square())
    with pytest.raises(vosmeter.InvalidInputError, match="sent before, with different masks"):
        repeat.result()
    assert first.result().objects[1].j == 1


@pytest.mark.parametrize("order", [range(5), range(4, -1, -1)], ids=["forward", "reverse"])
def test_frames_before_the_first_truth_are_read_as_that_truth_decides(client, order):
    two_values = square(3) + square(9, at=18)
    truth = [square(0), square(0), square(255), square(255, at=6), square(0)]
    result = scored(client, [(two_values, each) for each in truth], order, protocol="all-frames")
    plain = scored(client, [(two_values > 0, each > 0) for each in truth], protocol="all-frames")
    assert result.objects == plain.objects
    assert (result.truth_digest, result.prediction_digest) == (plain.truth_digest, plain.prediction_digest)


def test_labelled_truth_may_begin_with_void_alone(client):
    frames = [(square(0), square(255)), (square(2), square(2))]
    result = scored(client, frames, protocol="all-frames", labelled=True)
    assert [(each.id, each.j.values) for each in result.objects] == [(2, (1, 1))]


def test_permuted_ids_are_scored_with_a_warning(client):
    truth, swapped = square(1) + square(2, at=18), square(2) + square(1, at=18)
    result = scored(client, [(swapped, truth)] * 4)
    assert result.j.mean == 0
    assert result.warnings == (
        "the ids look permuted: object 1 is predicted as 2, object 2 is predicted as 1",
    )


def test_an_object_that_is_swallowed_by_another_is_no_permutation(client):
    truth = square(1, size=20) + square(2, at=26, size=4)
    assert scored(client, [(2 * (truth > 0), truth)] * 4).warnings == ()


def test_proposals_are_assigned_for_the_greatest_sum_and_live_scores_carry_overlaps(client):
    answers, truth = [], square(1) + square(2, at=18)
    result = scored(
        client, [(square(5, at=19), truth)] * 3, protocol="davis2017-unsupervised", on_scores=answers.append
    )
    assert [(each.id, each.proposal) for each in result.objects] == [(1, None), (2, 5)]
    assert [(each.id, each.proposal, each.j) for each in answers[0].overlaps] == [(2, 5, 121 / 167)]
    assert (result.objects[0].t.mean, result.objects[1].t.mean) == (None, 0)


@pytest.mark.parametrize("tolerance", [0, -1, 1.5, float("nan"), float("inf")])
def test_a_tolerance_is_a_share_or_whole_pixels(client, tolerance):
    with pytest.raises(vosmeter.InvalidInputError, match="tolerance"):
        client.sequence("clip", tolerance=tolerance)


def test_a_cut_is_a_frame_number(client):
    with pytest.raises(vosmeter.InvalidInputError, match="cuts are frame numbers"):
        client.sequence("clip", flicker=True, cuts=[-1])


def test_a_name_need_not_be_utf8(client):
    with client.sequence("caf\udce9") as sequence:
        for number in range(3):
            sequence.add(number, *GOOD)
    assert (sequence.result.name, sequence.result.j.mean) == ("caf\udce9", 1)


def test_a_coco_size_may_be_numpy_and_is_held_to_the_limits(client):
    whole = {"size": np.array([3, 4]), "counts": "0<"}
    assert scored(client, [({1: whole}, np.ones((3, 4), bool))], protocol="all-frames").j.mean == 1
    assert refused(client, [({1: whole | {"size": [2**40, 4]}},)]).reason is Reason.MASK_TOO_LARGE
