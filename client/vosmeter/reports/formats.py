"""A table of scores as text, Markdown, CSV or LaTeX. In each, a name stays text."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.text import aligned, csv_text, printable, score_text, spreadsheet_text

_LATEX_SPECIALS = str.maketrans(
    {each: "\\" + each for each in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "↓": r"$\downarrow$",
        # At the start of a row, these would be read as part of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


class Latex(str):
    """A label that is LaTeX already, and is not escaped there."""


@dataclass(frozen=True, slots=True)
class Cell:
    """One score. None is a gap."""

    value: float | None
    percent: bool = False
    interval: tuple[float, float] | None = None
    is_best: bool = False

    def text(self, value: float | None) -> str:
        """A number in this cell's unit: with three decimals, or as a percentage with one."""
        if value is None or not self.percent:
            return score_text(value)
        return f"{round(100 * value, 1) + 0.0:.1f}"


@dataclass(frozen=True, slots=True)
class Row:
    """A line of the table: one label, or a group's and its own, and then the scores."""

    labels: Sequence[str]
    cells: Sequence[Cell]
    keys: Sequence[str] = ()
    """The labels in a CSV file, where they differ."""


@dataclass(frozen=True, slots=True)
class Column:
    """A column of scores. Neighbours with the same `group` stand under one heading."""

    label: str
    group: str = ""
    lower_is_better: bool = False

    @property
    def heading(self) -> str:
        """The label, with an arrow if the lowest score is the best."""
        return f"{self.label} ↓" if self.lower_is_better else self.label


@dataclass(frozen=True, slots=True)
class Table:
    """Scores with their labels. `corner` heads the rows' labels, as `corner_keys` does in a CSV file."""

    corner: Sequence[str]
    corner_keys: Sequence[str]
    columns: Sequence[Column]
    rows: Sequence[Row]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading that spans columns, with their number."""
        spans = itertools.groupby(column.group for column in self.columns)
        return [(group, len(list(members))) for group, members in spans if group]

    def body(self, escape: Callable[[str], str], show: Callable[[Cell], str]) -> Iterator[list[str]]:
        """Each row's texts. A group is named on its first row only."""
        for above, row in zip([None, *self.rows], self.rows, strict=False):
            first, *labels = row.labels
            labels = ["" if above and above.labels[0] == first else first, *labels]
            yield [*map(escape, labels), *map(show, row.cells)]


def with_best(cells: Sequence[Cell], *, lower_is_better: bool) -> list[Cell]:
    """The cells, with all marked that print like the best. A score without a rival is not marked."""
    values = [cell.value for cell in cells if cell.value is not None]
    if len(values) < 2:
        return list(cells)
    best = min(values) if lower_is_better else max(values)
    return [replace(cell, is_best=cell.text(cell.value) == cell.text(best)) for cell in cells]


def _shown(cell: Cell, best: str, interval: str = " [%s, %s]") -> str:
    text = best % cell.text(cell.value) if cell.is_best else cell.text(cell.value)
    return text + interval % tuple(map(cell.text, cell.interval)) if cell.interval else text


def _text(table: Table) -> str:
    header = [*table.corner, *(column.heading for column in table.columns)]
    rows = [header, *table.body(str, lambda cell: _shown(cell, "*%s"))]
    first = len(table.corner)
    if not table.groups:
        return "".join(f"{line}\n" for line in aligned(rows, labels=first))
    # Each group's columns become one, which its heading stands above.
    parts = [["", *aligned([row[:first] for row in rows])]]
    for group, count in table.groups:
        lines = aligned([row[first : first + count] for row in rows], labels=0)
        parts.append([f"| {line}" for line in (group, *lines)])
        first += count
    return "".join(f"{line}\n" for line in aligned(list(zip(*parts, strict=True)), labels=len(parts)))


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))

    header = [*table.corner, *(f"{column.group} {column.heading}".lstrip() for column in table.columns)]
    rule = [":--"] * len(table.corner) + ["--:"] * len(table.columns)
    body = table.body(escape, lambda cell: _shown(cell, "**%s**"))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (map(escape, header), rule, *body))


def _csv(table: Table) -> str:
    """Unrounded unless in percent, and blank where undefined. An interval's ends get columns of their own."""
    has_intervals = any(cell.interval for row in table.rows for cell in row.cells)
    endings = ["", " low", " high"] if has_intervals else [""]

    def numbers(cell: Cell) -> list[object]:
        values = [cell.value, *(cell.interval or (None, None))][: len(endings)]
        return [cell.text(each) if cell.percent and each is not None else each for each in values]

    names = (f"{each.group} {each.label}{ending}".lstrip() for each in table.columns for ending in endings)
    rows = (
        [*map(spreadsheet_text, row.keys or row.labels), *itertools.chain(*map(numbers, row.cells))]
        for row in table.rows
    )
    return csv_text([[*table.corner_keys, *map(spreadsheet_text, names)], *rows])


def _latex(table: Table) -> str:
    """For the booktabs package."""

    def escape(text: str) -> str:
        return text if isinstance(text, Latex) else printable(text).translate(_LATEX_SPECIALS)

    def show(cell: Cell) -> str:
        text = _shown(cell, r"\textbf{%s}", r" {\scriptsize[%s, %s]}")
        return "--" if cell.value is None else text.replace("-", "$-$")

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    labels = len(table.corner)
    lines = [rf"\begin{{tabular}}{{{'l' * labels}{'r' * len(table.columns)}}}", r"\toprule"]
    if table.groups:
        spans = [rf"\multicolumn{{{count}}}{{c}}{{{escape(group)}}}" for group, count in table.groups]
        ends = itertools.accumulate((count for _, count in table.groups), initial=labels)
        rules = (rf"\cmidrule(lr){{{before + 1}-{last}}}" for before, last in itertools.pairwise(ends))
        lines += [line([""] * labels + spans), " ".join(rules)]
    lines.append(line([*map(escape, table.corner), *(escape(column.heading) for column in table.columns)]))
    for number, cells in enumerate(table.body(escape, show)):
        starts_group = number == 0 or (labels > 1 and bool(cells[0]))
        lines += [r"\midrule"] * starts_group + [line(cells)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


_FORMATS = {"text": _text, "markdown": _markdown, "csv": _csv, "latex": _latex}


def formatted(table: Table, format: str) -> str:
    """The table as text, markdown, csv or latex."""
    if format not in _FORMATS:
        raise refusal(Reason.BAD_OPTION, f"a table has one of the formats {', '.join(_FORMATS)}")
    return _FORMATS[format](table)
