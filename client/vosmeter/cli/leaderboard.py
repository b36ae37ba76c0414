"""`vosmeter leaderboard`: the best runs on a hosted data set."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.output import json_option, output_option, write_json, write_text

if TYPE_CHECKING:
    from vosmeter.client import Client


@click.command("leaderboard")
@click.argument("dataset")
@click.option("--limit", type=click.IntRange(1, 1000), default=100, show_default=True, help="How many runs.")
@click.option("--best", is_flag=True, help="Only each team's best run.")
@json_option
@output_option("--html", "html_path", metavar="FILE", help="Write a page to publish.")
@with_client(needs_server=True)
def command(
    client: "Client", dataset: str, limit: int, best: bool, json_path: str | None, html_path: str | None
) -> None:
    """Rank the scored runs on DATASET by its protocol's headline. A tie goes to the earlier release."""
    from vosmeter.reports import leaderboard
    from vosmeter.reports.terminal import print_blocks, table_lines

    runs = client.leaderboard(dataset, limit=limit, best=best, stale=True)
    if json_path:
        write_json(leaderboard.leaderboard_document(dataset, runs), json_path)
    if html_path:
        info = next(each for each in client.datasets() if each.name == dataset)
        write_text(html_path, leaderboard.leaderboard_page(info, runs, best=best))
    table = table_lines(leaderboard.leaderboard_rows(runs), labels=leaderboard.LABELS)
    notes = [leaderboard.STALE] if any(run.stale for run in runs) else []
    print_blocks(table if runs else ["No run has a score yet."], notes, err=json_path == "-")
