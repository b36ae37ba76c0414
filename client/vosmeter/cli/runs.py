"""`vosmeter runs`: the runs that a server keeps."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.output import json_option, progress_bar, write_json

if TYPE_CHECKING:
    from vosmeter._runs.values import RunInfo
    from vosmeter.client import Client

_team_option = click.option("--team", help="For organisers: whose run it is.")
_NAMES_SHOWN = 100


@click.group("runs")
def command() -> None:
    """List, show, export, release, re-score and delete runs."""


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
        "Released": f"{run.released:%Y-%m-%d %H:%M} UTC" if run.released and run.hidden else "",
        "Scored by": run.scorer_version and f"vosmeter {run.scorer_version}",
        "Failure": run.failure and str(run.failure),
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
    with progress_bar() as progress:
        result = client.run(name, team=team).result(release=False, progress=progress)
    write_json(result.to_dict(), json_path or "-")


@command.command()
@click.argument("name")
@with_client(needs_server=True)
def release(client: "Client", name: str) -> None:
    """Get a complete run's score on a hidden data set. The first time, this spends one of the quota."""
    from vosmeter.reports.terminal import print_result

    with progress_bar() as progress:
        result = client.run(name).result(progress=progress)
    print_result(result)


@command.command()
@click.argument("dataset")
@with_client(needs_server=True)
def rescore(client: "Client", dataset: str) -> None:
    """For organisers: score the stale runs on the hidden DATASET against the truth now hosted.

    Nothing is charged. If it is interrupted, run it again.
    """
    from vosmeter.cli.problems import print_problems
    from vosmeter_common.errors import ConflictError, IncompleteError, InvalidInputError, LimitError
    from vosmeter_common.text import counted, printable

    client.leaderboard(dataset, limit=1)  # refuses a data set that is not hosted
    changed = left = failed = 0
    for before in client.runs(dataset):
        try:
            with progress_bar(printable(before.name)) as progress:
                run = client.run(before.name, team=before.team)
                after = run.rescore(progress=progress if before.stale else None)
            if after != before:
                changed += 1
                click.echo(printable(f"{before.team}  {before.name}  {_state(before)}  ->  {_state(after)}"))
        except (ConflictError, IncompleteError, InvalidInputError, LimitError) as error:
            left += 1
            failed += not isinstance(error, ConflictError)
            click.echo(printable(f"{before.team}  {before.name}  stays as it is"))
            print_problems(error.problems)
    click.echo(f"Re-scored {counted(changed, 'run')}{f'; {left} could not be' if left else ''}.", err=True)
    if failed:
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("name")
@click.option("--team", required=True, help="Whose run it is, or was.")
@with_client(needs_server=True)
def refund(client: "Client", name: str, team: str) -> None:
    """For organisers: give a team back the release that it spent on a run. The run keeps its score."""
    client.refund(name, team=team)
    click.echo(f"Refunded the release of {name}.", err=True)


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
        state = headline_text(Result(run.protocol, run.summary))
    elif run.released:
        state = "released, but cannot be scored" if run.failure else "released, being scored"
    elif run.complete:
        state = "complete, not released"
    else:
        state = f"incomplete: {run.stored_count} of {run.sequence_count} sequences"
    return f"stale: {state}" if run.stale else state
