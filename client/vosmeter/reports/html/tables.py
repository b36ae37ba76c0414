"""The page's tables of the summary, the groups and the objects, as the template draws them."""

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
    "J": "region overlap",
    "J_last": "J in the last quarter",
    "F": "contour accuracy",
    "F_new": "contour accuracy, fit to the object's size",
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
    """The header has a text for the names, and one for each cell."""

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
        result = subject.results[0]
        (_, *header), *measures = wording.measure_rows(result)
        rows = [Row(name, cells) for name, *cells in measures]
        shown = {*wording.headline_figures(result), *(each.name for each in rows)}
        rows += (
            Row(name, [score_text(each), "", ""])
            for name, each in result.figures.items()
            if name not in shown
        )
        return Table(["measure", *header], rows)
    rows = []
    for name, each in subject.comparison.differences.items():
        ends = " to ".join(score_text(end, signed=True) for end in each.interval or ()) or "-"
        rows.append(Row(name, [*paired_cells([each.a, each.b]), ends, verdict(name, each)]))
    return Table(["measure", "A", "B", CHANGE, f"{CONFIDENCE:.0%} interval", "B is"], rows)


def group_table(subject: Subject) -> Table:
    """The means of each of the benchmark's groups. It has no rows where there are none."""
    groups = subject.results[0].groups
    found = [[result.groups[name].means for result in subject.results] for name in groups]
    names = [name for name in next(iter(found), [{}])[0] if all(name in each for each in found[0])]
    rows = []
    for group, means in zip(groups, found, strict=True):
        members = sum(group in each.results[0].groups for each in subject.objects)
        values = [[each.get(name) for each in means] for name in names]
        cells = [paired_cells(each)[-1] if subject.comparison else score_text(each[0]) for each in values]
        rows.append(Row(group, cells, counted(members, "object") if members else "", f"group:{group}"))
    return Table(["group", *(f"Δ{name}" if subject.comparison else name for name in names)], rows)


def paired_cells(values: list[float | None]) -> list[str]:
    """The texts of A, B and B minus A."""
    return [*map(score_text, values), score_text(change(values), signed=True)]


def object_columns(subject: Subject) -> list[str]:
    """The header of the table of objects."""
    if subject.comparison is None:
        return ["object", *subject.figures]
    return [
        "object",
        f"{subject.ranking} of A",
        f"{subject.ranking} of B",
        CHANGE,
        *["ΔT"] * _adds_t(subject),
    ]


def object_values(subject: Subject, series: ObjectSeries) -> list[float | None]:
    """The numbers in an object's row."""
    means = [each.means for each in series.results]
    if subject.comparison is None:
        return [means[0].get(name) for name in subject.figures]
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
        texts = (score_text(None if value != value else value) for value in values[:, index].tolist())
        cells.append(f"{name} {' → '.join(texts)}")
    return Row(series.sequence.name, cells, _which(series))


def _which(series: ObjectSeries) -> str:
    return series.results[0].text or f"object {series.id}"


def _adds_t(subject: Subject) -> bool:
    return "T" in subject.measures and subject.ranking != "T"
