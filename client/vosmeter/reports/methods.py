"""The DAVIS paper's main table: mean, recall and decay of several methods side by side."""

from collections.abc import Iterator, Mapping, Sequence

from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded
from vosmeter.reports.correlation import correlations
from vosmeter.reports.formats import FORMATS, Row, Table
from vosmeter.reports.rows import merit
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import Result, Statistics
from vosmeter_common.results.attributes import attribute_table


def method_table(
    results: Mapping[str, ResultOrPath],
    format: str = "text",
    *,
    correlation: bool = True,
    by_attribute: bool = False,
) -> str:
    """One column for each method, by name. The formats are text, markdown, csv and latex."""
    if format not in FORMATS or not results:
        raise refusal(
            Reason.BAD_OPTION, f"a table needs a result, and one of the formats {', '.join(FORMATS)}"
        )
    named = {name: loaded(each) for name, each in results.items()}
    check_comparable(named)
    methods = list(named.values())
    rows = list(_measure_rows(methods))
    if correlation:
        rows += _correlation_rows(methods)
    if by_attribute:
        rows += _attribute_rows(methods)
    defined = [row for row in rows if any(value is not None for value in row.values)]
    return FORMATS[format](Table(methods[0].protocol, list(named), defined))


def _measure_rows(methods: Sequence[Result]) -> Iterator[Row]:
    for name in dict.fromkeys(name for each in methods for name in each.figures if name != "T_all"):
        yield _ranked(name, "mean", [each.figures.get(name) for each in methods], sign=merit(name, 1))
    for name in dict.fromkeys(name for each in methods for name in each.measures):
        found = [each.measures.get(name, Statistics()) for each in methods]
        stable_only = name == "T" and any("T_all" in each.figures for each in methods)
        label = "mean, stable sequences" if stable_only else "mean"
        yield _ranked(name, label, [each.mean for each in found], sign=merit(name, 1))
        yield _ranked(name, "recall", [each.recall for each in found], sign=1)
        yield _ranked(name, "decay", [each.decay for each in found], sign=-1)
        if stable_only:
            yield _ranked(
                name, "mean, all sequences", [each.figures.get("T_all") for each in methods], sign=-1
            )


def _correlation_rows(methods: Sequence[Result]) -> Iterator[Row]:
    found = [correlations(each) for each in methods]
    for pair in dict.fromkeys(pair for each in found for pair in each):
        yield Row("correlation", " and ".join(pair), [each.get(pair) for each in found])


def _attribute_rows(methods: Sequence[Result]) -> Iterator[Row]:
    # One method's tags serve all, so that every column covers the same sequences.
    tags = next((each.tags for each in methods if each.tags), None)
    tables = [attribute_table(each.sequences, tags) for each in methods]
    for tag, first in tables[0].items():
        label = f"{tag} (derived)" if first.derived else tag
        yield _ranked(label, "J", [each[tag].means.get("J") for each in tables], sign=1)
        yield Row(label, "gain", [each[tag].gains.get("J") for each in tables])


def _ranked(group: str, label: str, values: Sequence[float | None], *, sign: float) -> Row:
    defined = [value for value in values if value is not None]
    best = max(defined, key=lambda value: sign * value) if len(defined) > 1 else None
    return Row(group, label, values, best)
