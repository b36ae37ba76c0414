"""A table of methods as text, Markdown, CSV or LaTeX. In each, a name stays text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
        # At the start of a row, these would be read as part of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


@dataclass(frozen=True, slots=True)
class Row:
    group: str
    label: str
    values: Sequence[float | None]
    best: float | None = None

    def cells(self, emphasis: str) -> list[str]:
        """`emphasis` wraps every value that prints like the best."""
        texts = map(score_text, self.values)
        best = None if self.best is None else score_text(self.best)
        return [emphasis % text if text == best else text for text in texts]


@dataclass(frozen=True, slots=True)
class Table:
    protocol: str
    methods: Sequence[str]
    rows: Sequence[Row]

    def cells(self, escape: Callable[[str], str], emphasis: str) -> list[list[str]]:
        """With a header. A group is named on its first row only."""
        lines = [[escape(printable(name)) for name in (self.protocol, "", *self.methods)]]
        for above, row in zip([None, *self.rows], self.rows, strict=False):
            group = "" if above and above.group == row.group else row.group
            lines.append([escape(printable(group)), row.label, *row.cells(emphasis)])
        return lines


def _text(table: Table) -> str:
    return "".join(f"{line}\n" for line in aligned(table.cells(str, "*%s"), labels=2))


def _markdown(table: Table) -> str:
    header, *body = table.cells(lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text), "**%s**")
    rule = [":--", ":--", *["--:"] * len(table.methods)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, rule, *body))


def _csv(table: Table) -> str:
    """Unrounded, and blank where undefined."""
    header = ["measure", "statistic", *map(spreadsheet_text, table.methods)]
    return csv_text([header, *([spreadsheet_text(row.group), row.label, *row.values] for row in table.rows)])


def _latex(table: Table) -> str:
    """For the booktabs package."""
    header, *body = table.cells(lambda text: text.translate(_LATEX_SPECIALS), r"\textbf{%s}")
    lines = [r"\begin{tabular}{ll" + "r" * len(table.methods) + "}", r"\toprule", " & ".join(header) + r" \\"]
    for group, label, *values in body:
        numbers = [re.sub(r"-(?=\d)", "$-$", value) for value in values]
        lines += [r"\midrule"] * bool(group) + [" & ".join([group, label, *numbers]) + r" \\"]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


FORMATS: dict[str, Callable[[Table], str]] = {
    "text": _text,
    "markdown": _markdown,
    "csv": _csv,
    "latex": _latex,
}
