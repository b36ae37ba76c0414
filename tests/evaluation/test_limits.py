import numpy as np
import pytest

import vosmeter
from tests.support.streams import scored, square
from vosmeter import LimitError, Reason
from vosmeter_common import limits
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.evaluation.workers import usable_cpus


def comb(teeth, height):
    labels = np.zeros((height, 8 * teeth), np.uint8)
    labels[:, np.arange(8 * teeth) % 8 < 4] = 1
    labels[:4] = 1
    return labels


def test_past_the_limit_on_samples_t_is_undefined_with_that_reason(client):
    result = scored(client, [(comb(teeth=40, height=800),)] * 2)
    assert result.objects[0].t_undefined[1] == "too-many-samples"


def test_contours_that_wait_for_a_neighbour_are_bounded(monkeypatch):
    monkeypatch.setattr("vosmeter_server.evaluation.evaluator.MAX_WAITING_BYTES", 40 * 2**20)
    evaluator, masks = SequenceEvaluator(SequenceConfig("clip")), label_map(comb(teeth=4, height=400))
    with pytest.raises(LimitError) as caught:
        for number in range(0, 10_000, 2):
            evaluator.add(Frame(number, masks))
    assert caught.value.reason is Reason.TOO_MANY_WAITING


def test_frames_in_order_leave_only_the_last_one_waiting():
    evaluator, masks = SequenceEvaluator(SequenceConfig("clip")), label_map(square())
    waiting = set()
    for number in range(50):
        evaluator.add(Frame(number, masks))
        waiting.add(evaluator._scorer.temporal.waiting_bytes)
    assert len(waiting) == 1


def test_one_frame_too_many_is_refused_before_any_is_sent(client):
    with pytest.raises(LimitError, match=str(limits.MAX_FRAMES)):
        client.sequence("clip", frames=limits.MAX_FRAMES + 1)


def test_one_frame_too_many_is_refused_where_none_were_declared():
    evaluator, masks = SequenceEvaluator(SequenceConfig("clip")), label_map(square())
    problems = [evaluator.admit(Frame(number, masks)).problems for number in range(limits.MAX_FRAMES + 1)]
    assert not problems[-2] and problems[-1][0].reason is Reason.TOO_MANY_FRAMES


def test_objects_times_frames_are_bounded():
    ids = np.arange(1, limits.MAX_OBJECTS + 1)[None]
    frames = [(0 * ids, ids)] + [(0 * ids, 0 * ids)] * (limits.MAX_SCORES // limits.MAX_OBJECTS)
    with vosmeter.embedded() as client, pytest.raises(LimitError, match="objects × frames"):
        scored(client, frames, measures="J")


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
    ],
)
def test_the_workers_follow_the_containers_quota(tmp_path, files, cpus):
    unlimited = usable_cpus(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert usable_cpus(tmp_path) == (cpus or unlimited)


def test_the_list_of_problems_is_bounded(client):
    config = SequenceConfig("clip", list_problems=True)
    with pytest.raises(vosmeter.InvalidInputError) as caught, client.open(config) as sequence:
        for number in range(1_001):
            sequence.add(number, b"junk", square())
    assert len(caught.value.problems) == 1_000
