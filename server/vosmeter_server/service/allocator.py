"""Gives freed memory back to the system. glibc would keep hundreds of MiB after large streams, for good."""

import contextlib
import ctypes
import itertools
import mmap
import platform
import threading
from collections.abc import Iterator
from pathlib import Path

# Pages that are given back are slow to use again, so only a large process does it every second.
_LARGE_BYTES = 512 * 2**20
TRIM_SECONDS = 10


@contextlib.contextmanager
def returning_freed_memory() -> Iterator[None]:
    """Meanwhile a thread returns the allocator's free pages."""
    done = threading.Event()
    if platform.libc_ver()[0] == "glibc":
        threading.Thread(target=_trim_until, args=[done], name="vosmeter-trim", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _trim_until(done: threading.Event) -> None:
    libc = ctypes.CDLL(None)
    for second in itertools.count(1):
        if done.wait(1):
            return
        with contextlib.suppress(OSError):  # no descriptor to spare
            if second % TRIM_SECONDS == 0 or _resident_bytes() > _LARGE_BYTES:
                libc.malloc_trim(ctypes.c_size_t(0))


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
