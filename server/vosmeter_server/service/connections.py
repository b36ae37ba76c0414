"""How much has come on each connection that gRPC has not yet handed over as a message.

gRPC does not tell, so Linux is asked. On other systems nothing is ever unread.
"""

import asyncio
import contextlib
import os
import socket
import sys
from collections import Counter
from collections.abc import Set
from urllib.parse import unquote

LOOKAHEAD_BYTES = 2**18
"""What gRPC takes in on a stream that is not being read."""
_BYTES_RECEIVED = slice(128, 136)  # `tcpi_bytes_received` in Linux's `struct tcp_info`


class UnreadBytes:
    """What connections have received, less the messages read from them. Peers are named as gRPC does."""

    def __init__(self) -> None:
        self._accounted: dict[str, int] = {}

    def count_read(self, peer: str, nbytes: int) -> None:
        """Count a message that has been read."""
        if peer in self._accounted:
            self._accounted[peer] += nbytes + nbytes // 64  # more than HTTP/2 and TLS add

    def forget(self, peer: str) -> None:
        """Start afresh with this peer, since gRPC drops what it had of ended streams."""
        self._accounted.pop(peer, None)

    async def measure(self, peers: Set[str]) -> Counter[str]:
        """Each peer's unread bytes. A new peer's count starts now, and other peers are forgotten."""
        before = dict(self._accounted)
        by_address = await asyncio.to_thread(_bytes_received) if peers else {}
        received = {peer: by_address.get(_address(peer), 0) for peer in peers}
        # Messages are counted high. What had been counted too much is taken off, so that it does not add up.
        self._accounted = {
            peer: self._accounted[peer] - max(0, before[peer] - total) if peer in self._accounted else total
            for peer, total in received.items()
        }
        return Counter(received) - Counter(self._accounted)


def _address(peer: str) -> str:
    """`host:port` of a peer such as `ipv4:10.0.0.7:50312` or `ipv6:%5B::1%5D:50312`."""
    return unquote(peer).partition(":")[2].replace("[", "").replace("]", "")


def _bytes_received() -> dict[str, int]:
    """For each TCP connection of this process, by the other side's `host:port`."""
    received: dict[str, int] = {}
    if sys.platform == "linux":
        for descriptor in os.scandir("/proc/self/fd"):
            with contextlib.suppress(OSError):  # no TCP connection, or closed since
                connection = socket.SocketType(fileno=int(descriptor.name))
                try:
                    info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_RECEIVED.stop)
                    host, port, *_ = connection.getpeername()
                finally:
                    connection.detach()  # it is not ours to close
                address = f"{host.removeprefix('::ffff:')}:{port}"
                # A connection to the metrics can come from the same port.
                received[address] = max(
                    received.get(address, 0), int.from_bytes(info[_BYTES_RECEIVED], sys.byteorder)
                )
    return received
