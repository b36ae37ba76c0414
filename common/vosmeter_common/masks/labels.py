"""From a frame's stored values to its objects: binary masks, palette colours, and void."""

from dataclasses import replace

import numpy as np

from vosmeter_common.masks.colours import ID_OF_GREY
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.evidence import may_be_colours
from vosmeter_common.masks.meaning import IdsFrom, PixelMeaning, TruthKind
from vosmeter_common.masks.shapes import Shapes, of_objects
from vosmeter_common.protocols import LabelRules, Value255


def resolved(decoded: Decoded, ids_from: IdsFrom) -> Decoded:
    """The frame in that one of its readings."""
    if ids_from is IdsFrom.COLOURS and may_be_colours(decoded):
        shown = decoded.readings.shown if decoded.readings else decoded.shapes
        return Decoded(shown.renamed(ID_OF_GREY), Source.COLOURS, None, decoded.colouring)
    if decoded.readings is None:
        return decoded
    if ids_from is not IdsFrom.STORED_VALUES:
        return Decoded(decoded.readings.shown, decoded.source, None, decoded.colouring)
    is_deep = decoded.readings.stored.ids[-1:] > [WHITE]
    source = Source.DEEP_GREYS if is_deep else Source.INDICES
    return Decoded(decoded.readings.stored, source, None, decoded.colouring)


def without(decoded: Decoded, value: int | None) -> Decoded:
    """The frame with one value turned to background."""
    if value is None or value not in decoded.shapes.ids:
        return decoded
    return replace(decoded, shapes=decoded.shapes.only(each for each in decoded.shapes.ids if each != value))


def true_objects(shapes: Shapes, kind: TruthKind, void: int | None, rules: LabelRules) -> Shapes:
    """A true frame's objects by their ids, and its void as 255 where the protocol has that."""
    merges = rules.merges or kind is TruthKind.BINARY
    if void is None or void not in shapes.ids:
        return shapes.merged() if merges else shapes
    objects = shapes.only(each for each in shapes.ids if each != void)
    objects = objects.merged() if merges else objects
    if rules.merges or rules.value_255 is Value255.OBJECT:
        return objects
    runs = {each: objects.runs_of(each) for each in objects.ids} | {-1: shapes.runs_of(void)}
    return of_objects(shapes.height, shapes.width, runs).renamed({-1: WHITE})


def predicted_objects(
    decoded: Decoded, truth: Shapes | None, meaning: PixelMeaning, rules: LabelRules
) -> Shapes:
    """A predicted frame's objects by their ids. `truth` is what `true_objects` gave."""
    shapes = decoded.shapes
    if rules.merges or meaning.truth_kind is TruthKind.BINARY:
        return shapes.merged()
    if meaning.white_is_object and _is_white_alone(decoded, truth):
        return shapes.merged()
    return shapes


def _is_white_alone(prediction: Decoded, truth: Shapes | None) -> bool:
    """Whether its one value is 255, and it is not the truth's void, copied on a frame without objects."""
    shapes = prediction.shapes
    if shapes.ids != [WHITE] or prediction.source is Source.NAMED:
        return False
    return not (truth is not None and truth.ids == [WHITE] and np.array_equal(truth.runs, shapes.runs))


def without_white(prediction: Shapes, source: Source, rules: LabelRules) -> Shapes:
    """Predicted objects without 255, unless the protocol makes that an object or the sender named it one."""
    if WHITE not in prediction.ids or rules.value_255 is Value255.OBJECT or source is Source.NAMED:
        return prediction
    return prediction.only(each for each in prediction.ids if each != WHITE)


def without_void(
    truth: Shapes | None, prediction: Shapes | None, rules: LabelRules
) -> tuple[Shapes | None, Shapes | None]:
    """Both masks once the truth's 255 has been given the protocol's meaning."""
    if truth is None or WHITE not in truth.ids or rules.value_255 is Value255.OBJECT:
        return truth, prediction
    if rules.value_255 is Value255.BACKGROUND:
        return truth.only(each for each in truth.ids if each != WHITE), prediction
    void = truth.runs_of(WHITE)
    return truth.without(void), prediction and prediction.without(void)
