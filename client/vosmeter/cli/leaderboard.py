"""`vosmeter leaderboard`: the best runs on a hosted data set."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.output import json_option, write_json

if TYPE_CHECKING:
    from vosmeter.client import Client


@click.command("leaderboard")
@click.argument("dataset")
@click.option("--limit", type=click.IntRange(1, 1000), default=100, show_default=True, help="How many runs.")
@json_option
@with_client(needs_server=True)
def command(client: "Client", dataset: str, limit: int, json_path: str | None) -> None:
    """Rank the complete runs on DATASET by its protocol's headline."""
    from vosmeter.reports.terminal import print_blocks, table_lines
    from vosmeter_common.text import score_text

    runs = client.leaderboard(dataset, limit=limit)
    scores = [run.headline | run.summary.means for run in runs if run.summary]
    names = list(dict.fromkeys(name for each in scores for name in each))
    rows, entries = [["", "team", "run", *names]], []
    for rank, (run, own) in enumerate(zip(runs, scores, strict=True), 1):
        rows.append([str(rank), run.team, run.name, *(score_text(own.get(name)) for name in names)])
        entries.append({"rank": rank, "team": run.team, "run": run.name, "scores": own})
    if json_path:
        write_json({"format": 1, "dataset": dataset, "runs": entries}, json_path)
    print_blocks(table_lines(rows, labels=3) if runs else ["No run has a score yet."], err=json_path == "-")
