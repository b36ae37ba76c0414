"""The names that tables show: of results and predictions, from their paths, and of figures."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path


def short_names(sources: Sequence[Path | str], places: Sequence[object] = ()) -> list[str]:
    """Of paths, the last part that tells them apart, or else all of them. A run's name stays whole.

    Sources in different `places`, such as benchmarks, may get one name.
    """

    def part(source: Path | str, depth: int) -> str:
        if isinstance(source, str) and not is_json(source):
            return source
        parts = Path(re.sub(r"(?i)\.(json|zip)$", "", os.path.abspath(source))).parts  # noqa: PTH100
        return parts[max(-depth, -len(parts))]

    for depth in range(1, max(len(Path(each).parts) for each in sources) + 2):
        names = [part(each, depth) for each in sources]
        if len(set(zip(names, places or [None] * len(names), strict=True))) == len(names):
            return names
    return list(map(str, sources))


def each_figure_once(names: Collection[str]) -> list[str]:
    """The names, without a group's `unseen/J` where the benchmark has its own `J_unseen`."""
    return [each for each in names if "/" not in each or "_".join(each.split("/")[::-1]) not in names]


def is_json(name: str) -> bool:
    """Whether an argument names a JSON file, and so no run."""
    return name.lower().endswith(".json")
