"""One object's statistics over its scored frames."""

import math

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.native import Float64s
from vosmeter_common.results import Statistics
from vosmeter_common.results.summary import mean_of


def mean_recall_decay(scores: Float64s) -> Statistics:
    """Of one or more values of J or F."""
    values = scores.tolist()
    edges = [(quarter * (len(values) - 1) + 2) // 4 for quarter in range(5)]
    decay = _mean(values[: edges[1] + 1]) - _mean(values[edges[3] :])
    return Statistics(_mean(values), int(np.count_nonzero(scores > 0.5)) / len(values), decay, tuple(values))


def mean_of_defined(scores: Float64s) -> Statistics:
    """Of T, where NaN is undefined."""
    values = tuple(None if math.isnan(value) else value for value in scores.tolist())
    return Statistics(mean_of(values), values=values)


def disappearance_and_reappearance(
    scores: Float64s, visible: NDArray[np.bool_]
) -> tuple[float | None, float | None]:
    """The means over the stretches without the object, and with it, that follow the first stretch."""
    starts = np.flatnonzero(visible[1:] != visible[:-1]) + 1
    stretches = list(zip(visible[starts], np.split(scores, starts)[1:], strict=True))
    absent, present = (
        mean_of(_mean(stretch.tolist()) for shown, stretch in stretches if shown == wanted)
        for wanted in (False, True)
    )
    return absent, present


def _mean(values: list[float]) -> float:
    return math.fsum(values) / len(values)
