"""The DAVIS paper's main table: mean, recall and decay of several methods side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded
from vosmeter.reports.correlation import correlations
from vosmeter.reports.formats import Cell, Column, Latex, Row, Table, formatted, with_best
from vosmeter.reports.names import each_figure_once
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import higher_is_better
from vosmeter_common.results import Result, Statistics
from vosmeter_common.results.attributes import attribute_table


def method_table(
    results: Mapping[str, ResultOrPath],
    format: str = "text",
    *,
    correlation: bool = True,
    by_attribute: bool = False,
    percent: bool = False,
    latex_labels: bool = False,
) -> str:
    """A table of one benchmark, with a column for each method by name, and a row for each statistic.

    The formats are text, markdown, csv and latex. With `latex_labels`, the names are LaTeX already.
    """
    if not results:
        raise refusal(Reason.BAD_OPTION, "a table needs a result")
    named = {name: loaded(each) for name, each in results.items()}
    check_comparable(named)
    methods = list(named.values())
    rows = list(_measure_rows(methods, percent))
    if correlation:
        rows += _correlation_rows(methods)
    if by_attribute:
        rows += _attribute_rows(methods, percent)
    defined = [row for row in rows if any(cell.value is not None for cell in row.cells)]
    columns = [Column(Latex(name) if latex_labels else name) for name in named]
    return formatted(Table((methods[0].protocol, ""), ("measure", "statistic"), columns, defined), format)


def _measure_rows(methods: Sequence[Result], percent: bool) -> Iterator[Row]:
    def row(name: str, label: str, values: Sequence[float | None]) -> Row:
        is_lower = label == "decay" or not higher_is_better(name)
        return Row(
            (name, label), with_best([Cell(each, percent) for each in values], lower_is_better=is_lower)
        )

    for name in dict.fromkeys(name for each in methods for name in each.figures if name != "T_all"):
        yield row(name, "mean", [each.figures.get(name) for each in methods])
    for name in dict.fromkeys(name for each in methods for name in each.measures):
        found = [each.measures.get(name, Statistics()) for each in methods]
        stable_only = name == "T" and any("T_all" in each.figures for each in methods)
        yield row(name, "mean, stable sequences" if stable_only else "mean", [each.mean for each in found])
        yield row(name, "recall", [each.recall for each in found])
        yield row(name, "decay", [each.decay for each in found])
        if stable_only:
            yield row(name, "mean, all sequences", [each.figures.get("T_all") for each in methods])
    means = [each.all_means for each in methods]
    for name in each_figure_once(dict.fromkeys(name for each in means for name in each)):
        group, _, measure = name.rpartition("/")
        if group:
            yield replace(row(measure, "mean", [each.get(name) for each in means]), labels=(group, measure))


def _correlation_rows(methods: Sequence[Result]) -> Iterator[Row]:
    found = [correlations(each) for each in methods]
    for pair in dict.fromkeys(pair for each in found for pair in each):
        yield Row(("correlation", " and ".join(pair)), [Cell(each.get(pair)) for each in found])


def _attribute_rows(methods: Sequence[Result], percent: bool) -> Iterator[Row]:
    # One method's tags serve all, so that every column covers the same sequences.
    tags = next((each.tags for each in methods if each.tags), None)
    tables = [attribute_table(each.sequences, tags) for each in methods]
    for tag, first in tables[0].items():
        label = f"{tag} (derived)" if first.derived else tag
        means = [Cell(each[tag].means.get("J"), percent) for each in tables]
        yield Row((label, "J"), with_best(means, lower_is_better=False))
        losses = [Cell(each[tag].gains.get("J"), percent) for each in tables]
        yield Row((label, "J lost to it"), losses, keys=(label, "gain"))
