"""Each kind of event on small generated clips, and what is no event."""

import numpy as np
import pytest

from tests.flicker.small_clips import FRAMES, HEIGHT, KIND_OF, WIDTH, disc, scene, spoiled
from tests.support.trials import Trial


def listed(events):
    return [(event.kind, event.object, list(event.frames)) for event in events]


def faults(fault, span, *form):
    return {at: spoiled(fault, at, *form) for at in span}


@pytest.fixture(scope="module")
def trial():
    return Trial([scene(at) for at in range(FRAMES)])


@pytest.mark.parametrize(("scale", "speed"), [(1, 0), (1, 1), (1, 1.3), (1, 2.5), (8, 1.3)])
def test_one_fault_is_one_event_of_its_kind(scale, speed):
    trial = Trial([scene(at, scale, speed) for at in range(FRAMES)])
    assert trial.events() == []
    for fault, kind in KIND_OF.items():
        for span in ([1], [9], [7, 8, 9]):
            assert listed(trial.events(faults(fault, span, scale, speed))) == [(kind, 1, span)], fault


def test_the_events_are_the_same_at_4k():
    trial = Trial([scene(at, 40) for at in range(8)])
    assert trial.events() == []
    for fault in ("gone", "hole", "nudge", "star", "traded"):
        assert listed(trial.events(faults(fault, [4], 40))) == [(KIND_OF[fault], 1, [4])]


def test_worst_first_with_box_and_severity(trial):
    dropout, blink = trial.events(faults("island", [4]) | faults("gone", [12, 13]))
    assert listed([dropout, blink]) == [("dropout", 1, [12, 13]), ("blink", 1, [4])]
    assert blink.box == (83, 5, 90, 12)
    assert blink.severity == pytest.approx(100 * disc(8, 86, 3).sum() / (HEIGHT * WIDTH))
    assert dropout.box == (22, 12, 48, 33)
    assert dropout.severity == pytest.approx(200 * disc(22, 30, 11).sum() / (HEIGHT * WIDTH), rel=0.02)


@pytest.mark.parametrize("fault", ["gone", "island", "hole", "leap", "traded"])
def test_two_faults_a_frame_apart_are_two_events(trial, fault):
    assert sorted(listed(trial.events(faults(fault, [8, 10])))) == [
        (KIND_OF[fault], 1, [at]) for at in (8, 10)
    ]


@pytest.mark.parametrize("fault", ["gone", "island"])
def test_flicker_in_every_other_frame_is_not_taken_for_the_clips_level(trial, fault):
    span = range(1, FRAMES - 1, 2)
    assert sorted(listed(trial.events(faults(fault, span)))) == [(KIND_OF[fault], 1, [at]) for at in span]


def test_an_island_that_goes_missing_blinks(trial):
    events = trial.events(faults("island", set(range(FRAMES)) - {9}))
    assert listed(events) == [("blink", 1, [9])]


def test_a_swap_lasts_until_it_is_undone(trial):
    (event,) = trial.events(faults("traded", range(3, 17)))
    assert (event.kind, event.object, event.other_object, event.frames) == ("swap", 1, 2, tuple(range(3, 17)))


def test_a_lasting_swap_is_listed_where_it_begins_and_weighs_to_the_end(trial):
    lasting, brief = trial.events(faults("traded", [2, 3, *range(10, FRAMES)]))
    assert listed([lasting, brief]) == [("swap", 1, [10]), ("swap", 1, [2, 3])]


def test_a_jump_onto_another_object_is_not_also_its_dropout(trial):
    assert listed(trial.events({9: scene(9, first=disc(52, 68, 11))})) == [("jump", 1, [9])]


def test_frames_between_two_floods_are_no_dropout(trial):
    events = trial.events(dict.fromkeys([6, 11], np.ones_like(scene(0))))
    assert sorted(event.frames for event in events if event.object == 1) == [(6,), (11,)]


def test_a_blank_frame_is_a_dropout_of_each_object(trial):
    assert listed(trial.events({9: np.zeros_like(scene(9))})) == [("dropout", 1, [9]), ("dropout", 2, [9])]


@pytest.mark.parametrize("fault", KIND_OF)
def test_no_event_spans_a_cut(trial, fault):
    assert trial.events(faults(fault, [8, 9]), cuts=[8, 10]) == []
    for cut in (8, 9, 10):
        for event in trial.events(faults(fault, [8, 9]), cuts=[cut]):
            assert event.frames[0] > cut or event.frames[-1] < cut
    assert listed(trial.events(faults(fault, [8, 9]), cuts=[3, 15])) == [(KIND_OF[fault], 1, [8, 9])]


def _behind_a_pillar(at):
    mask = disc(30, 12 + 4 * at, 8)
    mask[:, 38:62] = False
    return mask


def _crossing_twins(at):
    labels = np.uint8(2) * disc(32, 86 - 4 * at, 4)
    labels[disc(29, 10 + 4 * at, 4)] = 1
    return labels


def test_twins_that_cross_do_not_swap():
    assert "swap" not in {event.kind for event in Trial([*map(_crossing_twins, range(FRAMES))]).events()}


INNOCENT = {
    "passes behind a pillar": _behind_a_pillar,
    "passes behind a post": lambda at: disc(30, 12 + 4 * at, 10) & (abs(np.arange(WIDTH) - 48) > 2),
    "enters and leaves": lambda at: disc(30, -20 + 7 * at, 9),
    "appears and stays": lambda at: disc(30, 40, 9) & (at > 8),
    "bounces": lambda at: disc(30, 80 - 7 * abs(at - 10), 9),
    "swings": lambda at: disc(30, 48 + 30 * np.sin(at / 2), 9),
    "outruns its own width": lambda at: disc(5 + 2.7 * at, 4 + 4.6 * at, 2),
    "grows": lambda at: disc(32, 48, 4 + 1.3 * at),
    "is never there": lambda at: np.zeros((HEIGHT, WIDTH), bool),
    "fills the frame": lambda at: np.ones((HEIGHT, WIDTH), bool),
}


@pytest.mark.parametrize("motion", INNOCENT)
def test_real_motion_is_no_event(motion):
    assert Trial([INNOCENT[motion](at) for at in range(FRAMES)]).events() == []
