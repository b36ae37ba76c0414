"""How to reach a server."""

import os
from dataclasses import dataclass, field

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. Without `ca` the public authorities are trusted. The rest is mutual TLS."""

    ca: FilePath | None = None
    certificate: FilePath | None = None
    key: FilePath | None = None


@dataclass(frozen=True)
class Connection:
    """The arguments of `connect`, checked."""

    targets: tuple[str, ...]
    token: str | None = field(repr=False)
    tls: Tls | bool | None
    """None is TLS wherever a token would otherwise leave this machine in the clear."""
    timeout: float
    connect_timeout: float
