"""Which of a frame's stored pixels a score was about."""

import math

from vosmeter.files.pairing import Pair
from vosmeter.reports.html.worst import WorstFrame
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.labels import LabelInterpreter, TruthKind, truth_kind
from vosmeter_common.masks.shapes import Decoded, Shapes, Source
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Frame


class ScoredPixels:
    """One sequence's masks, read again by the evaluator's own rules."""

    def __init__(self, sequence: SequenceResult, pair: Pair) -> None:
        self._sequence, self._pair = sequence, pair
        self._protocol = protocol_named(sequence.protocol)
        self._interpreter = LabelInterpreter(self._protocol, None, labelled=False, hidden=False)
        self._unread = pair.frames()

    def of(self, frame: WorstFrame) -> tuple[Shapes, Shapes]:
        """The object in the truth and in the prediction, each as id 1.

        They must give the frame's J again: the files may have changed since, and a picture must not lie.
        """
        stored_truth, stored_prediction = self._decoded(frame)
        # Other frames decide what these masks mean. Most often the first is enough.
        while not self._is_certain(stored_truth, stored_prediction) and (other := next(self._unread, None)):
            self._learn(other)
        truth = self._interpreter.truth(stored_truth)
        prediction = self._interpreter.prediction(frame.number, stored_prediction, truth)
        prediction, truth = self._interpreter.without_255(prediction, truth)
        predicted_id = frame.object.proposal if self._protocol.frame.max_proposals else frame.object.id
        truth = truth.only([frame.object.id]).merged()
        prediction = prediction.only([] if predicted_id is None else [predicted_id]).merged()
        _check_j(frame, truth, prediction, smoothing=int(self._protocol.frame.adaptive))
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

    def _is_certain(self, truth: Decoded, prediction: Decoded) -> bool:
        kind = self._interpreter.kind
        takes_255_for_1 = kind is TruthKind.ONE_OBJECT and prediction.shapes.ids == [255]
        return kind is not None and not takes_255_for_1 and self._interpreter.is_certain(prediction, truth)

    def _learn(self, frame: Frame) -> None:
        interpreter = self._interpreter
        if frame.truth is not None:
            interpreter.learn("truth", decode(frame.truth))
        if frame.prediction is not None:
            interpreter.learn("prediction", decode(frame.prediction))
        # A stream decides on its first truth; for files, the whole sequence decides.
        if interpreter.kind is TruthKind.BINARY and not self._sequence.binary_truth:
            interpreter.kind = TruthKind.LABELS
        elif interpreter.kind is TruthKind.ONE_OBJECT:
            interpreter.kind = truth_kind(interpreter.stored_ids("truth"), Source.NAMED, self._protocol)


def _check_j(frame: WorstFrame, truth: Shapes, prediction: Shapes, *, smoothing: int) -> None:
    missed = truth.without(prediction.runs).area_of(1)
    both, either = truth.area_of(1) - missed + smoothing, prediction.area_of(1) + missed + smoothing
    found, scored = both / either if either else 1.0, frame.scores.get("J")
    if scored is not None and not math.isclose(found, scored):
        raise _changed(frame, f"give a J of {found:.4f}, not {scored:.4f}")


def _changed(frame: WorstFrame, cause: str) -> Exception:
    cause = f"the masks {cause}, so they or their conversions are not those that were scored"
    return refusal(Reason.BAD_OPTION, cause, sequence=frame.object.sequence, frame=frame.number)
