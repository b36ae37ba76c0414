"""The threads that score."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# The files that hold a container's CPU quota and its period, under cgroup v2 and v1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The CPUs that this process may run on, or its container's quota if that is less."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        if all((cgroup / name).is_file() for name in names):
            quota, period = " ".join((cgroup / name).read_text() for name in names).split()
            if quota.isdigit():
                cpus = min(cpus, math.ceil(int(quota) / int(period)))
    return cpus


@dataclass(eq=False, slots=True)
class Share:
    """One stream's claim on the workers."""

    team: str | None = None
    begun: int = 0
    """How many of its tasks are running or paused."""
    is_slow: bool = False
    """Whether its next task is likely to take long."""


class Workers(ThreadPoolExecutor):
    """Threads that take tasks in the order given, by default one for each CPU."""

    batch_pixels = 2**26
    """The most pixels that a worker decodes at once, which bounds its memory."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cpus()
        super().__init__(self.count, thread_name_prefix="vosmeter-worker")

    def schedule(self, work: Callable[[], object], share: Share) -> None:
        """Have a stream's task run."""
        self.submit(work)

    def wait_for_turn(self) -> None:
        """Called by a task between its steps. Here it never has to wait."""
