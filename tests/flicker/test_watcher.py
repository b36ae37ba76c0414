"""What the watcher keeps, and that the order of arrival changes nothing."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.flicker.small_clips import FRAMES, scene, spoiled
from tests.support.masks import random_labels, shapes_of
from vosmeter_server.flicker import FlickerWatcher

FAULTS = {3: "gone", 7: "island", 11: "leap", 12: "leap", 16: "traded"}
SHAPES = [shapes_of(spoiled(FAULTS[at], at) if at in FAULTS else scene(at)) for at in range(FRAMES)]


def events_of(shapes, order, cuts=(), start=0):
    watcher = FlickerWatcher([start + each for each in cuts])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: watcher.see(start + int(at), shapes[at]), order))
    return watcher.events({start + int(at): 1000 + 5 * int(at) for at in order}, {})


def test_events_carry_frame_numbers_wherever_positions_start():
    events = events_of(SHAPES, range(FRAMES), start=2**53 - FRAMES)
    found = {event.kind: event.frames for event in events}
    assert found == {"dropout": (1015,), "blink": (1035,), "jump": (1055, 1060), "swap": (1080,)}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_order_and_threads_change_nothing(seed):
    rng = np.random.default_rng(seed)
    noise = [shapes_of(random_labels(rng, 30, 40, (1, 7, 300)[: rng.integers(1, 4)])) for _ in range(3)]
    shapes = SHAPES if seed < 4 else [noise[each] for each in rng.choice(3, 40, p=[0.8, 0.1, 0.1])]
    cuts = rng.integers(0, len(shapes), seed % 3).tolist()
    events = events_of(shapes, range(len(shapes)), cuts)
    assert events
    assert events_of(shapes, rng.permutation(len(shapes)), cuts) == events


def test_a_frame_that_never_came_is_no_dropout():
    assert events_of([shapes_of(scene(at)) for at in range(FRAMES)], [*range(9), *range(10, FRAMES)]) == []


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_frames_give_no_event(count):
    assert events_of(SHAPES, range(count)) == []


def test_runs_wait_only_for_neighbours():
    watcher, waiting = FlickerWatcher([]), []
    for position in (0, 2, 4, 1, 3, 5, 6):
        watcher.see(position, SHAPES[0])
        waiting.append(watcher.waiting_bytes)
    assert waiting[0] >= SHAPES[0].nbytes
    assert [each / waiting[0] for each in waiting] == [1, 2, 3, 3, 2, 2, 2]


def test_a_frame_costs_a_few_numbers():
    watcher = FlickerWatcher([])
    watcher.see(-1, SHAPES[0])
    tracemalloc.start()
    for position in range(2000):
        watcher.see(position, SHAPES[position % 3])
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept / 2000 < 300
