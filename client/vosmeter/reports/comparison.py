"""Two results on one truth: how much they differ, how surely, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded
from vosmeter.reports.rows import merit
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import Result, davis2016

CONFIDENCE = 0.95
RESAMPLES = 10_000
_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True, slots=True)
class Difference:
    """One measure's mean in both results."""

    a: float | None
    b: float | None
    change: float | None
    """B minus A."""
    interval: tuple[float, float] | None = None
    """The middle 95% of the change over resampled sequences. None with fewer than two that count."""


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
    intervals = _intervals(a, b, names, seed)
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


def _intervals(a: Result, b: Result, names: Sequence[str], seed: int) -> dict[str, tuple[float, float]]:
    """A paired percentile bootstrap. Whole sequences are drawn, as their objects are not independent."""
    if not a.sequences:
        return {}
    (sums_a, counts_a), (sums_b, counts_b) = _totals(a, names), _totals(b, names)
    rng, count = np.random.default_rng(seed), len(a.sequences)
    batches = []
    for batch in np.array_split(np.arange(RESAMPLES), -(-RESAMPLES * count // _DRAWS_AT_ONCE)):
        times_drawn = rng.multinomial(count, np.full(count, 1 / count), len(batch)).astype(np.float64)
        with np.errstate(invalid="ignore"):  # a draw may hold no object for which a measure is defined
            mean_a = (times_drawn @ sums_a) / (times_drawn @ counts_a)
            mean_b = (times_drawn @ sums_b) / (times_drawn @ counts_b)
        batches.append(mean_b - mean_a)
    changes, tail = np.concatenate(batches), (1 - CONFIDENCE) / 2
    intervals = {}
    for column, name in enumerate(names):
        if np.count_nonzero(counts_a[:, column] * counts_b[:, column]) > 1:
            low, high = np.nanquantile(changes[:, column], [tail, 1 - tail])
            intervals[name] = float(low), float(high)
    return intervals


def _totals(result: Result, names: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """By sequence and measure, the sum and the number of the objects' means that the summary covers."""
    sums, counts = np.zeros((2, len(result.sequences), len(names)))
    for row, sequence in enumerate(result.sequences):
        covers_t = result.summary.t_of_all is None or sequence.name in davis2016.STABLE
        for means in (each.means for each in sequence.objects):
            for column, name in enumerate(names):
                if (mean := means.get(name)) is not None and (covers_t or name != "T"):
                    sums[row, column] += mean
                    counts[row, column] += 1
    return sums, counts
