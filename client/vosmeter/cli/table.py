"""`vosmeter table`: several methods side by side."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.saved import saved_result, short_names

if TYPE_CHECKING:
    from vosmeter.client import Client


@click.command("table")
@click.argument("results", nargs=-1, required=True)
@click.option(
    "--format", type=click.Choice(["text", "markdown", "csv", "latex"]), default="text", show_default=True
)
@click.option("--names", metavar="A,B", help="The methods' names.  [default: those of the files or runs]")
@click.option("--by-attribute", is_flag=True, help="Add each attribute's J and gain.")
@click.option("--no-correlation", is_flag=True, help="Leave out the correlation between J, F and T.")
@with_client(scores=False)
def command(
    client: "Client | None",
    results: tuple[str, ...],
    format: str,
    names: str | None,
    by_attribute: bool,
    no_correlation: bool,
) -> None:
    """Set methods' mean, recall and decay side by side.

    Each of RESULTS is a file from --json or, with --server, the name of a run.
    """
    from vosmeter.reports.methods import method_table

    labels = [name.strip() for name in names.split(",")] if names else short_names(results)
    if not len(set(labels)) == len(labels) == len(results):
        raise click.UsageError(f"The {len(results)} results need as many different names; see --names.")
    methods = {label: saved_result(each, client) for label, each in zip(labels, results, strict=True)}
    click.echo(
        method_table(methods, format, correlation=not no_correlation, by_attribute=by_attribute), nl=False
    )
