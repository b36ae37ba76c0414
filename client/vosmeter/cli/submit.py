"""`vosmeter submit`: store a prediction's files in a run."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options
from vosmeter.cli.output import json_option, progress_bar, write_json

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.files.conversions import Conversions


@click.command("submit")
@click.argument("prediction")
@click.option("--dataset", metavar="NAME", required=True, help="The hosted data set.")
@click.option("--run", "name", metavar="NAME", required=True, help="The run to create or add to.")
@click.option("--measures", help="Which of J, F and T.  [default: the data set's]")
@click.option("--resume", is_flag=True, help="Skip the sequences that are stored, without comparing them.")
@json_option
@conversion_options
@with_client(needs_server=True)
def command(
    client: "Client",
    prediction: str,
    dataset: str,
    name: str,
    measures: str | None,
    resume: bool,
    json_path: str | None,
    conversions: "Conversions",
) -> None:
    """Score PREDICTION on a hosted data set, and keep it as a run.

    On a hidden data set, a new run's score spends one of your team's quota.
    """
    from vosmeter.files.submitting import submit
    from vosmeter.reports.terminal import print_result

    with _progress_bars() as (progress, release_progress):
        result = submit(
            client,
            prediction,
            conversions,
            dataset=dataset,
            name=name,
            measures=measures,
            resume=resume,
            progress=progress,
            release_progress=release_progress,
        )
    if json_path:
        write_json(result.to_dict(), json_path)
    print_result(result, err=json_path == "-")


@contextlib.contextmanager
def _progress_bars() -> Iterator[tuple[Callable[[int, int], None] | None, Callable[[int, int], None]]]:
    """One for the frames sent and, below it, one for the sequences that a release scores."""
    with progress_bar("Scoring") as scoring, contextlib.ExitStack() as first_line:

        def released(done: int, total: int) -> None:
            first_line.close()
            if scoring:
                scoring(done, total)

        yield first_line.enter_context(progress_bar("Sending")), released
