"""Two results on one truth: how much they differ, how surely, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vosmeter.reports.bootstrap import CONFIDENCE, RESAMPLES, change_intervals
from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded
from vosmeter.reports.rows import merit
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import Result


@dataclass(frozen=True, slots=True)
class Difference:
    """One measure's mean in both results."""

    a: float | None
    b: float | None
    change: float | None
    """B minus A."""
    interval: tuple[float, float] | None = None
    """The middle 95% of the change over resampled videos. None with fewer than two that count."""


@dataclass(frozen=True, slots=True)
class ObjectChange:
    sequence: str
    id: int
    differences: Mapping[str, Difference]


@dataclass(frozen=True)
class Comparison:
    protocol: str
    headline: tuple[str, ...]
    """The measures by which the objects are ranked and a gate decides."""
    differences: Mapping[str, Difference]
    objects: tuple[ObjectChange, ...]
    """Those that changed at all, the greatest change first."""
    sequences: int
    seed: int

    def regressions(
        self, max_drop: float | Mapping[str, float], *, confident: bool = False
    ) -> dict[str, float]:
        """By measure, how much worse B is, where that is more than tolerated. T is worse when it rises.

        One number applies to the headline. With `confident`, the whole interval must be past it.
        """
        tolerated = max_drop if isinstance(max_drop, Mapping) else dict.fromkeys(self.headline, max_drop)
        drops = {name: self._drop(name, confident) for name in tolerated}
        if not all(0 <= each <= 1 for each in tolerated.values()):
            raise refusal(Reason.BAD_OPTION, "a tolerated drop is between 0 and 1, not in percent")
        return {name: drop for name, drop in drops.items() if drop > tolerated[name]}

    def to_dict(self) -> dict[str, Any]:
        return {"format": 1, "confidence": CONFIDENCE, "resamples": RESAMPLES, **asdict(self)}

    def _drop(self, name: str, confident: bool) -> float:
        difference = self.differences.get(name)
        if difference is None or difference.change is None:
            known = ", ".join(each for each, found in self.differences.items() if found.change is not None)
            raise refusal(Reason.BAD_OPTION, f"{name!r} is not defined in both results; these are: {known}")
        if not confident:
            return -merit(name, difference.change)
        if difference.interval is None:
            raise refusal(Reason.BAD_OPTION, f"{name} has no interval, which needs two or more sequences")
        return min(-merit(name, end) for end in difference.interval)


def compare(a: ResultOrPath, b: ResultOrPath, *, seed: int = 0) -> Comparison:
    """Compare B with the baseline A, on the measures that both have. Each is a result or its JSON file."""
    a, b = loaded(a), loaded(b)
    check_comparable({"A": a, "B": b})
    names = [name for name in a.means if name in b.means]
    if not names:
        raise refusal(Reason.NOT_COMPARABLE, "A and B have no measure in common")
    headline = tuple(a.headline or b.headline) or (names[0],)
    intervals = change_intervals(a, b, seed)
    differences = {name: _difference(a.means[name], b.means[name], intervals.get(name)) for name in names}
    return Comparison(
        a.protocol, headline, differences, _changes(a, b, names, headline), len(a.sequences), seed
    )


def _difference(a: float | None, b: float | None, interval: tuple[float, float] | None = None) -> Difference:
    return Difference(a, b, None if a is None or b is None else b - a, interval)


def _changes(a: Result, b: Result, names: Sequence[str], headline: Sequence[str]) -> tuple[ObjectChange, ...]:
    changes = []
    for in_a, in_b in zip(a.objects, b.objects, strict=True):
        before, after = in_a.means, in_b.means
        differences = {name: _difference(before.get(name), after.get(name)) for name in names}
        if any(each.a != each.b for each in differences.values()):
            changes.append(ObjectChange(in_a.sequence, in_a.id, differences))

    def size(change: ObjectChange) -> list[float]:
        return [abs(change.differences[name].change or 0) for name in (*headline, *names) if name in names]

    return tuple(sorted(changes, key=size, reverse=True))
