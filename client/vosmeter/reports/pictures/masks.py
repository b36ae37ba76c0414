"""A scored sequence's masks, read again as J and F saw them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.pairing import Pair
from vosmeter.files.scoring import Evaluation, paired, score
from vosmeter.reports.pictures.prefetching import prefetched
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Int32Table, Steps, together
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import ObjectResult, Result, SequenceResult
from vosmeter_common.sequence_masks import scored_masks, settled_meaning
from vosmeter_common.stream import Frame

# Frames are decoded in batches, and large ones in smaller batches, which bounds the memory.
_BATCH_FRAMES, _BATCH_PIXELS = 16, 2**22


class FrameMasks(NamedTuple):
    """One frame's ground truth and prediction."""

    truth: Shapes
    prediction: Shapes
    has_proposals: bool

    def predicted(self, scored: ObjectResult) -> Int32Table:
        """The runs that an object was scored against."""
        predicted_id = scored.proposal if self.has_proposals else scored.id
        return self.prediction.runs[:0] if predicted_id is None else self.prediction.runs_of(predicted_id)


def read_masks(sequence: SequenceResult, pair: Pair, numbers: Sequence[int]) -> Iterator[FrameMasks]:
    """The masks of these frames, in turn. A frame that needs no prediction has an empty one."""
    protocol, needed = protocol_named(sequence.protocol), set(pair.needed or ())
    if pair.truth is None or not set(numbers) <= set(pair.numbers):
        raise not_as_scored("lack a frame", sequence=sequence.name)
    meaning = sequence.meaning or settled_meaning(pair.config, pair.frames())
    height, width = sequence.height, sequence.width

    def masks_of(frame: Frame) -> Steps[FrameMasks]:
        try:
            truth, prediction = yield from scored_masks(frame, meaning, protocol.name)
            assert truth is not None
            prediction = prediction or truth.only(())
            if {(each.height, each.width) for each in (truth, prediction)} != {(height, width)}:
                raise not_as_scored(f"are not both {width}×{height}")
        except VosmeterError as error:
            raise error_of([replace(error.problems[0], sequence=sequence.name, frame=frame.number)]) from None
        return FrameMasks(truth, prediction, bool(protocol.frame.max_proposals))

    stored = (
        Frame(number, pair.prediction.read(number) if number in needed else None, pair.truth.read(number))
        for number in numbers
    )
    jobs, batch_size = map(masks_of, stored), min(_BATCH_FRAMES, 1 + _BATCH_PIXELS // (height * width))
    batches = (list(itertools.islice(jobs, batch_size)) for _ in numbers[::batch_size])
    for batch in prefetched(together, batches):
        yield from batch


def reopened(result: Result, truth: Any, prediction: Any, conversions: Conversions) -> Evaluation:
    """A saved result with its masks, each a path or masks in memory.

    A page holds every picture against its frame's J. Masks of a result without J are scored again here,
    and held against its digests.
    """
    from vosmeter.client import embedded

    names = [each.name for each in result.sequences]
    chosen, predicted = open_inputs(truth, prediction, protocol=result.protocol, sequences=names)
    pairing = paired(chosen, predicted, conversions)
    if pairing.problems:
        raise error_of(pairing.problems)
    if "J" not in result.measures:
        with embedded() as scorer:
            again = score(scorer, chosen, predicted, conversions, measures="J").result
        digests = {each.name: (each.truth_digest, each.prediction_digest) for each in again.sequences}
        for each in result.sequences:
            if digests[each.name] != (each.truth_digest, each.prediction_digest):
                raise not_as_scored("have other pixels", sequence=each.name)
    return Evaluation(result, chosen, pairing)


def not_as_scored(cause: str, **place: Any) -> VosmeterError:
    """The error for masks that cannot have given a result."""
    cause = f"the masks {cause}, so they or their conversions are not those that were scored"
    return refusal(Reason.BAD_OPTION, cause, **place)
