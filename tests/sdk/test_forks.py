import contextlib
import gc
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import vosmeter
from tests.support.servers import Server, eventually
from tests.support.streams import random_frames, scored, square
from vosmeter_common import forks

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


@contextlib.contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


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


def test_a_callback_that_waits_for_the_fork_does_not_deadlock(server, expected, monkeypatch):
    monkeypatch.setattr(forks, "_SERVER_SECONDS", 0.1)
    is_called, is_forked, outcomes = threading.Event(), threading.Event(), []

    def on_scores(_):
        is_called.set()
        outcomes.append(is_forked.wait(20))

    with vosmeter.connect(server.address) as client, client.sequence("clip", on_scores=on_scores) as sequence:
        for number, masks in enumerate(FRAMES):
            sequence.add(number, *masks)
            if number == 0:
                assert is_called.wait(20)
            if number == 5:
                fork()
                is_forked.set()
    assert sequence.result == expected
    assert outcomes == [True] * len(FRAMES)


def test_a_fork_does_not_wait_out_the_timeout_for_a_frozen_replica(server, own_server, expected):
    with vosmeter.connect([own_server.address, server.address], timeout=200) as client:
        with frozen(own_server):
            sequences = [client.sequence("clip") for _ in range(24)]  # every other one on each replica
            for sequence in sequences:
                sequence.add(0, *FRAMES[0])
            started = time.monotonic()
            fork()
            assert time.monotonic() - started < 15  # gRPC itself gives up after 20 s
        for number, masks in enumerate(FRAMES):
            for sequence in sequences[:2]:
                sequence.add(number, *masks)
        assert [each.finish() for each in sequences[:2]] == [expected] * 2


def test_a_fork_that_waits_for_a_frozen_server_holds_no_other_client_up(
    server, own_server, expected, monkeypatch
):
    monkeypatch.setattr(forks, "_SERVER_SECONDS", 60)
    with vosmeter.connect(own_server.address) as stuck, ThreadPoolExecutor() as threads:
        stuck.datasets()
        with frozen(own_server), vosmeter.connect(server.address) as client:
            listing = threads.submit(stuck.datasets)
            eventually(lambda: any(wait.__name__ == "wait" for wait in forks._thread_of_wait.copy()))
            forking = threading.Thread(target=fork)
            forking.start()
            for _ in range(10):
                assert scored(client, FRAMES) == expected
            assert forking.is_alive()
        forking.join()
        assert listing.result() == []


def test_an_answer_is_not_trusted_if_its_channel_closed_meanwhile(server):
    class Stub:
        """Streams two messages. As gRPC can, it says OK after one if the channel closes."""

        def __init__(self, _channel):
            pass

        def numbers(self, request, **_):
            yield 1
            if closings:
                closings.pop()()
            else:
                yield 2

    with vosmeter.connect(server.address) as client:
        closings = [client._transport.close]
        assert client._transport.call(Stub, "numbers", None) == [1, 2]


def test_ctrl_c_while_a_fork_waits_is_not_lost():
    program = """
import os, signal, threading, time
from vosmeter_common import forks
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
def keep_forks_waiting():
    with forks.preceded_by(lambda _: signal.raise_signal(signal.SIGINT)):
        is_ready.set()
        time.sleep(60)
is_ready = threading.Event()
threading.Thread(target=keep_forks_waiting, daemon=True).start()
is_ready.wait()
try:
    time.sleep(20 if os.fork() else 0)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "interrupted\n"


def test_a_child_can_score_though_another_thread_was_in_an_import():
    program = """
import os, signal, sys, threading, time, numpy, vosmeter
def pause_in_import(event, arguments):
    if event == "exec" and arguments[0].co_filename.endswith("scipy/optimize/__init__.py"):
        is_importing.set()
        time.sleep(0.3)
def score():
    with client.sequence("clip", protocol="davis2017-unsupervised") as sequence:
        sequence.add(0, numpy.eye(9, dtype=int), truth=numpy.eye(9, dtype=int))
    return sequence.result.j.mean
is_importing, client = threading.Event(), vosmeter.embedded()
sys.addaudithook(pause_in_import)
threading.Thread(target=score).start()
assert is_importing.wait(120)
if not os.fork():
    signal.alarm(60)
    print(score(), flush=True)
    os._exit(0)
os.wait()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1.0\n"


def test_a_client_that_is_dropped_keeps_no_socket(server):
    def descriptors():
        gc.collect()
        return len(list(Path("/dev/fd").iterdir()))

    vosmeter.connect(server.address).datasets()
    before = descriptors()
    for _ in range(20):
        vosmeter.connect(server.address).datasets()
    eventually(lambda: descriptors() <= before, seconds=10)


def test_a_sequence_abandoned_after_a_fork_leaves_no_thread(server):
    threads_before = set(threading.enumerate())
    with vosmeter.connect(server.address) as client:
        client.sequence("clip").add(0, square()).result()
        fork()
    eventually(lambda: set(threading.enumerate()) <= threads_before)
