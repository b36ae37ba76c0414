"""Which of a result's objects are the worst."""

import math

from vosmeter_common.protocols import higher_is_better
from vosmeter_common.results.data import ResultData
from vosmeter_common.scores import ObjectResult


def object_figures(result: ResultData) -> list[str]:
    """The names of the summary's figures and measures that single objects have too."""
    known = {name for each in result.objects for name in each.means}
    return [name for name in result.means if name in known]


def ranking_measure(result: ResultData) -> str:
    """What objects are ranked by: the headline's first figure that they have, or else J&F or a measure."""
    names = object_figures(result)
    return next(name for name in (*result.headline, "J&F", *result.measures) if name in names or not names)


def merit(measure: str, value: float) -> float:
    """A score or a difference, with its sign turned so that higher is better."""
    return value if higher_is_better(measure) else -value


def worst_first(result: ResultData) -> list[ObjectResult]:
    """All objects in the order of `ranking_measure`. Those that lack it come last."""
    measure = ranking_measure(result)

    def rank(each: ObjectResult) -> float:
        mean = each.means.get(measure)
        return math.inf if mean is None else merit(measure, mean)

    return sorted(result.objects, key=rank)
