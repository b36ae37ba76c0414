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
# A process's peak memory counts its parent's until it starts, so a bare Python starts and times each command.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    """Wall time, and peak memory."""

    seconds: float
    mib: float


def median_of(measure: Callable[[], Cost], repeats: int) -> Cost:
    """The typical cost of several tries. A job that takes over a second runs once."""
    costs = [measure()]
    costs += [measure() for _ in range(repeats - 1 if costs[0].seconds < 1 else 0)]
    return typical(costs)


def typical(costs: Sequence[Cost]) -> Cost:
    """The median time, and the highest peak."""
    return Cost(statistics.median(each.seconds for each in costs), max(each.mib for each in costs))


def process(*command: object, env: dict[str, str] | None = None) -> Cost:
    """The cost of a whole process, which must succeed."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    with tempfile.TemporaryFile() as output:
        done = subprocess.run(launcher, stdout=subprocess.PIPE, stderr=output, env=os.environ | (env or {}))
        if done.returncode:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode()}")
    return Cost(*map(float, done.stdout.split()))


def command(repeats: int, *arguments: object) -> Cost:
    """The typical cost of `vosmeter` with these arguments."""
    return median_of(lambda: process(VOSMETER, *arguments), repeats)


def memory_mib(field: str, process_id: int | str = "self") -> float:
    """A field of the process's status, such as `VmHWM`."""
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
