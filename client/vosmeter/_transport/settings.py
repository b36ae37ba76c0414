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
    targets: tuple[str, ...]
    token: str | None = field(repr=False)
    tls: Tls | None
    timeout: float
    connect_timeout: float
