"""The server among strangers: start-up, fairness, memory, hidden truth's timing, and a long hidden run."""

import contextlib
import os
import signal
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import vosmeter
from benchmarks import timing
from benchmarks.bench import Bench, table
from tests.cluster.clips import config_file, fill, write
from tests.support import costly
from tests.support.links import slow_link
from tests.support.servers import Server, eventually
from vosmeter.clips import Clip

Rows = Iterator[tuple[str, str]]
_RUN_SEQUENCES, _RUN_FRAMES = 300, 200


def run(bench: Bench) -> Iterator[str]:
    """One table. Every server has two workers, and otherwise its default settings."""
    rows = *start_up(), *fairness(), *memory(), *hidden_timing(bench.folder), *long_run(bench.folder)
    yield table(("", ""), rows)


def start_up() -> Rows:
    """From starting the process to its line `serving`."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        with Server():
            seconds.append(time.perf_counter() - started)
    yield "from start to SERVING", f"{statistics.median(seconds):.2f} s"


def fairness() -> Rows:
    """A 480p frame that is awaited, beside two streams of costly frames."""
    frames = list(Clip("plain", frames=40))
    for name, make in costly.COSTLY.items():
        masks = make()
        with _server("--drain-seconds", 1) as server, vosmeter.connect(server.address) as client:
            with costly.streaming(server.address, masks):
                time.sleep(1)
                seconds = []
                with client.sequence("plain") as sequence:
                    for number, (prediction, truth) in enumerate(frames):
                        started = time.perf_counter()
                        sequence.add(number, prediction, truth=truth).result()
                        seconds.append(time.perf_counter() - started)
                peak = _peak(server)
            hung_up = time.perf_counter()
            stopped = eventually(lambda server=server: _rests_from(server), seconds=120)
            with costly.streaming(server.address, masks):
                time.sleep(1)
                server.process.send_signal(signal.SIGTERM)
                drained = time.perf_counter() + 1
                server.process.wait()
                ended = time.perf_counter()
        latency = f"{1e3 * statistics.median(seconds):.0f} ms (worst {1e3 * max(seconds):.0f})"
        yield f"an awaited frame beside {name}", f"{latency}; peak {peak}"
        yield "that work stops after a hang-up", f"{stopped - hung_up:.1f} s"
        yield "the process ends after its drain", f"{ended - drained:.1f} s"


def memory() -> Rows:
    """Each stream's result is checked."""
    for name, streams in costly.LARGE.items():
        with _server() as server:
            count = streams(server.address)
            yield f"the server's peak under {count} streams of {name}", _peak_and_refusals(server)
    with _server() as server:
        with slow_link(server.address, mib_per_second=110) as address:
            costly.raw_batches(address, may_be_refused=True)
        yield "the same over a gigabit network", _peak_and_refusals(server)


def _peak_and_refusals(server: Server) -> str:
    return f"{_peak(server)}, {server.metric('vosmeter_refusals_total', reason='overloaded'):.0f} refusals"


def hidden_timing(folder: Path) -> Rows:
    """A striped prediction's time on two hidden truths with one manifest."""
    dot, stripes = np.zeros((2, 8, 480, 854), np.uint8)
    dot[:, 0, 0] = stripes[:, :, ::8] = 1
    noise = np.random.default_rng(0).integers(2, size=dot.shape, dtype=np.uint8)
    hidden = {"protocol": "davis2017", "hidden": True}
    truths = {"dot": dot, "noise": noise}
    datasets = {name: {"path": write(folder / name, {"a": each})} | hidden for name, each in truths.items()}
    seconds: dict[str, list[float]] = {name: [] for name in truths}
    config = config_file(folder, datasets=datasets)
    with _server("--config", config) as server, vosmeter.connect(server.address) as client:
        for turn in range(40):
            for name in sorted(truths, reverse=turn % 2 == 1):
                started = time.perf_counter()
                fill(client.run(f"{name}-{turn}", dataset=name), {"a": stripes}).status()
                seconds[name].append(time.perf_counter() - started)
    ratio = statistics.median(seconds["noise"]) / statistics.median(seconds["dot"])
    yield "a hidden run's calls before its release, on noise against on a dot", f"{ratio:.2f}×"


def long_run(folder: Path) -> Rows:
    """`vosmeter submit` of 60,000 PNG files at 720p with two objects, under J, F and T."""
    folder = folder / "long-run"
    for seed in range(4):
        Clip(str(seed), frames=_RUN_FRAMES, height=720, width=1280, seed=seed).save(
            folder / "seeds/truth", folder / "seeds/prediction"
        )
    for side in ("truth", "prediction"):
        for number in range(_RUN_SEQUENCES):
            (sequence := folder / side / f"clip-{number:03d}").mkdir(parents=True)
            for file in (folder / "seeds" / side / str(number % 4)).iterdir():
                os.link(file, sequence / file.name)
    dataset = {"path": folder / "truth", "protocol": "davis2017", "hidden": True}
    with _server("--config", config_file(folder, datasets={"test": dataset})) as server:
        where = "--server", server.address, "--dataset", "test", "--run", "long"
        started, cpu = time.perf_counter(), server.metric("process_cpu_seconds_total")
        with ThreadPoolExecutor(1) as thread:
            submitting = thread.submit(timing.command, 1, "submit", folder / "prediction", *where)
            eventually(lambda: submitting.done() or "run released" in server.log, seconds=3600)
            sent = time.perf_counter()
            submitting.result()
        cpu = server.metric("process_cpu_seconds_total") - cpu
        seconds = f"{sent - started:.0f} s to send, {time.perf_counter() - sent:.0f} s to release"
        stored = (folder / "runs.db").stat().st_size / 2**20
        facts = f"{seconds}; {cpu:.0f} s of the server's CPU, peak {_peak(server)}; {stored:.0f} MiB stored"
    yield "a hidden run of 60,000 frames at 720p", facts


def _server(*arguments: object) -> contextlib.AbstractContextManager[Server]:
    return Server("--workers", 2, *arguments)


def _peak(server: Server) -> str:
    return f"{timing.memory_mib('VmHWM', server.process.pid):.0f} MiB"


def _rests_from(server: Server) -> float | None:
    """The time now, if the server then uses next to no CPU."""
    now, before = time.perf_counter(), server.metric("process_cpu_seconds_total")
    time.sleep(0.3)
    return now if server.metric("process_cpu_seconds_total") - before < 0.035 else None
