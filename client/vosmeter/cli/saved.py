"""Results that a command names: JSON files or, with --server, stored runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter_common.results import Result


def saved_result(name: str, client: "Client | None") -> "Result":
    from vosmeter_common.results import Result

    if client is None or _is_json(name):
        return Result.load(name)
    # Looking at a run must never spend a hidden data set's quota.
    return client.run(name).result(release=False)


def short_names(names: Sequence[str]) -> list[str]:
    """Files without their folders and endings, if that still tells them apart."""
    stems = [Path(name).stem if _is_json(name) else name for name in names]
    return stems if len(set(stems)) == len(set(names)) else list(names)


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")
