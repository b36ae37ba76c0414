"""Results that a command names: JSON files or, with --server, stored runs."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter_common.results import Result


def saved_result(name: str, client: "Client | None") -> "Result":
    """The result in a file, or that of a run."""
    from vosmeter_common.results import Result

    if client is None or _is_json(name):
        return Result.load(name)
    # Looking at a run must never spend a hidden data set's quota.
    return client.run(name).result(release=False)


def saved_results(name: str, client: "Client | None") -> list[tuple[Path | str, "Result"]]:
    """Each result with its file or run. Those of one `eval` of several predictions come with their paths."""
    from vosmeter_common.results import Result, document

    if client is not None and not _is_json(name):
        return [(name, saved_result(name, client))]
    results = document.read_results(Result, name)
    return [(Path(each.provenance.prediction or name if results[1:] else name), each) for each in results]


def short_names(sources: Sequence[Path | str], places: Sequence[object] = ()) -> list[str]:
    """Of paths, the last part that tells them apart, or else all of them. A run's name stays whole.

    Sources in different `places`, such as benchmarks, may get one name.
    """

    def part(source: Path | str, depth: int) -> str:
        if isinstance(source, str) and not _is_json(source):
            return source
        parts = Path(re.sub(r"(?i)\.(json|zip)$", "", os.path.abspath(source))).parts  # noqa: PTH100
        return parts[max(-depth, -len(parts))]

    for depth in range(1, max(len(Path(each).parts) for each in sources) + 2):
        names = [part(each, depth) for each in sources]
        if len(set(zip(names, places or [None] * len(names), strict=True))) == len(names):
            return names
    return list(map(str, sources))


def _is_json(name: str) -> bool:
    return name.lower().endswith(".json")
