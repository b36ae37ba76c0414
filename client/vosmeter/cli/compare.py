"""`vosmeter compare`: two results, and a gate for CI."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.output import json_option, output_option, write_json
from vosmeter.cli.report import picture_options, write_page
from vosmeter.cli.saved import saved_result
from vosmeter.reports.names import short_names

if TYPE_CHECKING:
    from vosmeter.client import Client

REGRESSION_EXIT_CODE = 3


def _tolerated_drops(
    _context: click.Context, _option: click.Parameter, texts: Sequence[str]
) -> dict[str, float]:
    """By measure. The headline's has the empty name."""
    parts = (text.rpartition("=") for text in texts)
    return {measure.strip(): click.FloatRange(0, 1)(number) for measure, _, number in parts}


@click.command("compare")
@click.argument("a")
@click.argument("b")
@click.option(
    "--max-drop",
    metavar="[MEASURE=]DROP",
    multiple=True,
    callback=_tolerated_drops,
    help=f"Exit with {REGRESSION_EXIT_CODE} if B is worse by more, as in 0.005 (the headline) or T=0.02.",
)
@click.option("--confident", is_flag=True, help="Fail only if the whole interval is past --max-drop.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Of the bootstrap.")
@json_option
@output_option("--html", "html_path", help="Write a page that shows both, frame by frame.")
@picture_options("Likewise: A's, and then again B's.")
@with_client(scores=False)
def command(
    client: "Client | None",
    a: str,
    b: str,
    max_drop: dict[str, float],
    confident: bool,
    seed: int,
    json_path: str | None,
    html_path: str | None,
    pictures: dict[str, Any],
) -> None:
    """Compare result B with the baseline A.

    Each is a file from --json or, with --server, the name of a run.
    """
    from vosmeter.reports.comparison import compare, comparison_blocks
    from vosmeter.reports.terminal import lines_of, print_blocks

    if confident and not max_drop:
        raise click.UsageError("--confident needs --max-drop.")
    results = saved_result(a, client), saved_result(b, client)
    comparison = compare(*results, seed=seed)
    of_headline = dict.fromkeys(comparison.headline, max_drop.pop("")) if "" in max_drop else {}
    tolerated = of_headline | max_drop
    regressions = comparison.regressions(tolerated, confident=confident)
    if json_path:
        write_json(comparison.to_dict() | {"regressions": regressions}, json_path)
    if html_path:
        write_page(html_path, results, pictures, comparison, short_names([a, b]))
    facts, *blocks = map(lines_of, comparison_blocks(comparison))
    print_blocks(lines_of([f"A: {a}", f"B: {b}"]) + facts, *blocks, err=json_path == "-")
    for name, drop in regressions.items():
        by = f"at least {drop:.4g}" if confident else f"{drop:.4g}"
        click.secho(
            f"Regression: {name} is worse by {by}; {tolerated[name]:g} is tolerated.", fg="red", err=True
        )
    if regressions:
        raise click.exceptions.Exit(REGRESSION_EXIT_CODE)
