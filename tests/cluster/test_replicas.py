"""Workers and replicas that die, as real processes."""

import contextlib
import json
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import vosmeter
from tests.cluster.clips import clips, fill, scores
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli
from tests.support.postgres import PASSWORD
from tests.support.servers import Server, eventually, free_address
from vosmeter_common.stream import RunBinding, SequenceConfig


def worker(address, run, rank, world_size, mode="plain"):
    command = [sys.executable, "-m", "tests.cluster.worker", address, run, str(rank), str(world_size), mode]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def outcome(process):
    todo, result = process.communicate()[0].splitlines()
    return todo.split(), scores(json.loads(result))


def test_one_worker_and_eight_with_repeats_and_a_restart_give_the_bits_of_eval(truth, prediction, tmp_path):
    by_eval = scores(json.loads(run_cli("eval", truth, prediction, "--json", "-").stdout))
    with ForkedServer("--dataset", f"val={truth}", "--store", f"sqlite:///{tmp_path}/runs.db") as server:
        assert outcome(worker(server.address, "one", 0, 1)) == (list(clips(2)), by_eval)
        with vosmeter.connect(server.address) as client:
            share = client.manifest("val").share(7, 8)
        ranks = [worker(server.address, "eight", rank, 8) for rank in range(7)]
        with worker(server.address, "eight", 7, 8, "die") as doomed:
            assert doomed.wait() == -9
        assert outcome(worker(server.address, "eight", 7, 8, "resume")) == (share[1:], by_eval)
        outcomes = [outcome(each) for each in ranks]
    assert all(result == by_eval for _, result in outcomes)
    assert sorted(share + [name for todo, _ in outcomes for name in todo]) == list(clips(2))


class Replicas(contextlib.ExitStack):
    """Two servers on one store, each of which comes back at its address."""

    def __init__(self, truth, store_url):
        super().__init__()
        self.args = ("--dataset", f"val={truth}", "--store", store_url)
        self.addresses = [free_address(), free_address()]
        self.servers, self.all = {}, []

    def start(self, index, kind=ForkedServer):
        self.servers[index] = self.enter_context(kind(*self.args, "--listen", self.addresses[index]))
        self.all.append(self.servers[index])

    @property
    def log(self):
        return "".join(server.log for server in self.all)


@contextlib.contextmanager
def submitting(addresses, world_size=2):
    """Ranks that fill run after run, sending each sequence once. Yields the acknowledgements so far."""
    stop, acknowledged, predictions = threading.Event(), [], clips(seed=2)

    def work(rank):
        with vosmeter.connect(",".join(addresses), timeout=90) as client:
            for step in range(10**6):
                run = client.run(f"step-{step}", dataset="val")
                for name in run.todo(rank=rank, world_size=world_size):
                    with run.sequence(name) as sequence:
                        for number, labels in enumerate(predictions[name]):
                            sequence.add(number, labels)
                            time.sleep(0.01)  # so that most kills find a stream open
                    acknowledged.append((run.name, name))
                if stop.is_set():
                    return

    with ThreadPoolExecutor(world_size) as pool:
        ranks = [pool.submit(work, rank) for rank in range(world_size)]
        try:
            yield acknowledged
        finally:
            stop.set()
        for each in ranks:
            each.result()


def check_store(addresses, acknowledged, expected):
    with vosmeter.connect(",".join(addresses)) as client:
        runs = client.runs()
        assert sum(each.stored_count for each in runs) == len(acknowledged)
        for each in runs:
            run, missing = client.run(each.name), client.run(each.name).status().missing
            assert not {(run.name, name) for name in missing} & set(acknowledged)
            fill(run, {name: clips(seed=2)[name] for name in missing})
            assert scores(run.result().to_dict()) == expected


def wait_for_more(acknowledged):
    count = len(acknowledged)
    eventually(lambda: len(acknowledged) >= count + 2, seconds=60)


def test_killed_replicas_and_a_database_restart_lose_and_double_nothing(postgres, truth, expected):
    rng = random.Random(4)
    with Replicas(truth, postgres.new_database()) as replicas:
        replicas.start(0)
        replicas.start(1)
        with submitting(replicas.addresses) as acknowledged:
            for kill in range(20):
                wait_for_more(acknowledged)
                time.sleep(rng.uniform(0, 0.2))
                victim = rng.randrange(2)
                replicas.servers[victim].process.kill()
                replicas.servers[victim].process.wait()
                if kill == 10:
                    postgres.crash()
                replicas.start(victim)
                if kill == 10:
                    try:
                        eventually(lambda: "the store postgresql" in replicas.log)
                    finally:
                        postgres.start()
        check_store(replicas.addresses, acknowledged, expected)
        assert PASSWORD not in replicas.log


def test_on_sigterm_no_client_sees_an_error(store_url, truth, expected):
    with Replicas(truth, store_url) as replicas:
        replicas.start(0, Server)  # a fork would skip the interpreter's own exit
        replicas.start(1)
        with submitting(replicas.addresses) as acknowledged:
            wait_for_more(acknowledged)
            replicas.servers[0].process.terminate()
            assert replicas.servers[0].process.wait() == 0
            wait_for_more(acknowledged)
        check_store(replicas.addresses, acknowledged, expected)


def test_a_frozen_replica_is_left_for_the_next(truth, expected, tmp_path):
    with Replicas(truth, f"sqlite:///{tmp_path}/runs.db") as replicas:
        replicas.start(0)
        replicas.start(1)
        with vosmeter.connect(replicas.addresses) as client:
            fill(client.run("frozen", dataset="val"), dict(list(clips(seed=2).items())[2:]))
        with vosmeter.connect(replicas.addresses, timeout=2) as client:
            run = client.run("frozen")
            replicas.servers[0].process.send_signal(signal.SIGSTOP)
            # Calls take turns, so one of each two begins on the frozen replica.
            assert client.datasets() == client.datasets() != []
            fill(run, dict(list(clips(seed=2).items())[:2]))
        with vosmeter.connect(replicas.addresses[1]) as client:
            assert scores(client.run("frozen").result().to_dict()) == expected
        replicas.servers[1].process.send_signal(signal.SIGSTOP)
        with vosmeter.connect(replicas.addresses, timeout=0.2) as client:
            for call in (client.datasets, client.sequence("clip-00", dataset="val").finish):
                with pytest.raises(vosmeter.DeadlineError):
                    call()


def test_a_stream_that_pauses_for_longer_than_its_timeout_outlives_each_replica(truth, expected):
    frames = clips(seed=2)["clip-00"]
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(ForkedServer("--dataset", f"val={truth}")) for _ in range(3)]
        client = stack.enter_context(vosmeter.connect([each.address for each in servers], timeout=1.5))

        def serving():
            return eventually(lambda: [each for each in servers if each.metric("vosmeter_open_sequences")])[0]

        with client.sequence("clip-00", dataset="val") as sequence:
            sequence.add(0, frames[0]).result()
            for pause in (0, 1.6):
                victim = serving()
                time.sleep(pause)
                victim.process.kill()
                servers.remove(victim)
            serving()
            for number in range(1, len(frames)):
                sequence.add(number, frames[number])
    assert vosmeter.Result.of([sequence.result]).to_dict()["objects"] == expected["objects"][:2]


def test_a_worker_that_starts_while_the_store_is_down_waits_for_its_whole_timeout(truth, tmp_path):
    (in_the_way := tmp_path / "store").touch()
    with (
        ForkedServer("--dataset", f"val={truth}", "--store", f"sqlite:///{in_the_way}/runs.db") as server,
        vosmeter.connect(server.address, connect_timeout=0.01) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        opening = pool.submit(client.run, "early", dataset="val")
        eventually(lambda: opening.done() or server.log.count('"unavailable"') > 4)
        in_the_way.unlink()
        assert opening.result().todo() == list(clips(seed=2))


def test_replicas_with_different_stores_are_an_error(truth, tmp_path):
    with (
        ForkedServer("--dataset", f"val={truth}", "--store", f"sqlite:///{tmp_path}/one.db") as one,
        ForkedServer("--dataset", f"val={truth}", "--store", f"sqlite:///{tmp_path}/two.db") as two,
        vosmeter.connect(one.address) as first,
        vosmeter.connect(two.address) as second,
        vosmeter.connect(f"{one.address},{two.address}") as both,
    ):
        for call in (lambda: both.run("split", dataset="val"), both.runs, lambda: both.leaderboard("val")):
            with pytest.raises(vosmeter.MisconfiguredError, match="same store"):
                call()
        assert first.runs() == second.runs() == []

        # Behind a proxy the client cannot tell replicas apart, so each stream names its store.
        info = first.run("split", dataset="val").status().run
        second.run("split", dataset="val")
        config = SequenceConfig("clip-00", run=RunBinding(info.id, info.store_id))
        with pytest.raises(vosmeter.MisconfiguredError, match="same store"), second.open(config) as sequence:
            sequence.add(1, clips(2)["clip-00"][1])
