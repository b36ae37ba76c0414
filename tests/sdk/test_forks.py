import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import vosmeter
from tests.support.servers import Server, eventually
from tests.support.streams import random_frames, scored, square

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
FRAMES = random_frames(seed=8, count=30)


@pytest.fixture(scope="module")
def expected():
    with vosmeter.embedded() as client:
        return scored(client, FRAMES)


@pytest.fixture(scope="module")
def own_server():
    """No other test's streams show in its metrics."""
    with Server() as running:
        yield running


def fork(job=lambda: None):
    child = multiprocessing.get_context("fork").Process(target=job, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_both_sides_of_a_fork_go_on_scoring(client, expected):
    def in_child():
        with pytest.raises(vosmeter.InvalidInputError, match="fork"):
            sequence.add(0, square())
        assert scored(client, FRAMES) == expected

    answers = []
    with client.sequence("clip", on_scores=answers.append) as sequence:
        fork(in_child)
        for number, masks in enumerate(FRAMES):
            sequence.add(number, *masks)
            if number % 10 == 5:
                fork(in_child)
    assert sequence.result == expected
    assert [each.frame for each in answers] == list(range(len(FRAMES)))


def test_forks_in_a_row_hang_up_once_and_cost_one_replay(own_server, expected):
    frames_before = own_server.metric("vosmeter_frames_total")
    with vosmeter.connect(own_server.address) as client, client.sequence("clip") as sequence:
        for number, masks in enumerate(FRAMES):
            pending = sequence.add(number, *masks)
            if number == 9:
                pending.result()
                for _ in range(4):
                    fork()
                    eventually(lambda: own_server.metric("vosmeter_open_sequences") == 0, seconds=10)
    assert sequence.result == expected
    assert own_server.metric("vosmeter_frames_total") - frames_before == 10 + len(FRAMES)


def test_a_fork_lets_a_finishing_sequence_end_without_a_replay(own_server, expected):
    frames_before = own_server.metric("vosmeter_frames_total")
    with vosmeter.connect(own_server.address) as client:
        sequence = client.sequence("clip", on_scores=lambda _: time.sleep(0.01))
        sequence.add(0, *FRAMES[0]).result()
        for number in range(1, len(FRAMES)):
            sequence.add(number, *FRAMES[number])
        sequence.finish_nowait()
        fork()
        assert sequence.finish() == expected
    assert own_server.metric("vosmeter_frames_total") - frames_before == len(FRAMES)


def test_other_threads_streams_and_calls_outlast_ceaseless_forks(server, expected):
    def work():
        return [(scored(client, FRAMES), client.datasets()) for _ in range(5)]

    with vosmeter.connect(server.address) as client, ThreadPoolExecutor() as threads:
        jobs = [threads.submit(work) for _ in range(3)]
        while not all(each.done() for each in jobs):
            fork()
    assert [each.result() for each in jobs] == [[(expected, [])] * 5] * 3


def test_a_callback_can_fork(server, expected):
    with vosmeter.connect(server.address) as client:
        assert scored(client, FRAMES, on_scores=lambda scores: scores.frame % 10 or fork()) == expected


def test_a_frozen_server_does_not_hold_a_fork_up(own_server, expected):
    with vosmeter.connect(own_server.address) as client, client.sequence("clip") as sequence:
        sequence.add(0, *FRAMES[0]).result()
        own_server.process.send_signal(signal.SIGSTOP)
        try:
            pending = [sequence.add(number, *FRAMES[number]) for number in range(1, len(FRAMES))]
            fork()
            assert not pending[0].done()
        finally:
            own_server.process.send_signal(signal.SIGCONT)
    assert sequence.result == expected


def test_a_sequence_abandoned_after_a_fork_leaves_no_thread(server):
    threads_before = set(threading.enumerate())
    with vosmeter.connect(server.address) as client:
        client.sequence("clip").add(0, square()).result()
        fork()
    eventually(lambda: set(threading.enumerate()) <= threads_before)
