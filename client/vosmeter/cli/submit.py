"""`vosmeter submit`: store a prediction's files in a run."""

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

    with progress_bar() as progress:
        result = submit(
            client,
            prediction,
            conversions,
            dataset=dataset,
            name=name,
            measures=measures,
            resume=resume,
            progress=progress,
        )
    if json_path:
        write_json(result.to_dict(), json_path)
    print_result(result, err=json_path == "-")
