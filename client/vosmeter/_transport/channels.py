"""Channels that are closed during every fork.

gRPC restarts its threads in the child, where they go on with the parent's connections. Now and then that
crashes the child, or sends the parent's bytes a second time.
"""

import functools
import time
import weakref
from collections.abc import Callable

import grpc

from vosmeter_common import forks

# gRPC's threads finish a close in well under this, and have no way of saying so.
_CLOSING_SECONDS = 0.02

_open_channels: "weakref.WeakKeyDictionary[Replica, grpc.Channel]" = weakref.WeakKeyDictionary()
_quiet_from = 0.0


class Replica:
    """One address of a server. It connects at first use, and again after a fork."""

    def __init__(self, target: str, connect: Callable[[str], grpc.Channel]) -> None:
        self.target, self._connect = target, connect
        weakref.finalize(self, _note_closing)  # a channel that is dropped closes too

    @property
    def channel(self) -> grpc.Channel:
        """The open channel. Take it and start its call in one `forks.postponed` block."""
        if channel := _open_channels.get(self):
            return channel
        _unused_channel()
        return _open_channels.setdefault(self, self._connect(self.target))

    def has_closed(self, channel: grpc.Channel) -> bool:
        """Whether this channel has been closed since it was taken."""
        return _open_channels.get(self) is not channel

    def close(self) -> None:
        """Hang up, which ends the calls in progress."""
        with forks.postponed():
            if channel := _open_channels.pop(self, None):
                channel.close()
                _note_closing()


@functools.cache
def _unused_channel() -> grpc.Channel:
    """It never connects. With its last channel gRPC would shut down, and a fork must not meet that either."""
    return grpc.insecure_channel("127.0.0.1:0")


def _note_closing() -> None:
    global _quiet_from
    _quiet_from = time.monotonic() + _CLOSING_SECONDS


def _hang_up() -> None:
    for replica in list(_open_channels):
        replica.close()
    time.sleep(max(0, _quiet_from - time.monotonic()))


forks.LAST_STEPS.append(_hang_up)
