"""Reads the worst frames again, the way they were read for scoring, and draws them."""

from collections.abc import Sequence
from typing import Any

from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.pairing import Pairing
from vosmeter.files.scoring import paired
from vosmeter.reports.html.overlay import overlay
from vosmeter.reports.html.pixels import ScoredPixels
from vosmeter.reports.html.worst import WorstFrame
from vosmeter_common.datasets import Dataset
from vosmeter_common.errors import error_of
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
    pixels = {each.name: ScoredPixels(each, pairs[each.name]) for each in result.sequences}
    pictures = []
    for frame in frames:
        name = frame.object.sequence
        in_truth, predicted = pixels[name].of(frame)
        folder = truth.video_frames(name)
        video = folder.file(frame.number).data if folder and frame.number in folder.names else None
        pictures.append(overlay(in_truth.runs, predicted.runs, in_truth.height, in_truth.width, video))
    return pictures
