"""`vosmeter table`: several methods side by side, on one benchmark or many."""

import re
from typing import TYPE_CHECKING, Any

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.saved import saved_results
from vosmeter.reports.names import short_names

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter_common.results import Result


@click.command("table")
@click.argument("results", nargs=-1, required=True)
@click.option(
    "--format", type=click.Choice(["text", "markdown", "csv", "latex"]), default="text", show_default=True
)
@click.option(
    "--names",
    metavar="A,A,B,B",
    help="Each result's method. Results with one name form one row.  [default: from the files or runs]",
)
@click.option("--benchmarks", metavar="X,Y,X,Y", help="Each result's heading.  [default: its protocol]")
@click.option("--columns", metavar="J&F,J,F", help="The figures to show.  [default: each benchmark's own]")
@click.option("--percent", is_flag=True, help="Show 60.3 in place of 0.603.")
@click.option("--intervals", is_flag=True, help="Add each figure's 95% interval over the videos.")
@click.option("--latex-labels", is_flag=True, help="--names and --benchmarks are LaTeX already.")
@click.option(
    "--layout",
    type=click.Choice(["paper", "statistics"]),
    help="A row for each method; or, on one benchmark, a column for each with its mean, recall and decay.  "
    "[default: statistics for one benchmark without --benchmarks, --columns, --percent and --intervals]",
)
@click.option("--by-attribute", is_flag=True, help="Statistics: add J by attribute.")
@click.option("--no-correlation", is_flag=True, help="Statistics: leave out the correlations of J, F and T.")
@with_client(scores=False)
def command(
    client: "Client | None",
    results: tuple[str, ...],
    format: str,
    names: str | None,
    benchmarks: str | None,
    columns: str | None,
    percent: bool,
    intervals: bool,
    latex_labels: bool,
    layout: str | None,
    by_attribute: bool,
    no_correlation: bool,
) -> None:
    """Set methods side by side, on one benchmark or several.

    Each of RESULTS is a file from --json or, with --server, the name of a run.
    """
    from vosmeter.reports.benchmarks import benchmark_table
    from vosmeter.reports.comparable import same_benchmark
    from vosmeter.reports.methods import method_table
    from vosmeter_common.protocols import protocol_named

    sources, found = zip(*(each for name in results for each in saved_results(name, client)), strict=True)
    headings = _labels(benchmarks, "--benchmarks", len(found), latex_labels)
    first_alike = [[same_benchmark(each, other) for other in found].index(True) for each in found]
    needs_paper = bool(headings or columns is not None or intervals)
    is_paper = (
        layout == "paper" if layout else needs_paper or any(first_alike) or (percent and not by_attribute)
    )
    if by_attribute if is_paper else needs_paper:
        raise click.UsageError(
            "--by-attribute is for the statistics of one benchmark; "
            "--benchmarks, --columns and --intervals are for --layout paper."
        )
    places = (headings or first_alike) if is_paper else [0] * len(found)
    methods = _labels(names, "--names", len(found), latex_labels) or short_names(sources, places)
    rows: dict[str, dict[Any, Result]] = {}
    for method, place, result in zip(methods, places, found, strict=True):
        if place in rows.setdefault(method, {}):
            raise click.UsageError(
                "Results on one benchmark need different names; see --names and --benchmarks."
            )
        rows[method][place] = result
    if is_paper:
        listed = {method: own if headings else list(own.values()) for method, own in rows.items()}
        table = benchmark_table(listed, format, columns=columns, percent=percent, intervals=intervals)
    else:
        named = dict(zip(methods, found, strict=True))
        table = method_table(
            named, format, correlation=not no_correlation, by_attribute=by_attribute, percent=percent
        )
    click.echo(table, nl=False)
    for protocol in dict.fromkeys(protocol_named(each.protocol) for each in found):
        if protocol.caveat:
            click.echo(f"Note on {protocol.name}: {protocol.caveat}", err=True)


def _labels(text: str | None, option: str, count: int, are_latex: bool) -> list[str]:
    """The labels between the commas. In LaTeX, a comma within braces or after a backslash parts none."""
    from vosmeter.reports.formats import Latex

    if not text:
        return []
    labels, depth = [""], 0
    for token in re.findall(r"\\.|.", text, re.DOTALL) if are_latex else text:
        depth += are_latex * ((token == "{") - (token == "}"))
        labels[-1:] = [labels[-1], ""] if token == "," and not depth else [labels[-1] + token]
    if len(labels) != count or not all(map(str.strip, labels)):
        raise click.UsageError(f"The {count} results need as many names in {option}.")
    return [Latex(each.strip()) if are_latex else each.strip() for each in labels]
