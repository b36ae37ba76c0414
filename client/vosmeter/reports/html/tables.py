"""The page's tables of the summary, the groups and the objects, as the template draws them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vosmeter.reports.bootstrap import CONFIDENCE
from vosmeter.reports.comparison import verdict
from vosmeter.reports.html.subject import Subject, change
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter_common.results import wording
from vosmeter_common.text import counted, score_text

MEANINGS = {
    "J&F": "mean of J and F",
    "J&F_new": "mean of J and F_new",
    "G": "mean of J and F, seen and unseen",
    "Final": "mean of J&F, N-acc and T-acc",
    "J": "region overlap",
    "J_last": "J in the last quarter",
    "F": "contour accuracy",
    "F_new": "F, fit to the object's size",
    "T": "instability; low is good",
}
CHANGE = "B − A"


class Bar(NamedTuple):
    """A bar beside a row's name. Its places are in percent of the column's width."""

    zero: float
    left: float
    width: float
    is_worse: bool


class Row(NamedTuple):
    """A name, small text after it, and its cells."""

    name: str
    cells: Sequence[str]
    detail: str = ""
    subset: str = ""
    """The objects that a click on the name leaves in the list."""
    bar: Bar | None = None


class Table(NamedTuple):
    """A table of scores. Its header has a text for the names, and one for each cell."""

    header: Sequence[str]
    rows: Sequence[Row]
    bar_heading: str = ""


def headline_cards(subject: Subject) -> list[Row]:
    """The large figures at the top."""
    figures = wording.headline_figures(subject.results[0])
    if subject.comparison is None:
        return [Row(name, [score_text(value)], MEANINGS.get(name, "")) for name, value in figures.items()]
    return [
        Row(name, [score_text(each.change, signed=True)], f"{score_text(each.a)} → {score_text(each.b)}")
        for name in figures
        if (each := subject.comparison.differences.get(name))
    ]


def measure_table(subject: Subject) -> Table:
    """Each measure's statistics and the figures that have no card, or how each differs."""
    if subject.comparison is None:
        columns = zip(*wording.measure_rows(subject.results[0]), strict=True)
        (_, *header), *measures = zip(*(each for each in columns if any(each[1:])), strict=True)
        return Table(["measure", *header], [Row(name, cells) for name, *cells in measures])
    rows = []
    for name, each in subject.comparison.differences.items():
        ends = " to ".join(score_text(end, signed=True) for end in each.interval or ()) or "-"
        rows.append(Row(name, [*paired_cells([each.a, each.b]), ends, verdict(name, each)]))
    return Table(["measure", "A", "B", CHANGE, f"{CONFIDENCE:.0%} interval", "B is"], rows)


def group_table(subject: Subject) -> Table:
    """The means of each of the benchmark's groups. It has no rows where there are none."""
    means = {group: each.means for group, each in subject.results[0].groups.items()}
    if subject.comparison:
        changes = subject.comparison.groups.items()
        means = {group: {name: each.change for name, each in own.items()} for group, own in changes}
    names = [name for name in subject.results[0].means if any(name in each for each in means.values())]
    sizes = Counter(group for each in subject.objects for group in each.results[0].groups)
    rows = [
        Row(
            group,
            [score_text(own.get(name), signed=bool(subject.comparison)) for name in names],
            counted(sizes[group], "object") if sizes else "",
            f"group:{group}",
        )
        for group, own in means.items()
    ]
    return Table(["group", *(f"Δ{name}" if subject.comparison else name for name in names)], rows)


def paired_cells(values: list[float | None]) -> list[str]:
    """The texts of A, B and B minus A."""
    return [*map(score_text, values), score_text(change(values), signed=True)]


def object_columns(subject: Subject) -> list[str]:
    """The header of the table of objects."""
    if subject.comparison is None:
        return ["object", *_figures(subject)]
    return ["object", "A", "B", CHANGE, *["ΔT"] * _adds_t(subject)]


def object_values(subject: Subject, series: ObjectSeries) -> list[float | None]:
    """The numbers in an object's row."""
    means = [each.means for each in series.results]
    if subject.comparison is None:
        return [means[0].get(name) for name in _figures(subject)]
    ranked, t = ([each.get(name) for each in means] for name in (subject.ranking, "T"))
    return [*ranked, change(ranked), *[change(t)] * _adds_t(subject)]


def object_table(subject: Subject) -> Table:
    """A row for each object, in the subject's order."""
    rows = []
    for each in subject.objects:
        values = enumerate(object_values(subject, each))
        cells = [
            score_text(value, signed=bool(subject.comparison) and column > 1) for column, value in values
        ]
        rows.append(Row(each.sequence.name, cells, _which(each)))
    return Table(object_columns(subject), rows)


def thumbnail_row(series: ObjectSeries, index: int) -> Row:
    """The caption of an object's picture at one of its frames."""
    cells = [f"frame {series.frames[index]}"]
    for name, values in series.values.items():
        texts = (score_text(None if math.isnan(value) else value) for value in values[:, index].tolist())
        cells.append(f"{name} {' → '.join(texts)}")
    return Row(series.sequence.name, cells, _which(series))


def _figures(subject: Subject) -> list[str]:
    return sorted(subject.figures, key=lambda name: name != subject.ranking)


def _which(series: ObjectSeries) -> str:
    return series.results[0].text or f"object {series.id}"


def _adds_t(subject: Subject) -> bool:
    return "T" in subject.measures and subject.ranking != "T"
