"""`vosmeter runs`: the runs that a server keeps."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.output import json_option, write_json

if TYPE_CHECKING:
    from vosmeter._runs.values import RunInfo
    from vosmeter.client import Client

_team_option = click.option("--team", help="For organisers: whose run it is.")
_NAMES_SHOWN = 100


@click.group("runs")
def command() -> None:
    """List, show, export, release and delete runs."""


@command.command("list")
@click.option("--dataset", metavar="NAME", help="Only the runs on this data set.")
@with_client(needs_server=True)
def list_runs(client: "Client", dataset: str | None) -> None:
    """List your team's runs, or as an organiser everyone's."""
    from vosmeter.reports.terminal import print_blocks, table_lines

    rows = [
        [run.team, run.name, run.dataset, f"{run.created:%Y-%m-%d %H:%M}", _state(run)]
        for run in client.runs(dataset)
    ]
    header = ["team", "run", "data set", "created (UTC)", "result"]
    print_blocks(table_lines([header, *rows], labels=len(header)) if rows else ["There are no runs."])


@command.command()
@click.argument("name")
@_team_option
@with_client(needs_server=True)
def show(client: "Client", name: str, team: str | None) -> None:
    """Show a run's summary, or the sequences that it lacks."""
    from vosmeter.reports.terminal import print_blocks, table_lines
    from vosmeter_common.results import Result
    from vosmeter_common.results.wording import measure_rows
    from vosmeter_common.text import printable, some_names

    status = client.run(name, team=team).status()
    run = status.run
    facts = {
        "Run": f"{run.name}, of team {run.team}, created {run.created:%Y-%m-%d %H:%M} UTC",
        "Data set": f"{run.dataset}{', hidden' if run.hidden else ''}",
        "Protocol": run.protocol,
        "Conversions": "; ".join(status.conversions),
        "Missing": some_names(status.missing, _NAMES_SHOWN),
        "Kept first": some_names(status.kept_first, _NAMES_SHOWN),
        "Releases left": "" if status.releases_left is None else str(status.releases_left),
    }
    lines = [printable(f"{label}: {text}") for label, text in facts.items() if text]
    table = table_lines(measure_rows(Result(run.protocol, run.summary))) if run.summary else []
    print_blocks(lines, table, [_state(run)])


@command.command()
@click.argument("name")
@_team_option
@json_option
@with_client(needs_server=True)
def export(client: "Client", name: str, team: str | None, json_path: str | None) -> None:
    """Write a complete run's result as JSON, by default to standard output. No quota is spent."""
    write_json(client.run(name, team=team).result(release=False).to_dict(), json_path or "-")


@command.command()
@click.argument("name")
@with_client(needs_server=True)
def release(client: "Client", name: str) -> None:
    """Get a complete run's score on a hidden data set. The first time, this spends one of the quota."""
    from vosmeter.reports.terminal import print_result

    print_result(client.run(name).result())


@command.command()
@click.argument("name")
@_team_option
@with_client(needs_server=True)
def delete(client: "Client", name: str, team: str | None) -> None:
    """Delete a run and its scores. No quota is given back."""
    client.run(name, team=team).delete()
    click.echo(f"Deleted {name}.", err=True)


def _state(run: "RunInfo") -> str:
    from vosmeter_common.results import Result
    from vosmeter_common.results.wording import headline_text

    if run.summary:
        return headline_text(Result(run.protocol, run.summary))
    if run.complete:
        return "complete, not released"
    return f"incomplete: {run.stored_count} of {run.sequence_count} sequences"
