"""`vosmeter check`: all that is wrong with a prediction, at once."""

from typing import TYPE_CHECKING

import click

from vosmeter.cli.connection import with_client
from vosmeter.cli.masks import conversion_options, truth_options
from vosmeter.cli.output import progress_bar

if TYPE_CHECKING:
    from vosmeter.client import Client
    from vosmeter.files.conversions import Conversions


@click.command("check")
@click.argument("truth")
@click.argument("prediction")
@truth_options
@conversion_options
@with_client()
def command(
    client: "Client",
    truth: str,
    prediction: str,
    protocol: str | None,
    set_name: str | None,
    sequences: str | None,
    conversions: "Conversions",
) -> None:
    """List all that keeps PREDICTION from being scored against TRUTH, each with its fix."""
    from vosmeter.files.inputs import open_inputs
    from vosmeter.files.scoring import score
    from vosmeter.reports.rows import notes
    from vosmeter_common.text import counted, printable

    inputs = open_inputs(truth, prediction, protocol=protocol, set_name=set_name, sequences=sequences)
    with progress_bar("Checking") as progress:
        evaluation = score(client, *inputs, conversions, measures="J", progress=progress)
    result = evaluation.result
    for kind, texts in notes(result).items():
        for text in texts:
            click.echo(f"{kind}: {printable(text)}")
    masks = counted(sum(len(pair.needed or ()) for pair in evaluation.pairing.pairs), "frame")
    rule = f" ({printable(result.provenance.protocol_rule)})" if result.provenance.protocol_rule else ""
    covered = f"{masks} of {counted(len(result.sequences), 'sequence')}"
    click.echo(f"No problems: {covered} can be scored under {result.protocol}{rule}.")
