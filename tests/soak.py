"""`python -m tests.soak --minutes 15`: mixed streams through one server, which must keep nothing of them.

The load comes in rounds, and both processes are measured at rest after each. It reads Linux's /proc.
"""

import argparse
import gc
import itertools
import math
import multiprocessing
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import grpc
import pytest

import vosmeter
from tests.support import costly
from tests.support.servers import Server, eventually
from tests.support.streams import (
    call,
    config,
    converse,
    finish,
    frame,
    held_open,
    random_frames,
    reason_of,
    scored,
    with_long_answers,
)
from vosmeter._transport.remote import RemoteLine
from vosmeter_common.wire.v1.masks_pb2 import Mask
from vosmeter_server.service.allocator import TRIM_SECONDS

# gRPC's own pool of threads, and the allocator's spare pages, come and go by about this much.
ALLOWED_GROWTH = {"mib": 16, "threads": 4, "files": 0}
MOST_MIB = 1536
MALFORMED = [
    ([frame(0)], "message-order"),
    ([config(), frame(0), config()], "message-order"),
    ([config(protocol="none")], "bad-option"),
    ([config(), frame(0), frame(1, Mask(png=b"junk"))], "corrupt-mask"),
    ([config(), frame(0), frame(2), finish(2)], "missing-frame"),
    ([config(), frame(0), frame(1)], "abandoned"),
]


class Usage(NamedTuple):
    mib: float
    threads: int
    files: int


def usage_of(pid):
    folder = Path("/proc", str(pid))
    # Pages of mapped files come and go with the machine's other work, and would hide a leak.
    resident, of_files = map(int, (folder / "statm").read_text().split()[1:3])
    mib = round((resident - of_files) * os.sysconf("SC_PAGE_SIZE") / 2**20, 1)
    return Usage(mib, *(len(list((folder / each).iterdir())) for each in ("task", "fd")))


def _in_another_process(*call):
    """Huge masks would keep this one's interpreter from the other streams, and blur its memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(*call).result()


def _hang_up_on(address, masks):
    with costly.streaming(address, masks()):
        time.sleep(4)


class Load:
    """Each kind of stream, with a check of how it ends."""

    def __init__(self, address, client, channel, idle_seconds, heavy):
        self._address, self._client, self._channel = address, client, channel
        self._idle_seconds, self.large_streams = idle_seconds, 0
        clips = [random_frames(seed, count=5 + seed) for seed in range(16)]
        with vosmeter.embedded() as quiet:
            self._clips = [(frames, scored(quiet, frames)) for frames in clips]
        self.seconds_between = {
            self.good: 0.25,
            self.good_on_a_new_connection: 2,
            self.slow: 1,
            self.cancelled: 0.5,
            self.disconnected: 1,
            self.malformed: 0.25,
            self.never_finishing: 1,
            self.never_reading: 20,
        }
        if heavy:
            self._costly, self._large = map(itertools.cycle, (costly.COSTLY.values(), costly.LARGE.values()))
            self.seconds_between |= {self.costly: 5, self.large: 5}

    def costly(self, _):
        _in_another_process(_hang_up_on, self._address, next(self._costly))

    def large(self, _):
        self.large_streams += _in_another_process(next(self._large), self._address)

    def good(self, rng, client=None, pause=0):
        frames, expected = rng.choice(self._clips)
        with (client or self._client).sequence("clip") as sequence:
            for number in rng.sample(range(len(frames)), len(frames)):
                sequence.add(number, *frames[number])
                time.sleep(pause)
        assert sequence.result == expected

    def good_on_a_new_connection(self, rng):
        with vosmeter.connect(self._address) as client:
            self.good(rng, client)

    def slow(self, rng):
        self.good(rng, pause=0.1)

    def cancelled(self, rng):
        frames, _ = rng.choice(self._clips)
        sequence = self._client.sequence("clip")
        for number in range(rng.randrange(len(frames))):
            sequence.add(number, *frames[number])
        time.sleep(rng.random() / 100)
        sequence.abandon()
        with pytest.raises(vosmeter.VosmeterError):
            sequence.finish()

    def disconnected(self, _):
        with self._own_channel() as channel:
            made, requests = held_open(channel)
        requests.put(None)
        assert made.code() is not grpc.StatusCode.OK

    def malformed(self, rng):
        requests, reason = rng.choice(MALFORMED)
        assert reason_of(converse(self._channel, requests)[1]) == reason
        with pytest.raises(vosmeter.VosmeterError, match="frame 0"):
            scored(self._client, [(b"junk", b"junk")])

    def never_finishing(self, _):
        made, requests = held_open(self._channel)
        with pytest.raises(grpc.RpcError):
            list(made)
        requests.put(None)
        assert reason_of(made) == "idle"

    def never_reading(self, _):
        sent = []
        with self._own_channel() as channel:
            made = call(channel, _noted(with_long_answers(), sent))
            eventually(lambda: sent and time.monotonic() - sent[-1] > 2 * self._idle_seconds, seconds=100)
            with pytest.raises(grpc.RpcError):
                list(made)
            assert reason_of(made) == "idle"

    def _own_channel(self):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0)]
        return grpc.insecure_channel(self._address, options)


def _noted(requests, times):
    for request in requests:
        times.append(time.monotonic())
        yield request


def _run_round(load, seconds, seed):
    """The number of streams of each kind."""
    end = time.monotonic() + seconds

    def repeat(kind):
        rng = random.Random(f"{seed} {kind.__name__}")
        kind(rng)
        count = 1
        while time.monotonic() + load.seconds_between[kind] < end:
            time.sleep(load.seconds_between[kind])
            kind(rng)
            count += 1
        return kind.__name__, count

    with ThreadPoolExecutor(len(load.seconds_between)) as pool:
        return Counter(dict(pool.map(repeat, load.seconds_between)))


def _client_streams():
    gc.collect()
    return sum(type(each) is RemoteLine for each in gc.get_objects())


def soak(rounds, round_seconds, idle_seconds, heavy=False, env=None):
    """Each round's usage at rest. `heavy` adds the streams that cost the most time and memory."""
    counts, history = Counter(), []
    with (
        Server(env={"VOSMETER_IDLE_SECONDS": str(idle_seconds)} | (env or {})) as server,
        vosmeter.connect(server.address) as client,
        grpc.insecure_channel(server.address) as channel,
    ):
        load = Load(server.address, client, channel, idle_seconds, heavy)
        python_threads = threading.active_count()
        for number in range(rounds):
            counts += _run_round(load, round_seconds, number)
            eventually(lambda: server.metric("vosmeter_open_sequences") == 0)
            eventually(lambda: threading.active_count() <= python_threads)
            eventually(lambda: _client_streams() == 0)
            # The last connections close, and free pages go back.
            time.sleep(TRIM_SECONDS + 1 if heavy else 0.2)
            history.append({"server": usage_of(server.process.pid), "client": usage_of(os.getpid())})
            print(f"round {number + 1}: {counts.total()} streams, {history[-1]}", flush=True)
        frames, seconds = map(server.metric, ("vosmeter_frames_total", "process_cpu_seconds_total"))
        print(f"{dict(counts)}\n{frames:.0f} frames, {seconds:.0f} s of the server's CPU")
        good = counts["good"] + counts["good_on_a_new_connection"] + counts["slow"] + load.large_streams
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
        print(f"The server's peak was {peak:.0f} MiB.")
        assert peak < MOST_MIB
        assert server.metric("vosmeter_sequences_total") == good
        assert server.metric("vosmeter_refusals_total", reason="internal") == 0
        assert "Traceback" not in server.log, server.log[server.log.find("Traceback") :][:2_000]
    return history


def assert_no_leak(history):
    warm, last = history[len(history) // 3], history[-1]
    for side, (name, allowed) in itertools.product(last, ALLOWED_GROWTH.items()):
        growth = getattr(last[side], name) - getattr(warm[side], name)
        assert growth <= allowed, f"the {side}'s {name} grew by {growth}"
    print("Nothing leaked, and every good result was right.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=15)
    minutes, load = parser.parse_args().minutes, {"round_seconds": 60, "idle_seconds": 30, "heavy": True}
    soak(math.ceil(minutes / 3), **load)
    # glibc keeps up to 64 MiB free in each thread's arena, which would hide a leak or look like one.
    assert_no_leak(soak(math.ceil(minutes * 2 / 3), **load, env={"MALLOC_ARENA_MAX": "1"}))
