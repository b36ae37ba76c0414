"""A measure's statistics, and their means over objects."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

_BLENDS = {"J&F": ("J", "F"), "J&F_new": ("J", "F_new")}


@dataclass(frozen=True, slots=True)
class Statistics:
    """None is undefined or not measured. An object's `values` line up with its frames."""

    mean: float | None = None
    recall: float | None = None
    decay: float | None = None
    values: tuple[float | None, ...] = field(default=(), repr=False)


class Scored:
    """Short names for the measures of an object, a sequence or a data set."""

    measures: Mapping[str, Statistics]
    """J, F and T as far as they were measured, and what the protocol adds, such as F_new and J_last."""

    @property
    def j(self) -> Statistics:
        return self.measures.get("J", Statistics())

    @property
    def f(self) -> Statistics:
        return self.measures.get("F", Statistics())

    @property
    def t(self) -> Statistics:
        return self.measures.get("T", Statistics())

    @property
    def j_and_f(self) -> float | None:
        return self.means.get("J&F")

    @property
    def blends(self) -> dict[str, float]:
        """J&F and J&F_new, where both halves were measured."""
        halves = {
            name: [self.measures.get(part, Statistics()).mean for part in parts]
            for name, parts in _BLENDS.items()
        }
        return {name: (j + f) / 2 for name, (j, f) in halves.items() if j is not None and f is not None}

    @property
    def means(self) -> dict[str, float | None]:
        return {**self.blends, **{name: statistics.mean for name, statistics in self.measures.items()}}


@dataclass(frozen=True)
class Summary(Scored):
    """A data set's figures."""

    measures: Mapping[str, Statistics]
    t_of_all: float | None = None
    """Set where T covers only DAVIS 2016's stable sequences: the mean over all of them."""
    given_blends: Mapping[str, float] | None = None
    """Set where the means are rounded, so that J&F is not made from rounded halves."""

    @property
    def blends(self) -> dict[str, float]:
        return super().blends if self.given_blends is None else dict(self.given_blends)


def mean_of(values: Iterable[float | None]) -> float | None:
    """Of the defined values. The sum is exact, so their order cannot change it."""
    defined = [value for value in values if value is not None]
    return math.fsum(defined) / len(defined) if defined else None


def mean_over(objects: Sequence[Scored]) -> dict[str, Statistics]:
    means = {}
    for name in dict.fromkeys(name for each in objects for name in each.measures):
        found = [each.measures[name] for each in objects if name in each.measures]
        means[name] = Statistics(
            mean_of(each.mean for each in found),
            mean_of(each.recall for each in found),
            mean_of(each.decay for each in found),
        )
    return means
