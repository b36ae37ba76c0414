"""A whole data set, from its files or arrays to its result."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from vosmeter.files.advising import advising
from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.pairing import Expected, Pairing, pair_up
from vosmeter.files.streaming import OnProgress, stream_pairs
from vosmeter_common.datasets import Dataset, Truth
from vosmeter_common.datasets.sets import SequenceChoice
from vosmeter_common.datasets.tags import find_tags
from vosmeter_common.errors import Problem, Reason, VosmeterError
from vosmeter_common.results import Provenance, Result, SequenceResult
from vosmeter_common.stream import MEASURES, check_tolerance, checked_measures
from vosmeter_common.text import some_names

if TYPE_CHECKING:
    from vosmeter.client import Client

_SAME_FILES = "the truth and the prediction are the same files"


class Evaluation(NamedTuple):
    """A result, with the masks that gave it."""

    result: Result
    truth: Truth
    pairing: Pairing


@advising
def evaluate(
    truth: Any,
    prediction: Any,
    protocol: str | None = None,
    *,
    measures: str | Iterable[str] = MEASURES,
    tolerance: float | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
    attributes: str | os.PathLike[str] | None = None,
    resize: bool = False,
    threshold: float | None = None,
    channel: str | None = None,
    frame_offset: int | None = None,
    void: int | None = None,
    client: "Client | None" = None,
) -> Result:
    """Score a prediction against its truth, in this process unless a `client` is given.

    Each is the path of a folder, a zip or masklet JSON; a (frames, height, width) array of ids; a list of
    frames; or a dict of such arrays or lists by the sequence's name. The options are those of
    `vosmeter eval`. A `VosmeterError` holds all that is wrong with the masks in its `problems`.
    """
    from vosmeter.client import embedded

    conversions = Conversions(resize, threshold, channel, frame_offset, void)
    inputs = open_inputs(truth, prediction, protocol=protocol, set_name=set_name, sequences=sequences)
    with contextlib.nullcontext(client) if client else embedded() as scorer:
        return score(
            scorer, *inputs, conversions, measures=measures, tolerance=tolerance, attributes=attributes
        ).result


def score(
    client: "Client",
    truth: Truth,
    prediction: Dataset,
    conversions: Conversions,
    *,
    measures: str | Iterable[str] = MEASURES,
    tolerance: float | None = None,
    attributes: str | os.PathLike[str] | None = None,
    progress: OnProgress | None = None,
) -> Evaluation:
    """Score inputs that are open. Raises all that is wrong with them at once."""
    measures = checked_measures(measures)
    check_tolerance(tolerance)
    warnings = list(truth.warnings)
    tags = find_tags(truth, attributes, warnings.append)
    while True:
        pairing = paired(truth, prediction, conversions)
        # A run that is sure to fail goes on only to find the other problems.
        measured = ("J",) if pairing.problems else measures
        for pair in pairing.pairs:
            pair.config = replace(pair.config, measures=measured, tolerance=tolerance)
        results = stream_pairs(client, pairing.pairs, problems=pairing.unpaired, progress=progress)
        if not truth.presumed_binary or all(each.binary_truth for each in results):
            break
        truth = truth.not_binary()
    result = Result.of(results, _provenance(truth, prediction, pairing, results, conversions, warnings), tags)
    return Evaluation(result, truth, pairing)


def paired(truth: Truth, prediction: Dataset, conversions: Conversions) -> Pairing:
    """Each sequence of the truth with its prediction, and the problems that show without reading them."""
    expected, problems = [], list[Problem]()
    for name, files in truth.sequences.items():
        try:
            expected.append(Expected(truth.config(name), files, frame_names=truth.frame_names(name)))
        except VosmeterError as error:
            problems += (replace(each, sequence=name, side="truth") for each in error.problems)
    pairing = pair_up(expected, prediction, conversions)
    if others := truth.listing.passed_over:
        advice = (
            f"If the prediction is for {' or '.join(each.path for each in others)}, give that as the truth."
        )
        pairing.unpaired = [
            replace(each, advice=advice) if each.reason is Reason.MISSING_SEQUENCE else each
            for each in pairing.unpaired
        ]
    pairing.unpaired += problems
    return pairing


def _provenance(
    truth: Truth,
    prediction: Dataset,
    pairing: Pairing,
    results: list[SequenceResult],
    conversions: Conversions,
    warnings: list[str],
) -> Provenance:
    if prediction.tree and not any(pair.differs for pair in pairing.pairs):
        warnings.append(_SAME_FILES)
    if conversions.threshold is not None:
        warnings += _threshold_warnings(results)
    return Provenance(
        truth=truth.dataset.path or None,
        prediction=prediction.path or None,
        protocol_rule=truth.protocol_rule,
        set_name=truth.set_name,
        left_out=truth.left_out,
        extra_sequences=pairing.extra_sequences,
        conversions=tuple(sorted(pairing.conversions)),
        warnings=tuple(warnings),
    )


def _threshold_warnings(results: list[SequenceResult]) -> Iterator[str]:
    if names := [each.name for each in results if "J" in each.measures and each.j.mean == 0]:
        yield f"{some_names(names)}: J is 0 after the threshold; masks of 0 and 1 lie below it, and need none"
