"""A whole sequence's masks: what their values mean, and each frame's objects by that meaning."""

import contextlib
from collections.abc import Iterable

from vosmeter_common.errors import Reason, VosmeterError
from vosmeter_common.masks import labels
from vosmeter_common.masks.decoding import decode, decoding
from vosmeter_common.masks.evidence import Evidence
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Steps
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.stream import Frame, SequenceConfig

# What a stream is refused with if its later frames show that it misread its first ones.
_MISREAD = (Reason.BINARY_CONTRADICTED, Reason.MIXED_FORMS)


def is_misread(error: VosmeterError) -> bool:
    """Whether a sequence that was refused may be scored once its config has the `settled_meaning`."""
    return any(each.reason in _MISREAD for each in error.problems)


def settled_meaning(config: SequenceConfig, frames: Iterable[Frame]) -> PixelMeaning:
    """What a whole sequence's pixels mean. Masks that cannot be decoded are passed over."""
    rules = protocol_named(config.protocol or DEFAULT_PROTOCOL).labels
    evidence = Evidence(rules, labelled=config.labelled, void=config.void, true_void=config.void)
    for frame in frames:
        for side, masks in ((evidence.truth, frame.truth), (evidence.prediction, frame.prediction)):
            with contextlib.suppress(VosmeterError):
                if masks is not None:
                    side.note(decode(masks, as_grey=rules.any_value_is_target))
    return evidence.meaning()


def scored_masks(
    frame: Frame, meaning: PixelMeaning, protocol: str
) -> Steps[tuple[Shapes | None, Shapes | None]]:
    """A frame's truth and prediction as J and F see them. None for a side that the frame lacks."""
    rules, truth = protocol_named(protocol).labels, None
    if frame.truth:
        decoded = yield from decoding(frame.truth, as_grey=rules.any_value_is_target)
        true = labels.resolved(decoded, meaning.truth_ids)
        truth = labels.true_objects(true.shapes, meaning.truth_kind, meaning.void, rules)
    if not frame.prediction:
        return labels.without_void(truth, None, rules)
    decoded = yield from decoding(frame.prediction, as_grey=rules.any_value_is_target)
    predicted = labels.resolved(decoded, meaning.predicted_ids)
    objects = labels.predicted_objects(labels.without(predicted, meaning.void), truth, meaning, rules)
    return labels.without_void(truth, labels.without_white(objects, predicted.source, rules), rules)
