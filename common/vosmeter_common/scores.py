"""The scores of an object and of many objects, and the statistics that give them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

BLENDS = {"J&F": ("J", "F"), "J&F_new": ("J", "F_new")}
"""The figures that are the mean of two measures' means."""


@dataclass(frozen=True, slots=True)
class Statistics:
    """One measure's statistics. None is undefined or not measured."""

    mean: float | None = None
    recall: float | None = None
    decay: float | None = None
    values: tuple[float | None, ...] = field(default=(), repr=False)
    """For an object, one value for each of its frames."""


class Scored:
    """The scores of an object, a sequence or a data set, with short names for the usual ones."""

    measures: Mapping[str, Statistics]
    """J, F and T as far as they were measured, and what the protocol adds, such as F_new and J_last."""
    figures: Mapping[str, float | None]
    """Plain numbers: J&F, and what the protocol adds, such as G."""

    @property
    def j(self) -> Statistics:
        """Region similarity."""
        return self.measures.get("J", Statistics())

    @property
    def f(self) -> Statistics:
        """Contour accuracy."""
        return self.measures.get("F", Statistics())

    @property
    def t(self) -> Statistics:
        """Temporal instability. Lower is better."""
        return self.measures.get("T", Statistics())

    @property
    def j_and_f(self) -> float | None:
        """The mean of J's and F's means."""
        return self.figures.get("J&F")

    @property
    def means(self) -> dict[str, float | None]:
        """Every figure, and every measure's mean, by name."""
        return {**self.figures, **{name: statistics.mean for name, statistics in self.measures.items()}}

    def __post_init__(self) -> None:
        means = {name: each.mean for name, each in self.measures.items() if each.mean is not None}
        object.__setattr__(self, "figures", {**blends(means), **self.figures})


@dataclass(frozen=True)
class ObjectResult(Scored):
    """One object's scores over its scored frames."""

    sequence: str
    id: int
    frames: tuple[int, ...] = field(repr=False)
    measures: Mapping[str, Statistics]
    t_undefined: Mapping[int, str] = field(default_factory=dict, repr=False)
    """By frame, why its T is None."""
    proposal: int | None = None
    """The predicted id assigned to this object, where ids are proposals and it got a real one."""
    figures: Mapping[str, float | None] = field(default_factory=dict, repr=False)
    groups: tuple[str, ...] = ()
    """The benchmark's groups that it is in, such as "unseen"."""
    text: str | None = None
    """The expression that refers to it."""
    row_name: str | None = field(default=None, repr=False)
    """Its name in the benchmark's own files, where that is not `sequence_id`."""


@dataclass(frozen=True)
class Summary(Scored):
    """The scores of many objects together."""

    measures: Mapping[str, Statistics]
    figures: Mapping[str, float | None] = field(default_factory=dict)
    groups: Mapping[str, "Summary"] = field(default_factory=dict)
    """The plain means of each group that has an object."""


def blends(means: Mapping[str, Any]) -> dict[str, Any]:
    """J&F and J&F_new, where `means` has both halves as numbers or as arrays."""
    return {name: (means[j] + means[f]) / 2 for name, (j, f) in BLENDS.items() if j in means and f in means}


def mean(values: Sequence[float]) -> float:
    """The mean of one or more values. The sum is exact, so their order cannot change it."""
    return math.fsum(values) / len(values)


def mean_of(values: Iterable[float | None]) -> float | None:
    """The mean of the defined values, or None if there are none."""
    defined = [value for value in values if value is not None]
    return mean(defined) if defined else None


def mean_recall_decay(values: Sequence[float]) -> Statistics:
    """DAVIS's statistics of one or more frames' J or F."""
    edges = [(quarter * (len(values) - 1) + 2) // 4 for quarter in range(5)]
    decay = mean(values[: edges[1] + 1]) - mean(values[edges[3] :])
    return Statistics(mean(values), sum([each > 0.5 for each in values]) / len(values), decay, tuple(values))


def mean_over(objects: Sequence[Scored]) -> Summary:
    """The plain means of each statistic and figure, over the objects that have it."""
    measures = {}
    for name in dict.fromkeys(name for each in objects for name in each.measures):
        found = [each.measures[name] for each in objects if name in each.measures]
        measures[name] = Statistics(
            mean_of(each.mean for each in found),
            mean_of(each.recall for each in found),
            mean_of(each.decay for each in found),
        )
    figures = sorted({name for each in objects for name in each.figures} - BLENDS.keys())
    return Summary(measures, {name: mean_of(each.figures.get(name) for each in objects) for name in figures})
