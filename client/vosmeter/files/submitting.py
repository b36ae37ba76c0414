"""A prediction's files against a hosted data set: checked, or stored in a run."""

from dataclasses import replace
from typing import TYPE_CHECKING

from vosmeter._runs.values import DatasetInfo, Manifest
from vosmeter.files.conversions import Conversions
from vosmeter.files.pairing import Expected, Pairing, pair_up
from vosmeter.files.streaming import OnProgress, stream_pairs
from vosmeter_common.datasets import open_dataset
from vosmeter_common.results import Provenance, Result, Summary
from vosmeter_common.stream import SequenceConfig

if TYPE_CHECKING:
    from vosmeter.client import Client


def paired_with(manifest: Manifest, prediction: str, conversions: Conversions) -> Pairing:
    """Each sequence of a hosted data set with its prediction's files."""
    protocol = manifest.dataset.protocol
    expected = [
        Expected(
            SequenceConfig(name, protocol, frames=each.frames, object_frames=each.object_frames),
            size=(each.height, each.width),
            frame_names=each.frame_names,
        )
        for name, each in manifest.sequences.items()
    ]
    return pair_up(
        expected, open_dataset(prediction, protocol=protocol, expected=manifest.sequences), conversions
    )


def check(client: "Client", dataset: DatasetInfo, pairing: Pairing, progress: OnProgress | None) -> Result:
    """Check a prediction against a hosted data set, and store nothing. Raises all the problems at once."""
    for pair in pairing.pairs:
        pair.config = SequenceConfig(
            pair.config.name, measures=("J",), dataset=dataset.name, void=pair.config.void
        )
    results = stream_pairs(client, pairing.pairs, problems=pairing.unpaired, progress=progress)
    notes = Provenance(
        extra_sequences=pairing.extra_sequences, conversions=tuple(sorted(pairing.conversions))
    )
    return (
        Result(dataset.protocol, Summary({}), provenance=notes)
        if dataset.hidden
        else Result.of(results, notes)
    )


def submit(
    client: "Client",
    prediction: str,
    conversions: Conversions,
    *,
    dataset: str,
    name: str,
    measures: str | None,
    resume: bool,
    progress: OnProgress | None,
    release_progress: OnProgress | None = None,
) -> Result:
    """Store a prediction's files in a run, and give the run's result."""
    manifest = client.manifest(dataset)
    pairing = paired_with(manifest, prediction, conversions)
    # What cannot become complete opens no run, and only reading tells what the conversions change.
    if pairing.problems or conversions != Conversions():
        check(client, manifest.dataset, pairing, None)
    run = client.run(name, dataset=dataset, measures=measures, conversions=sorted(pairing.conversions))
    for pair in pairing.pairs:
        pair.config = replace(run.config(pair.config.name), void=pair.config.void)
    missing = set(run.status().missing)
    if not resume:
        # These go first, so that another checkpoint is refused before it adds anything.
        stream_pairs(client, [pair for pair in pairing.pairs if pair.config.name not in missing])
    stream_pairs(client, [pair for pair in pairing.pairs if pair.config.name in missing], progress=progress)
    result = run.result(progress=release_progress)
    return replace(result, provenance=replace(result.provenance, extra_sequences=pairing.extra_sequences))
