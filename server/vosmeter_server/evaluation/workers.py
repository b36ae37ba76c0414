"""The threads that score."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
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


class Workers(ThreadPoolExecutor):
    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cpus()
        super().__init__(self.count, thread_name_prefix="vosmeter-worker")
