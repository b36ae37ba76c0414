"""Wall time and peak memory, of whole processes and of calls."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Name = TypeVar("Name")
VOSMETER = str(Path(sys.executable).with_name("vosmeter"))
_RIVAL = """
import sys
from vos_benchmark.benchmark import benchmark
benchmark([sys.argv[1]], [sys.argv[2]], num_processes=2, verbose=False)
"""


class Cost(NamedTuple):
    seconds: float
    mib: float


def median_of(measure: Callable[[], Cost], repeats: int) -> Cost:
    """A job that takes over two seconds runs once."""
    costs = [measure()]
    costs += [measure() for _ in range(repeats - 1 if costs[0].seconds < 2 else 0)]
    return typical(costs)


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(each.seconds for each in costs), max(each.mib for each in costs))


def process(*command: object, env: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=os.environ | (env or {})
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = status
        output.seek(0)
        if status:
            raise SystemExit(f"{command} failed:\n{output.read().decode()}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def command(repeats: int, *arguments: object) -> Cost:
    return median_of(lambda: process(VOSMETER, *arguments), repeats)


def rival(python: str, truth: Path, prediction: Path) -> Cost:
    cost = process(python, "-c", _RIVAL, truth, prediction)
    (prediction / "results.csv").unlink()
    return cost


def memory_mib(field: str, process_id: int | str = "self") -> float:
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def call(job: Callable[[], object]) -> Cost:
    """Its memory is the peak above what the process held before."""
    Path("/proc/self/clear_refs").write_text("5")
    before, started = memory_mib("VmRSS"), time.perf_counter()
    job()
    return Cost(time.perf_counter() - started, memory_mib("VmHWM") - before)


def in_turns(jobs: Mapping[Name, Callable[[], object]], repeats: int) -> dict[Name, list[float]]:
    """Each job's seconds. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [{name: call(job).seconds for name, job in jobs.items()} for _ in range(repeats)]
    return {name: [each[name] for each in rounds] for name in jobs}


def in_client(job: str, *arguments: object) -> Any:
    """Runs a function of `benchmarks.clients` in a process of its own, which keeps this one small."""
    command = [sys.executable, "-m", "benchmarks.clients", job, *map(str, arguments)]
    return json.loads(subprocess.check_output(command))
