"""Frames that wait are measured together. How they fall into batches must change nothing."""

import contextlib

import numpy as np
import pytest

import vosmeter
from tests.support.masks import random_labels, shapes_of
from tests.support.png_writer import RGB, png_of
from tests.support.streams import square
from vosmeter._launch import local_server
from vosmeter_common import turns
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.colours import palette_colour
from vosmeter_common.masks.encodings import LabelMap, ObjectMasks, Png
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.evaluation.frame_scorer import Costs


def encoded(rng, labels):
    by_object = ObjectMasks({each: Png(png_of(labels == each, 1)) for each in (1, 2, 3)})
    return [label_map(labels), LabelMap(Png(png_of(labels))), by_object][rng.integers(3)]


def shuffled_with_repeats(rng, count=70):
    first = np.arange(4, dtype=np.uint8).repeat(10)[None].repeat(30, axis=0)
    pairs = [[first, first]] + [
        [random_labels(rng, 30, 40, (1, 2, 3)) for _ in "pt"] for _ in range(count - 1)
    ]
    numbers = rng.permutation([*range(count), *rng.integers(count, size=10)]).tolist()
    return [Frame(number, *(encoded(rng, each) for each in pairs[number])) for number in numbers]


@pytest.mark.parametrize("measures", [("J", "F"), ("J", "F", "T")])
def test_scores_and_results_are_those_of_one_frame_at_a_time(client, measures):
    rng, config = np.random.default_rng(0), SequenceConfig("clip", measures=measures, frames=tuple(range(70)))
    for _ in range(3):
        frames, evaluator, answers = shuffled_with_repeats(rng), SequenceEvaluator(config), []
        with client.open(config, answers.append) as sequence:
            sequence.add_frames(frames)
        assert answers == [evaluator.add(frame) for frame in frames]
        assert sequence.result == evaluator.finish()


def test_the_frames_before_a_bad_one_are_answered_and_none_after_it(client):
    frames, answers = shuffled_with_repeats(np.random.default_rng(1)), []
    frames[20].prediction = LabelMap(Png(b"no image"))
    with (
        pytest.raises(vosmeter.InvalidInputError, match=f"frame {frames[20].number},"),
        client.sequence("clip", on_scores=answers.append) as sequence,
    ):
        sequence.add_frames(frames)
    assert [each.frame for each in answers] == [each.number for each in frames[:20]]


@pytest.mark.parametrize("on_server", [False, True])
@pytest.mark.parametrize(("seconds_a_frame", "most"), [(1e-6, 8), (0.004, 3), (1, 1)])
def test_a_batch_is_bounded_by_the_pixels_that_its_masks_claim_and_by_a_turn(
    monkeypatch, seconds_a_frame, most, on_server
):
    sizes, measure = [], SequenceEvaluator.measure

    def at_a_set_pace(evaluator, jobs):
        sizes.append(len(jobs))
        measure(evaluator, jobs)
        return Costs(t_seconds=seconds_a_frame * len(jobs))

    monkeypatch.setattr(SequenceEvaluator, "measure", at_a_set_pace)
    side = 1000 if on_server else 2000  # a server's batches have a quarter of the pixels
    masks = LabelMap(Png(png_of(np.ones((side, side), np.uint8), 1)))
    with contextlib.ExitStack() as stack:
        opened = (
            vosmeter.connect(stack.enter_context(local_server()))
            if on_server
            else vosmeter.embedded(workers=1)
        )
        with stack.enter_context(opened).sequence("clip", measures="J") as sequence:
            sequence.add_frames([Frame(number, masks, masks) for number in range(40)])
    assert max(sizes) == most


def in_colour(*ids):
    labels = np.zeros((30, 40), np.uint8)
    for place, each in enumerate(ids):
        labels[3 : 12 + 5 * len(ids), 2 + 10 * place : 10 + 10 * place] = each
    return LabelMap(Png(png_of(np.array([palette_colour(each) for each in range(64)])[labels], 8, RGB)))


@pytest.mark.parametrize("protocol", ["davis2016", "sav"])
def test_greys_that_a_later_frame_shows_to_be_colours_are_read_as_one_frame_at_a_time(protocol):
    truth, answers = label_map(square(shape=(30, 40))), []
    ids = [(7,), (7,), (7, 56), (7,), (7,), (7, 1), (1,), (7,)]
    frames = [Frame(number, in_colour(*each), truth) for number, each in enumerate(ids)]
    config = SequenceConfig("clip", protocol, frames=tuple(range(len(ids))))
    with vosmeter.embedded(workers=1) as client, client.open(config, answers.append) as sequence:
        sequence.add_frames(frames)
    evaluator = SequenceEvaluator(config)
    assert answers == [evaluator.add(frame) for frame in frames]
    assert {late.frame for late in answers[5].late_t} == {1, 2, 3, 4}
    assert sequence.result == evaluator.finish()


def test_a_limit_is_passed_on_the_same_frame_however_long_its_neighbours_take_to_decode():
    dot = label_map(square()).mask
    ids = [range(1, 2), range(1, 1020), range(2000, 2010)]
    frames = [
        Frame(number, ObjectMasks(dict.fromkeys(each, dot)), LabelMap(dot)) for number, each in enumerate(ids)
    ]
    evaluator = SequenceEvaluator(SequenceConfig("clip", measures=("J",)))
    evaluator.add(frames[0])
    evaluator.measure(jobs := [evaluator.admit(frame) for frame in frames[1:]])
    assert [bool(job.problems) for job in jobs] == [False, True]


def test_work_can_be_paused_before_each_object_whose_void_is_cleared():
    shapes, checkpoints = shapes_of(np.uint8([[1, 2, 3, 255]])), []
    with turns.checked_by(lambda: checkpoints.append(None)):
        shapes.without(shapes.runs_of(255))
    assert len(checkpoints) >= len(shapes.ids)
