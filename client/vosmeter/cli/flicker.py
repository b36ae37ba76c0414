"""`vosmeter flicker`: the frames to look at, without truth."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import channel_option, threshold_option, void_option
from vosmeter.cli.output import json_option, progress_bar, write_json

if TYPE_CHECKING:
    from vosmeter.client import Client

Cuts = list[int] | dict[str, list[int]]


def _parsed_cuts(_context: click.Context, _parameter: click.Parameter, texts: tuple[str, ...]) -> Cuts:
    cuts: dict[str, list[int]] = {}
    for text in texts:
        name, _, numbers = text.rpartition("=")
        try:
            cuts.setdefault(name, []).extend(map(int, numbers.replace(",", " ").split()))
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a list of frame numbers, such as 40,112.") from None
    if "" in cuts and len(cuts) > 1:
        raise click.BadParameter("Name the sequence in every list of cuts, or in none.")
    return cuts.get("", cuts)


@click.command("flicker")
@click.argument("masks")
@json_option
@click.option(
    "--fps", metavar="RATE", help="For timecodes, as in 24 or 24000/1001.  [default: a video's own]"
)
@click.option(
    "--cuts",
    metavar="[NAME=]40,112",
    multiple=True,
    callback=_parsed_cuts,
    help="The first frame of each new shot. With several sequences, repeat it with their names.",
)
@threshold_option
@channel_option
@void_option
@with_client()
def command(
    client: "Client",
    masks: str,
    json_path: str | None,
    fps: str | None,
    cuts: Cuts,
    threshold: float | None,
    channel: str | None,
    void: int | None,
) -> None:
    """Find flicker in MASKS, without truth.

    Gives T for each frame, and ranks dropouts, blinks, jumps, jitter and swaps. MASKS is a folder or a zip
    with one sequence or many, or a matte video.
    """
    from vosmeter._flicker.search import flicker
    from vosmeter._flicker.terminal import print_report

    with progress_bar("Watching") as progress:
        report = flicker(
            masks,
            fps=fps,
            cuts=cuts,
            threshold=threshold,
            channel=channel,
            void=void,
            client=client,
            progress=progress,
        )
    if json_path:
        write_json(report.to_dict(), json_path)
    print_report(report, err=json_path == "-")
