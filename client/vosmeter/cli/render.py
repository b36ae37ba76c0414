"""`vosmeter render`: a figure or a clip of one sequence."""

import warnings
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from vosmeter.cli.masks import conversion_options, protocol_option
from vosmeter.cli.output import output_option, progress_bar
from vosmeter.cli.report import video_option

if TYPE_CHECKING:
    from vosmeter.files.conversions import Conversions


def _numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int] | None:
    return None if text is None else [click.INT(each) for each in text.split(",")]


@click.command("render")
@click.argument("truth")
@click.argument("predictions", metavar="PREDICTION...", nargs=-1, required=True)
@output_option(
    "--out", "out", required=True, help="A figure (.png, .pdf, .jpg) or a clip (.mp4, .webm, .avi)."
)
@click.option("--sequence", metavar="NAME", help="Which one to draw, if there are several.")
@click.option(
    "--frames",
    metavar="5,15,25",
    callback=_numbers,
    help="[default: in a figure those where the methods differ most, and in a clip all]",
)
@click.option(
    "--columns", default=5, show_default=True, help="How many frames a figure has without --frames."
)
@click.option("--objects", metavar="1,2", callback=_numbers, help="Only these ids.")
@click.option("--names", metavar="A,B", help="The methods' names.  [default: those of their folders]")
@click.option(
    "--colours",
    "--colors",
    type=click.Choice(["errors", "objects"]),
    default="errors",
    show_default=True,
    help="Show what is right, missed and extra, or give each object a colour.",
)
@click.option("--zoom", is_flag=True, help="Show only the part of each frame that holds the objects.")
@video_option
@click.option("--size", type=int, metavar="PIXELS", help="A panel's longest side.  [default: up to 960]")
@click.option("--fps", default=24.0, show_default=True, help="A clip's frames a second.")
@protocol_option
@click.option("--measures", default="J,F", show_default=True, help="Which of J, F and T to show.")
@conversion_options
def command(
    truth: str,
    predictions: tuple[str, ...],
    out: str,
    names: str | None,
    conversions: "Conversions",
    **options: Any,
) -> None:
    """Draw TRUTH and each PREDICTION over the video: a figure, or a clip.

    Each is given as for eval. Without the video's frames, the masks are drawn on a plain ground.
    """
    from vosmeter.reports.render.rendering import render
    from vosmeter_common.text import printable

    labels = None if names is None else [name.strip() for name in names.split(",")]
    with progress_bar("Drawing") as progress, warnings.catch_warnings(record=True) as caught:
        try:
            render(
                truth,
                *predictions,
                out=out,
                names=labels,
                progress=progress,
                **options,
                **asdict(conversions),
            )
        except OSError as error:
            raise click.ClickException(f"{out} could not be written: {error.strerror or error}") from None
    for each in caught:
        click.secho(printable(f"Warning: {each.message}"), fg="yellow", err=True)
