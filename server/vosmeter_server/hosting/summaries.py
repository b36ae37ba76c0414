"""A stored run's summary, whole or as a hidden data set releases it."""

from collections.abc import Iterable
from dataclasses import replace

from vosmeter_common.results import Provenance, Result, SequenceResult, Statistics, Summary


def summary_of(results: Iterable[Result], decimals: int | None = None) -> Result:
    """The summary of stored results, with the versions that scored them. `decimals` leaves rounded means."""
    sequences: list[SequenceResult] = []
    versions = set()
    for each in results:
        sequences += map(_without_frames, each.sequences)
        versions.add(each.provenance.scorer_version)
    whole = Result.of(sequences)
    summary = whole.summary if decimals is None else _rounded_means(whole.summary, decimals)
    return Result(whole.protocol, summary, provenance=Provenance(", ".join(sorted(versions))))


def _rounded_means(summary: Summary, decimals: int) -> Summary:
    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, decimals)

    return Summary(
        {name: Statistics(rounded(each.mean)) for name, each in summary.measures.items()},
        {name: rounded(value) for name, value in summary.figures.items()},
        {name: _rounded_means(each, decimals) for name, each in summary.groups.items()},
    )


def _without_frames(sequence: SequenceResult) -> SequenceResult:
    """All that a summary needs, so that a large run is never in memory whole."""
    objects = []
    for each in sequence.objects:
        measures = {name: replace(statistics, values=()) for name, statistics in each.measures.items()}
        objects.append(replace(each, frames=(), measures=measures, t_undefined={}))
    return replace(sequence, objects=tuple(objects))
