"""The streams' one budget: who is read, who waits, and who is ended."""

import asyncio
import functools
import gc
import socket
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import vosmeter
from tests.support.links import slow_link
from tests.support.servers import Server, eventually, in_process
from tests.support.streams import call, config, converse, finish, frame, raw, reason_of, scored, square
from vosmeter_common.stream import Frame
from vosmeter_server.service import memory
from vosmeter_server.service.connections import UnreadBytes
from vosmeter_server.service.memory import Holding, MemoryBudget
from vosmeter_server.service.settings import load_settings

MIB = 2**20
on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux tells what a connection has received"
)


def in_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


class Streams:
    """A budget of 400 MiB, and the streams that it has ended."""

    def __init__(self):
        self.budget, self.ended = MemoryBudget(400 * MIB), []

    def open(self, team=None, *, batch=1, queued=0, kept=0, peer=""):
        holding = Holding(team, lambda error: self.end(holding, error), queued * MIB, kept * MIB, peer=peer)
        holding.largest_batch = batch and batch * MIB
        self.budget.open(holding)
        return holding

    def end(self, holding, error):
        assert isinstance(error, vosmeter.OverloadedError)
        self.ended.append(holding)
        self.budget.close(holding)

    async def reading(self, holding):
        """A task that is done once the stream may be read."""
        task = asyncio.create_task(self.budget.reserve(holding))
        await settled()
        return task


@pytest.fixture
def unread(monkeypatch):
    """What the budget is told of each connection, a thousand times a second. All but `stalled` grow."""
    told = Counter()

    async def measure(*_):
        told.update({peer: 1 for peer in told if peer != "stalled"})
        return Counter(told)

    monkeypatch.setattr(memory, "_FIRST_BATCH_SECONDS", 0.04)
    monkeypatch.setattr(memory, "_WATCH_SECONDS", 0.001)
    monkeypatch.setattr(UnreadBytes, "measure", measure)
    return told


async def watched(streams):
    with streams.budget.watching():
        for _ in range(10):
            await asyncio.sleep(0.01)


async def settled():
    for _ in range(5):
        await asyncio.sleep(0)


@in_a_loop
async def test_large_senders_wait_for_room_while_small_ones_go_on():
    streams = Streams()
    large = [streams.open(batch=60) for _ in range(8)]
    reads = [await streams.reading(each) for each in large]
    assert [each.done() for each in reads] == [True] * 6 + [False] * 2  # five fit, and one may pass
    assert (await streams.reading(streams.open())).done()
    for each in large[:3]:
        streams.budget.arrive(each, 60 * MIB)
        streams.budget.answer(each, 60 * MIB, kept=0)
    await settled()
    assert [each.done() for each in reads[6:]] == [True, False]


@in_a_loop
async def test_past_the_budget_the_stream_that_keeps_most_goes_on_and_its_end_frees_the_others():
    streams = Streams()
    held = [streams.open(kept=each) for each in (100, 150, 120)]
    reads = [await streams.reading(each) for each in held]
    assert [each.done() for each in reads] == [False, True, False]
    streams.budget.close(held[1])
    await settled()
    assert all(each.done() for each in reads)
    for each in held[::2]:
        streams.budget.close(each)
    assert (streams.budget.used, streams.ended) == (0, [])


@in_a_loop
async def test_streams_that_never_send_a_batch_hold_no_room(unread):
    streams = Streams()
    with streams.budget.watching():
        await asyncio.gather(*(streams.budget.reserve(streams.open(batch=None)) for _ in range(30)))
    await watched(streams)
    assert (streams.budget.used, streams.ended) == (0, [])


@in_a_loop
async def test_first_batches_on_their_way_keep_others_waiting_however_long_they_take(unread):
    streams = Streams()
    unread.update(dict.fromkeys("abcdefgh", MIB))
    reads = [await streams.reading(streams.open(batch=None, peer=each)) for each in unread]
    await watched(streams)
    assert [each.done() for each in reads] == [True] * 5 + [False] * 3  # four fit, and one may pass


@in_a_loop
async def test_a_late_first_batch_has_its_room_again_once_it_begins(unread):
    streams = Streams()
    await streams.reading(streams.open(batch=None, peer="a"))
    await watched(streams)
    assert streams.budget.used == 0
    unread["a"] = MIB
    await watched(streams)
    assert streams.budget.used == 64 * MIB


@in_a_loop
async def test_a_stream_that_is_seen_before_it_asks_for_room_counts_once(unread):
    streams, unread["a"] = Streams(), MIB
    holding = streams.open(batch=None, peer="a")
    await watched(streams)
    await streams.reading(holding)
    assert streams.budget.used == 64 * MIB


@in_a_loop
async def test_bytes_that_stay_unread_hold_no_room(unread):
    streams, unread["stalled"] = Streams(), 12 * MIB
    await streams.reading(streams.open(batch=None, peer="stalled"))
    await watched(streams)
    assert streams.budget.used == 0


@pytest.mark.parametrize("batch", [None, 60])
@in_a_loop
async def test_a_slow_upload_is_not_ended_as_silent(unread, monkeypatch, batch):
    monkeypatch.setattr(memory, "_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(memory, "_FIRST_BATCH_SECONDS", 0.2)
    streams = Streams()
    unread.update(dict.fromkeys("abcdefgh", MIB))
    with streams.budget.watching():
        reads = [await streams.reading(streams.open(batch=batch, peer=each)) for each in unread]
        await asyncio.sleep(0.5)
    assert (reads[-1].done(), streams.ended) == (False, [])


@in_a_loop
async def test_what_came_for_a_stream_that_was_cut_off_is_forgotten(monkeypatch):
    forgotten, streams = [], Streams()
    monkeypatch.setattr(UnreadBytes, "forget", lambda _, peer: forgotten.append(peer))
    streams.budget.close(streams.open(peer="finished"), is_read_whole=True)
    streams.budget.close(streams.open(peer="cut off"))
    assert forgotten == ["cut off"]


@in_a_loop
async def test_unexpected_batches_without_room_are_refused_on_their_way_and_the_largest_first(unread):
    streams = Streams()
    expected = streams.open(batch=60, peer="expected")
    await streams.reading(expected)
    unexpected = [streams.open(peer=str(each)) for each in range(10)]
    unread.update({each.peer: (35 + size) * MIB for size, each in enumerate(unexpected)})
    await watched(streams)
    assert streams.ended == []
    unread.update({"expected": 60 * MIB, "9": 15 * MIB})
    with streams.budget.watching():
        while not streams.ended:
            await asyncio.sleep(0)
    assert streams.ended == unexpected[-1:]


@on_linux
@pytest.mark.parametrize(
    ("listener", "host", "peer"),
    [
        ("127.0.0.1", "127.0.0.1", "ipv4:127.0.0.1"),
        ("::ffff:127.0.0.1", "127.0.0.1", "ipv4:127.0.0.1"),
        ("::1", "::1", "ipv6:%5B::1%5D"),
    ],
)
@in_a_loop
async def test_unread_bytes_are_what_has_come_less_the_messages_read(listener, host, peer):
    family = socket.AF_INET6 if ":" in listener else socket.AF_INET
    with (
        socket.create_server((listener, 0), family=family, dualstack_ipv6="ffff" in listener) as server,
        socket.create_connection((host, server.getsockname()[1])) as sender,
        server.accept()[0] as receiver,
    ):
        peer, counts = f"{peer}:{sender.getsockname()[1]}", UnreadBytes()

        async def unread_after(sent, read=0):
            sender.sendall(bytes(sent))
            receiver.recv(sent, socket.MSG_WAITALL)
            counts.count_read(peer, read)
            return (await counts.measure({peer}))[peer]

        assert await unread_after(500) == 0
        assert await unread_after(6000) == 6000
        assert await unread_after(400, read=6400) == 0
        assert await unread_after(700) == 700


@on_linux
def test_a_first_batch_on_a_slow_network_keeps_its_room():
    mask = raw(square(shape=(2000, 3000)))
    with (
        Server() as server,
        slow_link(server.address, mib_per_second=1) as address,
        grpc.insecure_channel(address) as channel,
    ):
        made = call(channel, [config(measures=["MEASURE_J"]), frame(0, mask, mask)])
        eventually(lambda: server.metric("vosmeter_open_sequences"))
        time.sleep(memory._FIRST_BATCH_SECONDS + 0.5)
        eventually(lambda: server.metric("vosmeter_held_bytes") >= 64 * MIB, seconds=3)
        made.cancel()


@in_a_loop
async def test_after_a_long_wait_the_largest_silent_stream_is_ended(monkeypatch):
    monkeypatch.setattr(memory, "_PATIENCE_SECONDS", 0.01)
    streams = Streams()
    silent, busy = streams.open(kept=140), streams.open(queued=150)
    await streams.budget.reserve(streams.open(kept=20))
    assert streams.ended == [silent] != [busy]


@in_a_loop
async def test_a_stream_that_holds_little_is_not_ended_for_waiting_its_turn(monkeypatch):
    monkeypatch.setattr(memory, "_PATIENCE_SECONDS", 0.001)
    streams = Streams()
    streams.open(queued=300, kept=20)
    reads = [await streams.reading(streams.open(batch=60, kept=1)) for _ in range(2)]
    await asyncio.sleep(0.02)
    assert ([each.done() for each in reads], streams.ended) == ([False, False], [])


@in_a_loop
async def test_a_team_that_fills_the_budget_gives_way_to_another(monkeypatch):
    monkeypatch.setattr(memory, "_PATIENCE_SECONDS", 0.01)
    streams = Streams()
    greedy = [streams.open("red", queued=40, kept=21 + each) for each in range(5)]
    await streams.budget.reserve(streams.open("blue", kept=20))
    assert streams.ended == greedy[-1:]


@in_a_loop
async def test_a_team_that_keeps_opening_streams_does_not_get_ahead_of_another():
    streams = Streams()
    greedy = [streams.open("red", batch=None) for _ in range(20)]
    for each in greedy[:10]:
        await streams.reading(each)
    other = await streams.reading(streams.open("blue", batch=None))
    for each in greedy[10:]:
        await streams.reading(each)
    assert not other.done()
    streams.budget.close(greedy[0])
    streams.budget.close(greedy[1])
    await settled()
    assert other.done()


def test_the_sdk_starts_a_stream_while_large_ones_fill_the_budget(monkeypatch):
    def nearly_full(nbytes):
        budget = MemoryBudget(nbytes)
        budget.open(Holding("red", ended.append, kept=nbytes))
        return budget

    ended = []
    monkeypatch.setattr("vosmeter_server.service.server.MemoryBudget", nearly_full)
    with in_process() as address, vosmeter.connect(address) as client:
        assert scored(client, [(square(), square())] * 3).j.mean == 1
    assert ended == []


@in_a_loop
async def test_a_batch_far_larger_than_expected_is_refused_when_there_is_no_room():
    streams = Streams()
    for _ in range(7):
        streams.budget.arrive(streams.open(), 60 * MIB)
    with pytest.raises(vosmeter.OverloadedError):
        streams.budget.arrive(streams.open(), 60 * MIB)


def test_the_frames_of_a_stream_with_two_errors_are_freed_at_once(monkeypatch):
    def arrive(_, holding, nbytes):
        holding.end(memory._overloaded())
        raise memory._overloaded()

    def is_held():
        return any(type(each) is Frame and each.number == 765_432 for each in gc.get_objects())

    monkeypatch.setattr(MemoryBudget, "arrive", arrive)
    gc.disable()
    try:
        with in_process() as address, grpc.insecure_channel(address) as channel:
            assert reason_of(converse(channel, [config(), frame(765_432)])[1]) == "overloaded"
            eventually(lambda: not is_held(), seconds=5)
    finally:
        gc.enable()


def test_a_small_server_slows_large_streams_and_scores_them_all():
    mask = raw(square(shape=(2000, 3000)))
    requests = [config(measures=["MEASURE_J"]), *(frame(each, mask, mask) for each in range(3)), finish(3)]
    with (
        Server("--memory-mib", 512) as server,
        grpc.insecure_channel(server.address) as channel,
        ThreadPoolExecutor(10) as threads,
    ):
        answers = list(threads.map(lambda _: converse(channel, requests)[0], range(10)))
        assert [each[-1].summary.result.measures[0].mean for each in answers] == [1] * 10
        assert server.metric("vosmeter_refusals_total") == server.metric("vosmeter_held_bytes") == 0
        assert server.metric("vosmeter_max_held_bytes") == 128 * MIB


def test_the_cache_is_part_of_the_memory():
    def mib(**flags):
        settings = load_settings(dataset=("val=truth",), **flags)
        return settings.cache_bytes // MIB, settings.stream_bytes // MIB

    assert mib() == mib(memory_mib=1536) == (512, 384)
    assert (mib(cache_mib=4096), mib(memory_mib=600)) == ((4096, 384), (88, 128))
    with pytest.raises(vosmeter.InvalidInputError, match="1536 or more"):
        mib(memory_mib=1500, cache_mib=1024)
