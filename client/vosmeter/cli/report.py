"""`vosmeter report`: the HTML report of a saved result or a stored run."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options
from vosmeter.cli.options import Command, with_options
from vosmeter.cli.output import check_outputs, output_option, write_text
from vosmeter.cli.saved import saved_result

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.reports.comparison import Comparison
    from vosmeter_common.results import Result

video_option = click.option(
    "--video",
    metavar="PATH",
    help="The videos' frames, a folder for each.  [default: JPEGImages beside the truth]",
)


def picture_options(prediction_help: str) -> Callable[[Command], Command]:
    """A decorator that passes the command `pictures`, for `write_page`, in place of its options."""
    options = [
        click.option("--truth", metavar="PATH", help="For the pictures.  [default: where it was scored]"),
        click.option("--prediction", "predictions", metavar="PATH", multiple=True, help=prediction_help),
        video_option,
        click.option(
            "--max-megabytes",
            type=click.FloatRange(0, 500),  # browsers hold no longer text
            metavar="MB",
            help="Leave out the pictures that would make the page larger.  [default: 48]",
        ),
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def collecting(**arguments: Any) -> None:
            names = "truth", "predictions", "video", "max_megabytes", "conversions"
            given = {name: value for name in names if (value := arguments.pop(name)) is not None}
            command(pictures=given, **arguments)

        return with_options(options, conversion_options(collecting))

    return decorate


def write_page(
    path: str,
    results: Sequence["Result"],
    pictures: dict[str, Any],
    comparison: "Comparison | None" = None,
    labels: Sequence[str] = (),
) -> None:
    """Write the page of saved results, and say what pictures it lacks."""
    from vosmeter.reports.html.report import PictureOptions, recorded_paths, saved_report
    from vosmeter_common.text import printable

    if len(pictures["predictions"]) not in (0, len(results)):
        raise click.UsageError("Give --prediction once for each result, or not at all.")
    check_outputs(*recorded_paths(results))
    report = saved_report(results, PictureOptions(**pictures), comparison, labels)
    check_outputs(*report.inputs)
    write_text(path, report.html)
    if report.note:
        click.echo(printable(report.note), err=True)


@click.command("report")
@click.argument("result")
@output_option("--html", "html_path", required=True, help="Write the report to this file.")
@picture_options("Likewise. Give its conversions again too.")
@with_client(scores=False)
def command(client: "Client | None", result: str, html_path: str, pictures: dict[str, Any]) -> None:
    """Write the HTML report of a saved result.

    RESULT is a file from --json or, with --server, the name of a run.
    """
    write_page(html_path, [saved_result(result, client)], pictures)
