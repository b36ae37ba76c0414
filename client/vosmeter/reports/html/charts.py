"""The numbers from which page.js draws its charts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from vosmeter.reports.correlation import correlations
from vosmeter_common.results import AttributeScores, ObjectResult, Result
from vosmeter_common.stream import MEASURES
from vosmeter_common.text import printable

_PERCENTS = np.arange(0, 101, 2)


def chart_data(
    result: Result, objects: Sequence[ObjectResult], attributes: Mapping[str, AttributeScores]
) -> dict[str, Any]:
    measures = [name for name in MEASURES if name in result.measures]
    return {
        "measures": measures,
        "objects": [_object(each, measures) for each in objects],
        "overall": {
            "percents": _PERCENTS.tolist(),
            "values": {name: _thousandths(mean_over_time(objects, name)) for name in measures},
        },
        "attributes": [
            {"label": printable(tag) + "*" * each.derived, "means": each.means}
            for tag, each in attributes.items()
        ],
        "correlations": [{"x": x, "y": y, "r": r} for (x, y), r in correlations(result).items() if objects],
    }


def mean_over_time(objects: Sequence[ObjectResult], measure: str) -> list[float | None]:
    """Stretch every object's frames over 0 to 100%, and average the values that are defined."""
    sums, counts = np.zeros((2, len(_PERCENTS)))
    for each in objects:
        if values := each.measures[measure].values:
            nearest = np.rint(_PERCENTS / 100 * (len(values) - 1)).astype(int)
            sampled = np.array([values[index] for index in nearest.tolist()], np.float64)
            sums += np.nan_to_num(sampled)
            counts += ~np.isnan(sampled)
    return [
        total / count if count else None for total, count in zip(sums.tolist(), counts.tolist(), strict=True)
    ]


def _object(result: ObjectResult, measures: Sequence[str]) -> dict[str, Any]:
    return {
        "sequence": printable(result.sequence),
        "id": result.id,
        "frames": result.frames,
        "means": {name: result.measures[name].mean for name in measures},
        "values": {name: _thousandths(result.measures[name].values) for name in measures},
    }


def _thousandths(values: Iterable[float | None]) -> list[int | None]:
    """A fifth of the bytes of a full float."""
    return [None if value is None else round(value * 1000) for value in values]
