"""Results as pandas tables. pandas is no dependency: whoever asks for one has it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vosmeter_common.results.data import ResultData
from vosmeter_common.results.wording import Labelled


def objects_frame(result: ResultData) -> Any:
    """A row for each object, with its figures, and each measure's mean, recall and decay."""
    rows = []
    for each in result.objects:
        parts = {
            f"{name}/{part}": value
            for name, statistics in each.measures.items()
            for part in ("recall", "decay")
            if (value := getattr(statistics, part)) is not None
        }
        rows.append(each.means | parts)
    labels = label_columns(result.objects) | {"frames": [len(each.frames) for each in result.objects]}
    return data_frame(labels, rows)


def frames_frame(result: ResultData) -> Any:
    """A row for each scored frame of each object, with the measures that have a value for each frame."""
    objects = [each for each in result.objects for _ in each.frames]
    rows = [
        {name: statistics.values[index] for name, statistics in each.measures.items() if statistics.values}
        for each in result.objects
        for index in range(len(each.frames))
    ]
    numbers = [number for each in result.objects for number in each.frames]
    return data_frame(label_columns(objects) | {"frame": numbers}, rows)


def label_columns(objects: Sequence[Labelled]) -> dict[str, list[Any]]:
    """`sequence` and `id`, and `groups` and `text` if any object has them."""
    described = {
        "groups": [", ".join(each.groups) for each in objects],
        "text": [each.text or "" for each in objects],
    }
    named: dict[str, list[Any]] = {
        "sequence": [each.sequence for each in objects],
        "id": [each.id for each in objects],
    }
    return named | {title: texts for title, texts in described.items() if any(texts)}


def data_frame(labels: Mapping[str, list[Any]], scores: Iterable[Mapping[str, float | None]]) -> Any:
    """A `pandas.DataFrame` of these columns, and then of these rows' scores. What is undefined is NaN."""
    import pandas

    return pandas.DataFrame(labels).join(pandas.DataFrame(scores, dtype=float))
