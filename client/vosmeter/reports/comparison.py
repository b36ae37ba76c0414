"""Two results on one truth: how much they differ, how surely, and where."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from vosmeter.reports.bootstrap import CONFIDENCE, RESAMPLES, Interval, change_intervals
from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded
from vosmeter.reports.names import each_figure_once
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results.ranking import merit
from vosmeter_common.results.tables import data_frame, label_columns
from vosmeter_common.results.wording import OBJECTS_SHOWN, Block, Grid, as_html, as_text, object_grid
from vosmeter_common.scores import Scored
from vosmeter_common.text import counted, score_text


@dataclass(frozen=True, slots=True)
class Difference:
    """One measure's mean in both results."""

    a: float | None
    b: float | None
    change: float | None
    """B minus A."""
    interval: Interval | None = None
    """The middle 95% of the change over resampled videos. None with fewer than two that count."""

    @property
    def shows(self) -> bool:
        """Whether the change shows in three decimals, or only one result defines the measure."""
        return self.a != self.b if self.change is None else _shows(self.change)


@dataclass(frozen=True, slots=True)
class ObjectChange:
    """One object in both results."""

    sequence: str
    id: int
    differences: Mapping[str, Difference]
    groups: tuple[str, ...] = ()
    text: str | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
    """Result B against the baseline A. `comparison["bear"]` gives one sequence's objects."""

    protocol: str
    headline: tuple[str, ...]
    """The measures by which the objects are ranked and a gate decides."""
    differences: Mapping[str, Difference]
    groups: Mapping[str, Mapping[str, Difference]]
    """The differences within each of the benchmark's groups."""
    objects: tuple[ObjectChange, ...]
    """Those with a change that shows in three decimals, the greatest change first."""
    unchanged: tuple[ObjectChange, ...]
    """The other objects."""
    sequences: int
    seed: int

    __iter__ = None  # or Python would iterate by looking up 0, 1, 2

    def __getitem__(self, sequence: str) -> tuple[ObjectChange, ...]:
        if not (found := tuple(each for each in self._all_objects() if each.sequence == sequence)):
            raise KeyError(sequence)
        return found

    def __repr__(self) -> str:
        shown = [name for name in self.headline if name in self.differences] or [next(iter(self.differences))]
        changes = ", ".join(
            f"{name} {score_text(self.differences[name].change, signed=True)}" for name in shown
        )
        return f"<Comparison {self.protocol}: {changes}; {counted(len(self.objects), 'object')} changed>"

    def __str__(self) -> str:
        return as_text(comparison_blocks(self))

    def _repr_html_(self) -> str:
        return as_html(comparison_blocks(self))

    def regressions(
        self, max_drop: float | Mapping[str, float], *, confident: bool = False
    ) -> dict[str, float]:
        """By measure, how much worse B is, where that is more than tolerated. T is worse when it rises.

        One number applies to the headline, and `unseen/J` names a group's measure. With `confident`, the
        whole interval must be past it.
        """
        tolerated = max_drop if isinstance(max_drop, Mapping) else dict.fromkeys(self.headline, max_drop)
        drops = {name: self._drop(name, confident) for name in tolerated}
        if not all(0 <= each <= 1 for each in tolerated.values()):
            raise refusal(Reason.BAD_OPTION, "a tolerated drop is between 0 and 1, not in percent")
        return {name: drop for name, drop in drops.items() if drop > tolerated[name]}

    @property
    def all_differences(self) -> dict[str, Difference]:
        """`differences`, and then each group's under names such as `unseen/J`."""
        grouped = {
            f"{group}/{name}": each for group, own in self.groups.items() for name, each in own.items()
        }
        return {**self.differences, **grouped}

    def to_dict(self) -> dict[str, Any]:
        """The document that `vosmeter compare --json` writes. It lists the objects that changed."""
        document = asdict(replace(self, unchanged=()))
        del document["unchanged"]
        return {"format": 1, "confidence": CONFIDENCE, "resamples": RESAMPLES, **document}

    def to_pandas(self, *, summary: bool = False) -> Any:
        """A `pandas.DataFrame` with a row for each object, and columns such as `J/a`, `J/b` and `J/change`.

        With `summary`, a row for each measure, with `a`, `b`, `change`, and the interval's `low` and `high`.
        """
        if summary:
            named = self.all_differences
            ends = (
                dict(zip(("low", "high"), d.interval or (None, None), strict=True)) for d in named.values()
            )
            rows = (_parts(each) | interval for each, interval in zip(named.values(), ends, strict=True))
            return data_frame({"measure": list(named)}, rows)
        objects = self._all_objects()
        rows = (
            {
                f"{name}/{part}": value
                for name, d in each.differences.items()
                for part, value in _parts(d).items()
            }
            for each in objects
        )
        return data_frame(label_columns(objects), rows)

    def _all_objects(self) -> list[ObjectChange]:
        return sorted((*self.objects, *self.unchanged), key=lambda each: (each.sequence, each.id))

    def _drop(self, name: str, confident: bool) -> float:
        named = self.all_differences
        difference = named.get(name)
        if difference is None or difference.change is None:
            known = ", ".join(each for each, found in named.items() if found.change is not None)
            raise refusal(Reason.BAD_OPTION, f"{name!r} is not defined in both results; these are: {known}")
        if not confident:
            return -merit(name, difference.change)
        if difference.interval is None:
            raise refusal(Reason.BAD_OPTION, f"{name} has no interval, which needs two or more videos")
        return min(-merit(name, end) for end in difference.interval)


def compare(a: ResultOrPath, b: ResultOrPath, *, seed: int = 0) -> Comparison:
    """B against the baseline A, on the measures that both have. Each is a result or its JSON file."""
    a, b = loaded(a), loaded(b)
    check_comparable({"A": a, "B": b})
    intervals = change_intervals(a, b, seed)
    if not (differences := _differences(a, b, intervals)):
        raise refusal(Reason.NOT_COMPARABLE, "A and B have no measure in common")
    headline = tuple(a.headline or b.headline) or (next(iter(differences)),)
    groups = {
        name: _differences(each, b.groups[name], intervals, f"{name}/")
        for name, each in a.groups.items()
        if name in b.groups
    }
    changed, unchanged = list[ObjectChange](), list[ObjectChange]()
    for one, other in zip(a.objects, b.objects, strict=True):
        change = ObjectChange(one.sequence, one.id, _differences(one, other, {}), one.groups, one.text)
        (changed if any(each.shows for each in change.differences.values()) else unchanged).append(change)
    order = [*headline, "J&F", *differences]
    changed.sort(key=lambda each: [-abs(_of(each, name).change or 0) for name in order])
    return Comparison(
        a.protocol, headline, differences, groups, tuple(changed), tuple(unchanged), len(a.sequences), seed
    )


def comparison_blocks(comparison: Comparison) -> list[Block]:
    """A comparison in words and tables, for `print`, the terminal and notebooks alike."""
    scope = counted(comparison.sequences, "sequence") if comparison.sequences else "a hidden data set"
    rows = [["", "A", "B", "B - A", f"{CONFIDENCE:.0%} interval", "B is"]]
    for name, each in _shown_differences(comparison).items():
        ends = " to ".join(score_text(end, signed=True) for end in each.interval or ()) or "-"
        rows.append([name, *_texts(each), ends, verdict(name, each)])
    facts = [f"Protocol: {comparison.protocol}, on {scope}", protocol_named(comparison.protocol).caveat]
    return [list(filter(None, facts)), Grid(rows), *_changed_objects(comparison)]


def _shown_differences(comparison: Comparison) -> dict[str, Difference]:
    """The rows of a comparison's summary: each figure once, and the headline first."""
    named = comparison.all_differences
    names = sorted(each_figure_once(named), key=lambda name: name not in comparison.headline)
    return {name: named[name] for name in names}


def _changed_objects(comparison: Comparison) -> Iterator[Block]:
    if not comparison.objects:
        yield [] if any(each.shows for each in comparison.all_differences.values()) else ["No difference."]
        return
    shown = comparison.objects[:OBJECTS_SHOWN]
    names = dict.fromkeys([*comparison.headline, "J&F", *comparison.differences])
    first, *others = (name for name in names if any(name in each.differences for each in shown))
    scores = [[f"{first} of A", f"{first} of B", "B - A", *others]]
    for each in shown:
        changes = (score_text(_of(each, name).change, signed=True) for name in others)
        scores.append([*_texts(_of(each, first)), *changes])
    yield [f"{counted(len(comparison.objects), 'object')} changed. The greatest changes:"]
    yield object_grid(shown, scores)


def _differences(
    a: Scored, b: Scored, intervals: Mapping[str, Interval], prefix: str = ""
) -> dict[str, Difference]:
    after = b.means
    pairs = {name: (value, after[name]) for name, value in a.means.items() if name in after}
    return {
        name: Difference(
            one, other, None if one is None or other is None else other - one, intervals.get(prefix + name)
        )
        for name, (one, other) in pairs.items()
    }


def _of(change: ObjectChange, name: str) -> Difference:
    return change.differences.get(name, Difference(None, None, None))


def _parts(difference: Difference) -> dict[str, float | None]:
    return {"a": difference.a, "b": difference.b, "change": difference.change}


def _texts(difference: Difference) -> Sequence[str]:
    return [score_text(difference.a), score_text(difference.b), score_text(difference.change, signed=True)]


def _shows(change: float) -> bool:
    return score_text(change) != score_text(0)


def verdict(name: str, difference: Difference) -> str:
    """What the interval says of B, in a word or two."""
    if difference.interval is None:
        return ""
    if not any(map(_shows, difference.interval)):
        return "the same"
    low, high = sorted(merit(name, round(end, 3)) for end in difference.interval)  # as printed
    return "better" if low > 0 else "worse" if high < 0 else "unclear"
