import asyncio
import inspect
import pickle
import signal
import subprocess
import sys
import threading

import pytest

import vosmeter
from tests.support.servers import Server, eventually, free_address
from tests.support.streams import random_frames, scored, square
from vosmeter import _stream
from vosmeter._runs import awaitable
from vosmeter._transport import spool

FRAMES = random_frames(seed=7, count=30)


@pytest.fixture(scope="module")
def expected():
    with vosmeter.embedded() as client:
        return scored(client, FRAMES)


def test_an_exception_inside_with_abandons_the_sequence(client):
    with pytest.raises(KeyError), client.sequence("clip") as sequence:
        for number in range(3):
            sequence.add(number, square(), truth=square())
        raise KeyError
    with pytest.raises(vosmeter.AbandonedError):
        _ = sequence.result


def test_there_is_no_result_before_the_finish_and_no_frame_after_it(client):
    with client.sequence("clip", protocol="all-frames") as sequence:
        sequence.add(0, square(), truth=square())
        with pytest.raises(vosmeter.IncompleteError, match="finish"):
            _ = sequence.result
    with pytest.raises(vosmeter.InvalidInputError, match="after the finish"):
        sequence.add(1, square(), truth=square())


def test_an_exception_in_on_scores_reaches_the_caller(client):
    with pytest.raises(ZeroDivisionError):
        scored(client, FRAMES, on_scores=lambda _: 1 / 0)


def test_results_and_errors_survive_pickling(client, expected):
    assert pickle.loads(pickle.dumps(expected)) == expected
    with pytest.raises(vosmeter.IncompleteError) as caught:
        scored(client, FRAMES, frames=31)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.problems) == (vosmeter.IncompleteError, caught.value.problems)


def test_the_window_bounds_the_unanswered_frames(client):
    released, added = threading.Event(), []
    sequence = client.sequence("clip", on_scores=lambda _: released.wait())

    def feed():
        for number in range(2 * _stream.WINDOW_FRAMES):
            added.append(sequence.add(number, square(), truth=square()))

    feeder = threading.Thread(target=feed)
    feeder.start()
    eventually(lambda: len(added) >= _stream.WINDOW_FRAMES)
    feeder.join(0.2)
    assert len(added) == _stream.WINDOW_FRAMES
    released.set()
    feeder.join()
    assert sequence.finish().j.mean == 1


@pytest.mark.parametrize("is_remote", [False, True])
def test_asyncio_scores_many_sequences_at_once(server, expected, is_remote):
    async def score(client):
        async with client.sequence("clip") as sequence:
            pending = [await sequence.add(number, *masks) for number, masks in enumerate(FRAMES)]
            assert (await pending[5]).objects[1].j == expected.objects[0].j.values[4]
        return sequence.result

    async def main():
        async with vosmeter.aio.connect(server.address) if is_remote else vosmeter.aio.embedded() as client:
            return await asyncio.gather(*(score(client) for _ in range(10)))

    assert asyncio.run(main()) == [expected] * 10


def test_a_server_that_is_not_there_is_an_error_that_names_it():
    address = free_address()
    client = vosmeter.connect(address, connect_timeout=0.3)
    with client, pytest.raises(vosmeter.UnavailableError, match=address):
        scored(client, FRAMES)


def test_a_broken_stream_is_replayed_from_disk_and_each_score_comes_once(expected, monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1_000)
    answers = []
    with Server() as first, Server() as second, vosmeter.connect([first.address, second.address]) as client:
        with client.sequence("clip", on_scores=answers.append) as sequence:
            for number, masks in enumerate(FRAMES):
                pending = sequence.add(number, *masks)
                if number == 15:
                    pending.result()
                    survivor, victim = sorted(
                        (first, second), key=lambda each: each.metric("vosmeter_frames_total")
                    )
                    victim.process.kill()
        assert sequence.result == expected
        assert [each.frame for each in answers] == list(range(len(FRAMES)))

        survivor.process.send_signal(signal.SIGSTOP)
        with (
            vosmeter.connect(survivor.address, timeout=1) as impatient,
            pytest.raises(vosmeter.DeadlineError),
        ):
            scored(impatient, FRAMES)


def test_a_full_server_is_tried_again_until_it_has_room(expected):
    with Server("--max-streams", 1) as server, vosmeter.connect(server.address) as client:
        blocker = client.sequence("blocker")
        blocker.add(0, square()).result()
        with client.sequence("clip") as sequence:
            for number, masks in enumerate(FRAMES):
                sequence.add(number, *masks)
            eventually(lambda: server.metric("vosmeter_refusals_total", reason="overloaded"))
            blocker.abandon()
        assert sequence.result == expected


def test_embedded_scoring_imports_nothing_heavy(expected):
    program = """
import sys, numpy, vosmeter
with vosmeter.embedded() as client, client.sequence("clip") as sequence:
    for number in range(3):
        sequence.add(number, numpy.eye(9, dtype=int), truth=numpy.eye(9, dtype=int))
print(*{"grpc", "numba", "scipy", "PIL", "sqlalchemy", "torch"} & set(sys.modules), sequence.result.j.mean)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1.0\n"


@pytest.mark.parametrize("name", ["connect", "embedded", "Client", "Run"])
def test_the_asyncio_api_takes_the_same_arguments_and_defaults(name):
    def parameters(module):
        found = getattr(module, name)
        members = inspect.getmembers(found, callable) if inspect.isclass(found) else [(name, found)]
        return {
            each: [(own.name, own.kind, own.default) for own in inspect.signature(member).parameters.values()]
            for each, member in members
            if each[0] != "_"
        }

    assert parameters(awaitable if name == "Run" else vosmeter.aio) == parameters(vosmeter) != {}


def test_cuts_without_flicker_are_refused_and_not_ignored(client):
    with pytest.raises(vosmeter.InvalidInputError, match="flicker=True"):
        client.sequence("clip", cuts=[40])
