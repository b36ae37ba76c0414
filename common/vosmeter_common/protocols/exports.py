"""The files of the DAVIS kit, on which most other kits model theirs."""

from collections.abc import Mapping, Sequence

from vosmeter_common.scores import ObjectResult, Summary
from vosmeter_common.text import csv_text, spreadsheet_text


def davis_files(
    summary: Summary, objects: Sequence[ObjectResult], set_name: str | None, decimals: int = 3
) -> dict[str, str]:
    """The two tables, and the scores.txt of the challenge's server."""
    statistics = statistics_columns(summary, ("J", "F"))
    scores = {"GlobalMean": summary.j_and_f} | {name.replace("-", ""): v for name, v in statistics.items()}
    tables = davis_tables({"J&F-Mean": summary.j_and_f} | statistics, objects, ("J", "F"), set_name, decimals)
    return tables | {"scores.txt": scores_text(scores)}


def statistics_columns(summary: Summary, measures: Sequence[str]) -> dict[str, float | None]:
    """`J-Mean`, `J-Recall`, `J-Decay`, and so on."""
    return {
        f"{name}-{part.title()}": getattr(summary.measures[name], part)
        for name in measures
        for part in ("mean", "recall", "decay")
    }


def davis_tables(
    overall: Mapping[str, float | None],
    objects: Sequence[ObjectResult],
    measures: Sequence[str],
    set_name: str | None,
    decimals: int = 3,
) -> dict[str, str]:
    """A table of one row with the `overall` figures, and one with each object's means of `measures`."""
    split = (set_name or "val").rpartition("/")[2]
    return {
        f"global_results-{split}.csv": csv_text([overall, (_text(v, decimals) for v in overall.values())]),
        f"per-sequence_results-{split}.csv": object_table(objects, measures, decimals),
    }


def object_table(objects: Sequence[ObjectResult], measures: Sequence[str], decimals: int = 3) -> str:
    """A CSV table with each object's means of `measures`."""
    rows = (
        [spreadsheet_text(row_name(each)), *(_text(each.means[name], decimals) for name in measures)]
        for each in objects
    )
    return csv_text([["Sequence", *(f"{name}-Mean" for name in measures)], *rows])


def scores_text(scores: Mapping[str, float | None]) -> str:
    """The `key: value` lines that CodaLab and Codabench read, without the undefined ones."""
    return "".join(f"{key}: {value:f}\n" for key, value in scores.items() if value is not None)


def row_name(result: ObjectResult) -> str:
    """An object's name in a benchmark's files, as in `bike-packing_1`."""
    return result.row_name or f"{result.sequence}_{result.id}"


def _text(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:.{decimals}f}"
