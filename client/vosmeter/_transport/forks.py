"""Channels that are closed during every fork.

gRPC restarts its threads in the child, where they go on with the parent's connections. Now and then that
crashes the child, or sends the parent's bytes a second time.
"""

import contextlib
import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator

import grpc

# gRPC's threads finish a close in well under this, and have no way of saying so.
_CLOSING_SECONDS = 0.02

forking = threading.RLock()  # whoever holds it holds forks off
_open_channels: dict["Replica", grpc.Channel] = {}
_thread_of_wait: dict[Callable[[], object], int] = {}
_quiet_from = 0.0


class Replica:
    """Connects at first use, and again after a fork."""

    def __init__(self, target: str, connect: Callable[[str], grpc.Channel]) -> None:
        self.target, self._connect = target, connect

    @property
    def channel(self) -> grpc.Channel:
        with forking:
            if self not in _open_channels:
                _unused_channel()
                _open_channels[self] = self._connect(self.target)
            return _open_channels[self]

    @contextlib.contextmanager
    def held(self) -> Iterator[grpc.Channel]:
        """The channel, for a short call. Forks wait for it, but other calls do not."""
        ended = threading.Event()
        with contextlib.ExitStack() as stack:
            stack.callback(ended.set)
            with forking:
                channel = self.channel
                stack.enter_context(preceded_by(ended.wait))
            yield channel

    def close(self) -> None:
        global _quiet_from
        with forking:
            if channel := _open_channels.pop(self, None):
                channel.close()
                _quiet_from = time.monotonic() + _CLOSING_SECONDS


@contextlib.contextmanager
def preceded_by(wait: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, another thread's fork calls `wait` before it closes the channels."""
    with forking:
        _thread_of_wait[wait] = threading.get_ident()
    try:
        yield
    finally:
        _thread_of_wait.pop(wait, None)


@functools.cache
def _unused_channel() -> grpc.Channel:
    """It never connects. With its last channel gRPC would shut down, which a fork does not survive either."""
    return grpc.insecure_channel("127.0.0.1:0")


def _before_fork() -> None:
    forking.acquire()
    try:
        for wait, thread in _thread_of_wait.copy().items():
            if thread != threading.get_ident():
                wait()
    finally:
        for replica in list(_open_channels):
            replica.close()
        time.sleep(max(0, _quiet_from - time.monotonic()))


def _in_child() -> None:
    _thread_of_wait.clear()
    forking.release()


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_parent=forking.release, after_in_child=_in_child)
