"""What a page is about: one result, or two that are compared."""

import math
from dataclasses import dataclass
from functools import cached_property

from vosmeter.reports.comparison import Comparison
from vosmeter.reports.pictures.series import ObjectSeries, series_of
from vosmeter_common.results import Result, ranking
from vosmeter_common.stream import MEASURES


@dataclass(frozen=True)
class Subject:
    """The methods' results and names. With two, the first is the baseline A and the second is B."""

    results: tuple[Result, ...]
    names: tuple[str, ...]
    comparison: Comparison | None = None

    @cached_property
    def figures(self) -> list[str]:
        """The figures and measures that every method's objects have."""
        first, *others = map(ranking.object_figures, self.results)
        return [name for name in first if all(name in each for each in others)]

    @cached_property
    def measures(self) -> list[str]:
        """Those of J, F and T among the figures."""
        return [name for name in MEASURES if name in self.figures]

    @cached_property
    def ranking(self) -> str:
        """The figure by which objects and attributes are ranked."""
        names = [*map(ranking.ranking_measure, self.results), *self.figures]
        return next((name for name in names if name in self.figures), "")

    @cached_property
    def objects(self) -> list[ObjectSeries]:
        """The worst first or, in a comparison, those that changed most."""

        def rank(series: ObjectSeries) -> float:
            means = [each.means.get(self.ranking) for each in series.results]
            if (value := change(means) if self.comparison else means[0]) is None:
                return math.inf
            return -abs(value) if self.comparison else ranking.merit(self.ranking, value)

        sequences = zip(*(each.sequences for each in self.results), strict=True)
        return sorted((series for each in sequences for series in series_of(each)), key=rank)


def change(values: list[float | None]) -> float | None:
    """The second value minus the first, or None if either is undefined."""
    a, b = values
    return None if a is None or b is None else b - a
