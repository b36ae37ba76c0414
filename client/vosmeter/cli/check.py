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
@click.argument("paths", metavar="[TRUTH] PREDICTION", nargs=-1)
@click.option("--dataset", metavar="NAME", help="In place of TRUTH, a data set that --server hosts.")
@truth_options
@conversion_options
@with_client()
def command(
    client: "Client",
    paths: tuple[str, ...],
    dataset: str | None,
    protocol: str | None,
    set_name: str | None,
    sequences: str | None,
    conversions: "Conversions",
) -> None:
    """List all that keeps PREDICTION from being scored against TRUTH, each with its fix."""
    if len(paths) != (2 if dataset is None else 1):
        raise click.UsageError("Give TRUTH and PREDICTION, or PREDICTION and --dataset.")
    if dataset is not None and (protocol or set_name or sequences):
        raise click.UsageError("A hosted data set has its own protocol and sequences.")
    from vosmeter.files import submitting
    from vosmeter.files.inputs import open_inputs
    from vosmeter.files.scoring import score
    from vosmeter_common.results.wording import notes
    from vosmeter_common.text import counted, printable

    with progress_bar("Checking") as progress:
        if dataset is None:
            inputs = open_inputs(*paths, protocol=protocol, set_name=set_name, sequences=sequences)
            evaluation = score(client, *inputs, conversions, measures="J", progress=progress)
            result, pairing = evaluation.result, evaluation.pairing
        else:
            manifest = client.manifest(dataset)
            pairing = submitting.paired_with(manifest, paths[0], conversions)
            result = submitting.check(client, manifest.dataset, pairing, progress)
    for kind, texts in notes(result).items():
        for text in texts:
            click.echo(f"{kind}: {printable(text)}")
    masks = counted(sum(len(pair.needed or ()) for pair in pairing.pairs), "frame")
    rule = f" ({printable(result.provenance.protocol_rule)})" if result.provenance.protocol_rule else ""
    covered = f"{masks} of {counted(len(pairing.pairs), 'sequence')}"
    click.echo(f"No problems: {covered} can be scored under {result.protocol}{rule}.")
