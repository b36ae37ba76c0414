"""What a fork waits for. The child has one thread, so another's lock or half-done import would stay so."""

# Hooks run in reverse order, and those of these two modules take locks that an awaited thread may need.
import concurrent.futures.thread  # noqa: F401
import contextlib
import logging  # noqa: F401
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator

Hook = Callable[[], object]
Wait = Callable[[float], object]
"""Waits for a server, for at most the seconds given."""

LAST_STEPS: list[Hook] = []
"""Called before each fork, once no other thread is in a `postponed` block."""

# For all servers together. What is cut off after that is sent again.
_SERVER_SECONDS = 2
# By then `os.fork` has returned.
_INTERRUPT_DELAY_SECONDS = 0.2

_gate = threading.RLock()
_block_of_thread: dict[int, threading.Lock] = {}
_thread_of_wait: dict[Wait, int] = {}
_was_interrupted = False


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """A fork falls before this block or after it. The block must not wait for a server or a user's code."""
    if (thread := threading.get_ident()) in _block_of_thread:
        yield
        return
    running = threading.Lock()
    with running:
        try:
            with _gate:
                _block_of_thread[thread] = running
            yield
        finally:
            _block_of_thread.pop(thread, None)


@contextlib.contextmanager
def preceded_by(wait: Wait) -> Iterator[None]:
    """Meanwhile, another thread's fork first calls `wait`, which holds nothing else up."""
    _thread_of_wait[wait] = threading.get_ident()
    try:
        yield
    finally:
        _thread_of_wait.pop(wait, None)


def _before() -> None:
    global _was_interrupted
    try:
        try:
            deadline = time.monotonic() + _SERVER_SECONDS
            for wait, thread in _thread_of_wait.copy().items():
                if thread != threading.get_ident():
                    wait(max(0, deadline - time.monotonic()))
        finally:
            _gate.acquire()
            for thread, running in _block_of_thread.copy().items():
                if thread != threading.get_ident():
                    with running:
                        pass
            for step in LAST_STEPS:
                step()
    except KeyboardInterrupt:
        _was_interrupted = True


def _in_parent() -> None:
    global _was_interrupted
    if _was_interrupted:  # Python drops a hook's exception, so Ctrl-C is sent again
        _was_interrupted = False
        threading.Timer(_INTERRUPT_DELAY_SECONDS, os.kill, (os.getpid(), signal.SIGINT)).start()
    _gate.release()


def _in_child() -> None:
    global _gate, _was_interrupted
    _gate, _was_interrupted = threading.RLock(), False
    _block_of_thread.clear()
    _thread_of_wait.clear()


if sys.platform != "win32":
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
