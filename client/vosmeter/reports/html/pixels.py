"""Which of a frame's stored pixels a score was about."""

import math

from vosmeter.files.pairing import Pair
from vosmeter.reports.html.worst import WorstFrame
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.reading import Reading, TruthKind
from vosmeter_common.masks.shapes import Decoded, Shapes
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import SequenceResult


class ScoredPixels:
    """One sequence's masks, read again by the evaluator's own rules."""

    def __init__(self, sequence: SequenceResult, pair: Pair) -> None:
        self._sequence, self._pair = sequence, pair
        self._protocol = protocol_named(sequence.protocol)
        self._reading = Reading(self._protocol, None, labelled=False, hidden=False)
        self._unread = pair.frames()

    def of(self, frame: WorstFrame) -> tuple[Shapes, Shapes]:
        """The object in the truth and in the prediction, each as id 1.

        They must give the frame's J again: the files may have changed since, and a picture must not lie.
        """
        stored_truth, stored_prediction = self._decoded(frame)
        self._learn_until_certain(stored_truth, stored_prediction)
        truth = self._reading.truth(stored_truth)
        prediction = self._reading.prediction(frame.number, stored_prediction, truth)
        prediction, truth = self._reading.without_255(prediction, truth)
        predicted_id = frame.object.proposal if self._protocol.max_proposals else frame.object.id
        truth = truth.only([frame.object.id]).merged()
        prediction = prediction.only([] if predicted_id is None else [predicted_id]).merged()
        _check_j(frame, truth, prediction, smoothing=int(self._protocol.adaptive))
        return truth, prediction

    def _decoded(self, frame: WorstFrame) -> tuple[Decoded, Decoded]:
        pair, sequence, number = self._pair, self._sequence, frame.number
        if pair.truth is None or number not in (pair.needed or ()):
            cause = "these masks lack a frame that was scored"
            raise refusal(Reason.NOT_FOUND, cause, sequence=sequence.name, frame=number)
        masks = decode(pair.truth.read(number)), decode(pair.prediction.read(number))
        if {(each.shapes.height, each.shapes.width) for each in masks} != {(sequence.height, sequence.width)}:
            raise _changed(frame, f"are not both {sequence.width}×{sequence.height}")
        return masks

    def _learn_until_certain(self, truth: Decoded, prediction: Decoded) -> None:
        """Other frames decide what these masks mean. Most often the first is enough."""
        reading = self._reading
        while reading.kind is None or not reading.is_certain(prediction, truth):
            frame = next(self._unread, None)
            if frame is None:
                return
            if frame.truth is not None:
                reading.learn("truth", decode(frame.truth))
            if frame.prediction is not None:
                reading.learn("prediction", decode(frame.prediction))
            if reading.kind is TruthKind.BINARY and not self._sequence.binary_truth:
                reading.kind = TruthKind.LABELS  # it only begins as a binary mask


def _check_j(frame: WorstFrame, truth: Shapes, prediction: Shapes, *, smoothing: int) -> None:
    missed = truth.without(prediction.runs).area_of(1)
    both, either = truth.area_of(1) - missed + smoothing, prediction.area_of(1) + missed + smoothing
    found, scored = both / either if either else 1.0, frame.scores.get("J")
    if scored is not None and not math.isclose(found, scored):
        raise _changed(frame, f"give a J of {found:.4f}, not {scored:.4f}")


def _changed(frame: WorstFrame, cause: str) -> Exception:
    cause = f"the masks {cause}, so they or their conversions are not those that were scored"
    return refusal(Reason.BAD_OPTION, cause, sequence=frame.object.sequence, frame=frame.number)
