"""A stored run's summary, whole or as a hidden data set releases it."""

from collections.abc import Iterable
from dataclasses import replace

from vosmeter_common.results import Result, SequenceResult, Statistics, Summary


def summary_of(sequences: Iterable[SequenceResult]) -> Summary:
    return Result.of(map(_without_frames, sequences)).summary


def rounded_means(summary: Summary, decimals: int) -> Summary:
    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, decimals)

    return Summary(
        {name: Statistics(rounded(each.mean)) for name, each in summary.measures.items()},
        {name: rounded(value) for name, value in summary.figures.items()},
        {name: rounded_means(each, decimals) for name, each in summary.groups.items()},
    )


def _without_frames(sequence: SequenceResult) -> SequenceResult:
    """All that a summary needs, so that a large run is never in memory whole."""
    objects = []
    for each in sequence.objects:
        measures = {name: replace(statistics, values=()) for name, statistics in each.measures.items()}
        objects.append(replace(each, frames=(), measures=measures, t_undefined={}))
    return replace(sequence, objects=tuple(objects))
