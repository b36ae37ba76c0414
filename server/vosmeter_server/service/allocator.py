"""Gives freed memory back to the system. glibc would keep hundreds of MiB after large streams, for good."""

import contextlib
import ctypes
import platform
import threading
from collections.abc import Iterator

_TRIM_SECONDS = 1


@contextlib.contextmanager
def returning_freed_memory() -> Iterator[None]:
    """Meanwhile a thread returns the allocator's free pages every second."""
    done = threading.Event()

    def trim() -> None:
        libc = ctypes.CDLL(None)
        while not done.wait(_TRIM_SECONDS):
            libc.malloc_trim(ctypes.c_size_t(0))

    if platform.libc_ver()[0] == "glibc":
        threading.Thread(target=trim, name="vosmeter-trim", daemon=True).start()
    try:
        yield
    finally:
        done.set()
