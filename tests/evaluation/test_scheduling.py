"""Costly frames share the workers, and stop when their stream ends. Nothing here is timed."""

import queue
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support.servers import eventually
from tests.support.streams import random_frames, square
from vosmeter_common import turns
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.decoding import decode
from vosmeter_common.native import alone
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import Pipeline, SequenceEvaluator, scheduling, temporal_pairs
from vosmeter_server.evaluation.scheduling import SharedWorkers
from vosmeter_server.evaluation.workers import Share
from vosmeter_server.measures.frame import FrameOptions, score_frame

SQUARE = label_map(square())


class Endless(SequenceEvaluator):
    """Calls kernels for ever on its first frame."""

    def __init__(self):
        super().__init__(SequenceConfig("endless"))
        self.calls, self.is_working = 0, False

    def measure(self, jobs):
        self.is_working = True
        try:
            while True:
                decode(SQUARE)
                self.calls += 1
        finally:
            self.is_working = False


def started(evaluator, workers, team=None, mask=SQUARE):
    """A pipeline that has been given three frames and the finish, and the queue that gets its ending."""
    endings = queue.SimpleQueue()
    pipeline = Pipeline(evaluator, workers, SimpleNamespace(on_answers=id, on_end=endings.put), team)
    pipeline.put([Frame(number, mask, mask) for number in range(3)])
    pipeline.finish()
    return pipeline, endings


def plain_score(workers, team=None):
    return started(SequenceEvaluator(SequenceConfig("plain")), workers, team)[1].get(timeout=60).j.mean


@pytest.mark.parametrize(
    ("streams", "side", "teams", "begun"),
    [(5, 10, (None, None), 5), (40, 3000, (None, None), 6), (40, 10, ("red", "blue"), 4)],
)
def test_a_plain_stream_is_scored_beside_endless_ones_which_stop_when_cancelled(streams, side, teams, begun):
    endless, mask = [Endless() for _ in range(streams)], label_map(np.zeros((side, side), np.uint8))
    with SharedWorkers(2) as workers:
        pipelines = [started(each, workers, teams[0], mask)[0] for each in endless]
        try:
            eventually(lambda: sum(each.is_working for each in endless) == begun)
            assert plain_score(workers, teams[1]) == 1
            before = {each: each.calls for each in endless if each.is_working}
            assert len(before) == begun  # each holds a frame's memory
            eventually(lambda: all(each.calls > calls + 1 for each, calls in before.items()))
        finally:
            for each in pipelines:
                each.cancel()
        eventually(lambda: not any(each.is_working for each in endless))


def test_a_worker_that_is_stuck_in_one_kernel_is_replaced():
    is_over = threading.Event()
    with SharedWorkers(1) as workers:
        workers.schedule(is_over.wait, scheduling.Share())
        try:
            assert plain_score(workers) == 1
        finally:
            is_over.set()


def test_teams_take_turns_however_many_streams_each_has(monkeypatch):
    monkeypatch.setattr(scheduling, "_TURN_SECONDS", 60)
    order, may_begin = [], threading.Event()
    with SharedWorkers(1) as workers:
        workers.schedule(may_begin.wait, scheduling.Share())
        for team in "aaaabb":
            workers.schedule(lambda team=team: order.append(team), scheduling.Share(team))
        may_begin.set()
        eventually(lambda: len(order) == 6)
    assert "".join(order) == "ababaa"


def test_a_frame_of_many_wide_objects_can_be_paused_and_scores_as_each_object_alone():
    rng, ids = np.random.default_rng(0), range(1, 25)
    labels = np.zeros((2, 2000, 2000), np.uint8)
    labels[:, ::97, ::89] = rng.integers(25, size=labels[:, ::97, ::89].shape)
    prediction, truth = (decode(label_map(each)).shapes for each in labels)
    options, checkpoints = FrameOptions(0.05), []
    with turns.checked_by(lambda: checkpoints.append(None)):
        scores, _ = alone(score_frame(prediction, truth, options))
    assert len(checkpoints) > 3
    apart = [alone(score_frame(prediction.only([each]), truth.only([each]), options))[0] for each in ids]
    assert np.array_equal(scores[:, :-1], np.concatenate(apart)[:, :-1])  # the last column names a rival


@pytest.mark.parametrize("first", [0, 7])
@pytest.mark.parametrize("room", [0, 30_000])
def test_frames_that_wait_as_runs_give_the_same_t(monkeypatch, first, room):
    frames = [Frame(first + at, *map(label_map, each)) for at, each in enumerate(random_frames(3))]

    def evens_first():
        evaluator = SequenceEvaluator(SequenceConfig("clip"))
        for frame in frames[::2]:
            evaluator.add(frame)
        held = evaluator.nbytes
        for frame in frames[1::2]:
            evaluator.add(frame)
        return held, evaluator.finish()

    as_contours = evens_first()
    monkeypatch.setattr(temporal_pairs, "_CONTOUR_BYTES", room)
    as_runs = evens_first()
    assert as_runs[1] == as_contours[1]
    assert as_runs[0] < as_contours[0] / 2


def test_tasks_that_come_one_at_a_time_stay_on_one_thread():
    threads, together = queue.SimpleQueue(), threading.Barrier(4)
    with SharedWorkers(3) as workers:
        for _ in range(3):
            workers.schedule(together.wait, Share())
        together.wait()
        for _ in range(8):
            eventually(lambda: not workers._begun_count)
            workers.schedule(lambda: threads.put(threading.get_ident()), Share())
        assert len({threads.get(timeout=60) for _ in range(8)}) == 1
