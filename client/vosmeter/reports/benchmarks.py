"""A paper's table of results: a row for each method, and each benchmark's own columns."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vosmeter.reports import bootstrap
from vosmeter.reports.comparable import ResultOrPath, check_comparable, loaded, same_benchmark
from vosmeter.reports.formats import Cell, Column, Latex, Row, Table, formatted, with_best
from vosmeter.reports.names import short_names
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import higher_is_better, protocol_named
from vosmeter_common.results import Result
from vosmeter_common.stream import DEFAULT_TOLERANCE

MethodResults = ResultOrPath | Iterable[ResultOrPath] | Mapping[str, ResultOrPath]
"""One result, one for each benchmark, or those by the benchmarks' headings."""


@dataclass
class Benchmark:
    """The results that stand under one heading, by method. `label` is the heading, if one was given."""

    label: str | None
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def first(self) -> Result:
        """One of the results, which all have the same truth."""
        return next(iter(self.results.values()))


def benchmark_table(
    results: Mapping[str, MethodResults],
    format: str = "text",
    *,
    columns: str | Iterable[str] | None = None,
    percent: bool = False,
    intervals: bool = False,
    latex_labels: bool = False,
) -> str:
    """A table with a row for each method by name, and each benchmark's columns. The best are marked.

    A method's results are one, a list, or a dict by the benchmarks' headings. `columns` are names such as
    `J&F`, `J/recall` and `unseen/J`. `intervals` adds the middle 95% over resampled videos. The formats are
    text, markdown, csv and latex. With `latex_labels`, the names and headings are LaTeX already.
    """
    if not (benchmarks := _benchmarks(results)):
        raise refusal(Reason.BAD_OPTION, "a table needs a result")
    label: Callable[[str], str] = Latex if latex_labels else lambda text: text
    headings = [label(each.label) if each.label else _heading(each, benchmarks) for each in benchmarks]
    heads, cells = [], []
    for benchmark, heading, names in zip(benchmarks, headings, _columns(benchmarks, columns), strict=True):
        found = [benchmark.results.get(method) for method in results]
        scores = [_scores(each) if each else {} for each in found]
        ends = [bootstrap.intervals(each) if each and intervals else {} for each in found]
        for name in names:
            is_lower = name.endswith("/decay") or not higher_is_better(name.removesuffix("/mean"))
            own = [
                Cell(s.get(name), percent, e.get(name.removesuffix("/mean")))
                for s, e in zip(scores, ends, strict=True)
            ]
            heads.append(Column(name, heading, is_lower))
            cells.append(with_best(own, lower_is_better=is_lower))
    rows = [Row([label(method)], own) for method, own in zip(results, zip(*cells, strict=True), strict=True)]
    return formatted(Table(["Method"], ["method"], heads, rows), format)


def _benchmarks(results: Mapping[str, MethodResults]) -> list[Benchmark]:
    benchmarks: list[Benchmark] = []
    for method, own in results.items():
        for label, result in _labelled(own):
            found = (b for b in benchmarks if b.label == label and (label or same_benchmark(b.first, result)))
            if (benchmark := next(found, None)) is None:
                benchmarks.append(benchmark := Benchmark(label))
            if method in benchmark.results:
                cause = f"{method} has two results on {result.protocol}; give each its own name or heading"
                raise refusal(Reason.BAD_OPTION, cause)
            benchmark.results[method] = result
    for benchmark in benchmarks:
        check_comparable(benchmark.results)
    return benchmarks


def _labelled(results: MethodResults) -> Iterator[tuple[str | None, Result]]:
    if isinstance(results, Result | str | os.PathLike):
        yield None, loaded(results)
    elif isinstance(results, Mapping):
        yield from ((label, loaded(each)) for label, each in results.items())
    else:
        yield from ((None, loaded(each)) for each in results)


def _heading(benchmark: Benchmark, benchmarks: Sequence[Benchmark]) -> str:
    """The protocol's name, with what tells it from the others, and from the benchmark as it is published."""
    result, details = benchmark.first, []
    provenance, count = result.provenance, len(result.sequences)
    alike = [each for each in benchmarks if each.first.protocol == result.protocol]
    if len(alike) > 1:
        origins = [each.first.provenance for each in alike]
        choices = (
            [each.set_name or "" for each in origins],
            short_names([Path(each.truth) if each.truth else "" for each in origins]),
            [str(number + 1) for number in range(len(alike))],
        )
        telling = next(names for names in choices if len(set(names) - {""}) == len(alike))
        details.append(telling[[each is benchmark for each in alike].index(True)])
    if provenance.left_out:
        details.append(f"{count:,} of {count + len(provenance.left_out):,} sequences")
    if count and result.sequences[0].tolerance != DEFAULT_TOLERANCE:
        details.append(f"tolerance {result.sequences[0].tolerance:g}")
    return f"{result.protocol} ({', '.join(details)})" if details else result.protocol


def _scores(result: Result) -> dict[str, float | None]:
    return result.all_means | result.flatten()


def _columns(benchmarks: Sequence[Benchmark], asked: str | Iterable[str] | None) -> list[list[str]]:
    """Each benchmark's columns: of those asked for, or else of its own, the ones that a result has."""
    known = [list(dict.fromkeys(n for each in b.results.values() for n in _scores(each))) for b in benchmarks]
    if asked is None:
        return [
            [name for name in protocol_named(each.first.protocol).columns if name in own]
            or list(each.first.means)
            for each, own in zip(benchmarks, known, strict=True)
        ]
    names = list(dict.fromkeys(map(str.strip, asked.split(",") if isinstance(asked, str) else asked)))
    choices = dict.fromkeys(name for own in known for name in own if not name.endswith("/mean"))
    if unknown := [name for name in names or [""] if not any(name in own for own in known)]:
        cause = f"no result has the column {unknown[0]!r}; choose from {', '.join(choices)}"
        raise refusal(Reason.BAD_OPTION, cause)
    return [[name for name in names if name in own] or names for own in known]
