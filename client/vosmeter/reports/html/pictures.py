"""Reads the worst frames again, the way they were read for scoring, and draws them."""

from collections.abc import Sequence
from typing import Any

from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.pairing import Pairing
from vosmeter.files.scoring import paired
from vosmeter.reports.html.overlay import overlay
from vosmeter.reports.html.pixels import scored_pixels
from vosmeter.reports.html.worst import WorstFrame
from vosmeter_common.datasets import Dataset
from vosmeter_common.errors import Reason, error_of, refusal
from vosmeter_common.masks.decoding import decode
from vosmeter_common.results import Result


def reopen(result: Result, truth: Any, prediction: Any, conversions: Conversions) -> tuple[Dataset, Pairing]:
    """The truth of a saved result, and its pairs."""
    names = [each.name for each in result.sequences]
    chosen, predicted = open_inputs(truth, prediction, protocol=result.protocol, sequences=names)
    pairing = paired(chosen, predicted, conversions)
    if pairing.problems:
        raise error_of(pairing.problems)
    return chosen.dataset, pairing


def draw(result: Result, frames: Sequence[WorstFrame], truth: Dataset, pairing: Pairing) -> list[bytes]:
    """A JPEG for each frame."""
    pairs = {pair.config.name: pair for pair in pairing.pairs}
    sequences = {each.name: each for each in result.sequences}
    pictures = []
    for frame in frames:
        name, number = frame.object.sequence, frame.number
        pair, sequence = pairs[name], sequences[name]
        if pair.truth is None or number not in (pair.needed or ()):
            raise refusal(
                Reason.NOT_FOUND, "these masks lack a frame that was scored", sequence=name, frame=number
            )
        masks = decode(pair.truth.read(number)), decode(pair.prediction.read(number))
        in_truth, predicted = scored_pixels(sequence, frame, *masks)
        video = truth.video_frame(name, number)
        pictures.append(overlay(in_truth.runs, predicted.runs, sequence.height, sequence.width, video))
    return pictures
