"""Which of a frame's stored pixels a score was about."""

import math

from vosmeter.reports.html.worst import WorstFrame
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.colours import ID_OF_GREY
from vosmeter_common.masks.shapes import Decoded, Shapes, Source
from vosmeter_common.protocols import Objects, Value255, protocol_named
from vosmeter_common.results import SequenceResult


def scored_pixels(
    sequence: SequenceResult, frame: WorstFrame, truth: Decoded, prediction: Decoded
) -> tuple[Shapes, Shapes]:
    """The object in the truth and in the prediction, each as id 1.

    They must give the frame's J again: the files may have changed since, and a picture must not lie.
    """
    protocol = protocol_named(sequence.protocol)
    true_id = frame.object.id
    predicted_id = frame.object.proposal if protocol.max_proposals else true_id
    in_truth, predicted = _with_ids(truth, true_id), _with_ids(prediction, predicted_id)
    if {(each.height, each.width) for each in (in_truth, predicted)} != {(sequence.height, sequence.width)}:
        raise _changed(frame, f"are not both {sequence.width}×{sequence.height}")
    if protocol.objects is Objects.MERGED or sequence.binary_truth:
        in_truth, predicted = in_truth.merged(), predicted.merged()
    elif (
        predicted.ids == [255]
        and [each.id for each in sequence.objects] == [1]
        and prediction.source is not Source.NAMED
    ):
        predicted = predicted.merged()
    void = in_truth.runs_of(255) if protocol.value_255 is Value255.VOID else in_truth.runs[:0]
    in_truth = in_truth.only([true_id]).merged().without(void)
    predicted = predicted.only([] if predicted_id is None else [predicted_id]).merged().without(void)
    _check_j(frame, in_truth, predicted, smoothing=int(protocol.adaptive))
    return in_truth, predicted


def _with_ids(decoded: Decoded, wanted: int | None) -> Shapes:
    """A few of the palette's colours are greys, which alone in an RGB frame are decoded as grey values."""
    is_palette_grey = decoded.source is Source.COLOURLESS and wanted not in decoded.shapes.ids
    return decoded.shapes.renamed(ID_OF_GREY) if is_palette_grey else decoded.shapes


def _check_j(frame: WorstFrame, truth: Shapes, prediction: Shapes, *, smoothing: int) -> None:
    missed = truth.without(prediction.runs).area_of(1)
    both, either = truth.area_of(1) - missed + smoothing, prediction.area_of(1) + missed + smoothing
    found, scored = both / either if either else 1.0, frame.scores.get("J")
    if scored is not None and not math.isclose(found, scored):
        raise _changed(frame, f"give a J of {found:.4f}, not {scored:.4f}")


def _changed(frame: WorstFrame, cause: str) -> Exception:
    cause = f"the masks {cause}, so they or their conversions are not those that were scored"
    return refusal(Reason.BAD_OPTION, cause, sequence=frame.object.sequence, frame=frame.number)
