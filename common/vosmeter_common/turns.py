"""Where long work can be paused or stopped: before each kernel call."""

import contextlib
import threading
from collections.abc import Callable, Iterator


class _Current(threading.local):
    checkpoint: Callable[[], object] | None = None


current = _Current()


@contextlib.contextmanager
def checked_by(checkpoint: Callable[[], object]) -> Iterator[None]:
    """In this block, this thread calls `checkpoint` before each kernel. It may wait, or raise."""
    current.checkpoint = checkpoint
    try:
        yield
    finally:
        current.checkpoint = None
