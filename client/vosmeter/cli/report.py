"""`vosmeter report`: the HTML report of a saved result or a stored run."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options
from vosmeter.cli.output import OutputPath, write_text
from vosmeter.cli.saved import saved_result

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.files.conversions import Conversions


@click.command("report")
@click.argument("result")
@click.option("--html", "html_path", type=OutputPath(), required=True, help="Write the report to this file.")
@click.option("--truth", metavar="PATH", help="For the pictures.  [default: where it was scored]")
@click.option("--prediction", metavar="PATH", help="Likewise. Give its conversions again too.")
@conversion_options
@with_client(scores=False)
def command(
    client: "Client | None",
    result: str,
    html_path: str,
    truth: str | None,
    prediction: str | None,
    conversions: "Conversions",
) -> None:
    """Write the HTML report of a saved result.

    RESULT is a file from --json or, with --server, the name of a run.
    """
    from vosmeter.reports.html.report import saved_report
    from vosmeter_common.text import printable

    page, note = saved_report(saved_result(result, client), truth, prediction, conversions)
    write_text(html_path, page)
    if note:
        click.echo(printable(note), err=True)
