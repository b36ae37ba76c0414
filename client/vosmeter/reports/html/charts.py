"""The numbers from which the page's scripts draw its charts."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from vosmeter.reports.correlation import correlations
from vosmeter.reports.html.subject import Subject
from vosmeter.reports.pictures.series import ObjectSeries, Scores

_PERCENTS = np.arange(0, 101, 2)


def time_charts(subject: Subject) -> dict[str, Any]:
    """The measures that have a value a frame, the tops of their axes, and their means over time."""
    objects = subject.objects
    names = [name for name in subject.results[0].measures if all(name in each.values for each in objects)]
    means = {name: mean_over_time(objects, name) for name in names}
    return {
        "measures": names,
        "tops": {name: _top(name, (each.values[name] for each in objects)) for name in names},
        "overall": {
            "percents": _PERCENTS.tolist(),
            "values": by_method(means, len(subject.results)),
            "tops": {name: _top(name, [means[name]]) for name in names},
        },
    }


def mean_over_time(objects: Sequence[ObjectSeries], measure: str) -> Scores:
    """Each method's mean of the defined values, once every object's frames are stretched over 0 to 100%."""
    sampled = np.array(
        [
            each.values[measure][:, np.rint(_PERCENTS / 100 * (len(each.frames) - 1)).astype(int)]
            for each in objects
        ]
    )
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(sampled, axis=0) / (~np.isnan(sampled)).sum(axis=0))


def by_method(values: dict[str, Scores], methods: int) -> list[dict[str, list[int | None]]]:
    """For each method, each measure's values in thousandths, which take a fifth of a float's bytes."""

    def thousandths(row: Scores) -> list[int | None]:
        return [None if math.isnan(each) else round(1000 * round(each, 3)) for each in row.tolist()]

    return [{name: thousandths(rows[method]) for name, rows in values.items()} for method in range(methods)]


def scatters(subject: Subject) -> dict[str, list[dict[str, Any]]]:
    """By title, the two axes of each chart that has a point for every object."""

    def axis(measure: str, method: int, title: str) -> dict[str, Any]:
        means = [[result.means.get(measure) for result in each.results] for each in subject.objects]
        values = [None if each[method] is None else round(each[method] or 0, 3) for each in means]
        return {"title": title, "values": values, "top": _top(measure, [np.array(means, np.float64)])}

    if subject.comparison:
        return {
            f"{name} of B against A": [axis(name, 0, f"{name} of A"), axis(name, 1, f"{name} of B")]
            for name in subject.measures
        }
    return {
        f"{y} against {x}" + ("" if r is None else f" (r = {r:.2f})"): [axis(x, 0, x), axis(y, 0, y)]
        for (x, y), r in correlations(subject.results[0]).items()
    }


def _top(measure: str, values: Iterable[Scores]) -> float:
    """The top of a measure's axis. T has no upper bound, and the others end at 1."""
    if measure != "T":
        return 1
    highest = max(np.nanmax(each, initial=0) for each in values)
    return math.ceil(highest) if highest > 0.5 else 0.5
