"""What a sequence's stored values mean: binary masks, palette colours, and 255."""

import enum
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vosmeter_common.errors import Reason, Side, refusal
from vosmeter_common.masks.colours import FIRST_PALETTE_GREYS, ID_OF_GREY, PALETTE_GREYS
from vosmeter_common.masks.decoding import looks_smoothed, refuse_smoothed, smoothed
from vosmeter_common.masks.shapes import AREA, END_RUN, FIRST_RUN, Decoded, Shapes, Source
from vosmeter_common.protocols import Protocol, Value255

# A bright grey mask with more values than this is soft, whatever ids the truth goes on to have.
_MOST_GREY_LABELS = 16
_FEWEST_SOFT_STEPS = 4
_FEWEST_TRUE_RIMS = 8
_RIM_PIXELS = 3  # the mean length of its runs is below this


class TruthKind(enum.Enum):
    BINARY = enum.auto()  # no value but 0 and 255
    ONE_OBJECT = enum.auto()  # no id but 1
    LABELS = enum.auto()
    ABSENT = enum.auto()


def truth_kind(ids: Collection[int], source: Source, protocol: Protocol) -> TruthKind:
    """From the values of one or more frames that are not all empty."""
    if set(ids) == {255} and source is not Source.NAMED:
        return TruthKind.BINARY
    objects = set(ids) if protocol.labels.value_255 is Value255.OBJECT else set(ids) - {255}
    return TruthKind.ONE_OBJECT if objects == {1} else TruthKind.LABELS


@dataclass(slots=True)
class _Seen:
    """What one side's frames have shown so far."""

    ids: set[int]
    grey_ids: set[int]
    is_coloured: bool = False
    plain_grey: int | None = None
    """A grey in an RGB image that is no colour of the palette."""


class LabelInterpreter:
    """Learns from each frame. Until `kind` is set, frames must come one at a time and in order."""

    def __init__(self, protocol: Protocol, kind: TruthKind | None, *, labelled: bool) -> None:
        self.kind = kind
        self.has_seen_all = False
        self._protocol = protocol
        self._merges = protocol.labels.merges
        self._labelled = labelled
        self._seen: dict[Side, _Seen] = {"prediction": _Seen(set(), set()), "truth": _Seen(set(), set())}
        self._took_255_for_1 = False
        self._maybe_smoothed: dict[int, int] = {}
        """Greys that only the whole truth can show to be ids, each with a frame that has it."""

    @property
    def knowledge(self) -> object:
        """Changes whenever a frame that was uncertain may have become certain."""
        return self.kind, [(seen.is_coloured, seen.plain_grey is None) for seen in self._seen.values()]

    def stored_ids(self, side: Side) -> set[int]:
        return self._seen[side].ids

    def learn(self, side: Side, decoded: Decoded) -> None:
        seen, ids = self._seen[side], decoded.shapes.ids
        seen.ids.update(ids)
        if decoded.source is Source.COLOURED:
            seen.is_coloured = True
        elif decoded.source is Source.COLOURLESS:
            seen.plain_grey = next((each for each in ids if each not in ID_OF_GREY), seen.plain_grey)
        if decoded.source in (Source.GREY, Source.COLOURLESS):
            seen.grey_ids.update(ids)
        if seen.is_coloured and seen.plain_grey is not None:
            cause = f"it has palette colours, and also the colour {(seen.plain_grey,) * 3}, which is none"
            raise refusal(Reason.UNKNOWN_COLOURS, cause)
        if side == "prediction":
            return
        if is_feathered(decoded):
            raise smoothed(ids)
        if self.kind is None and ids:
            self.kind = (
                TruthKind.LABELS if self._labelled else truth_kind(ids, decoded.source, self._protocol)
            )
        elif self.kind is TruthKind.BINARY and ids not in ([], [255]) and not self._merges:
            cause = f"the truth began as a binary mask of 0 and 255, but now has the ids {ids[:8]}"
            raise refusal(Reason.BINARY_CONTRADICTED, cause)

    def is_certain(self, prediction: Decoded | None, truth: Decoded | None) -> bool:
        """Whether no later frame can change what this one means."""
        if self.kind is None and prediction is not None and not self.has_seen_all:
            is_same_either_way = (
                not looks_smoothed(prediction) if self._merges else prediction.shapes.ids == [1]
            )
            if prediction.shapes.ids and not is_same_either_way:
                return False
        return not (self._may_be_colour("prediction", prediction) or self._may_be_colour("truth", truth))

    def prediction(self, number: int, decoded: Decoded, truth: Shapes | None) -> Shapes:
        if self._seen["prediction"].is_coloured:
            decoded = _in_colour(decoded)
        self._refuse_if_smoothed(number, decoded)
        shapes = decoded.shapes
        if self._merges or self.kind is TruthKind.BINARY:
            return shapes.merged()
        if self.kind is TruthKind.ONE_OBJECT and shapes.ids == [255] and decoded.source is not Source.NAMED:
            if truth is not None and truth.ids == [255] and np.array_equal(truth.runs, shapes.runs):
                return shapes  # the truth's void, copied on a frame without the object
            self._took_255_for_1 = True
            return shapes.merged()
        return shapes

    def truth(self, decoded: Decoded) -> Shapes:
        shapes = (_in_colour(decoded) if self._seen["truth"].is_coloured else decoded).shapes
        return shapes.merged() if self._merges or self.kind is TruthKind.BINARY else shapes

    def without_255(self, prediction: Shapes, truth: Shapes) -> tuple[Shapes, Shapes]:
        """Both masks as J and F see them."""
        if 255 not in truth.ids or self._protocol.labels.value_255 is Value255.OBJECT:
            return prediction, truth
        if self._protocol.labels.value_255 is Value255.BACKGROUND:
            return prediction, truth.only(each for each in truth.ids if each != 255)
        void = truth.runs_of(255)
        return prediction.without(void), truth.without(void)

    def check_whole_sequence(self) -> None:
        prediction, truth = self._seen["prediction"], self._seen["truth"]
        _refuse_palette_as_grey("prediction", prediction, truth.ids)
        _refuse_palette_as_grey("truth", truth, prediction.ids)
        has_labels = truth_kind(truth.ids, Source.GREY, self._protocol) is TruthKind.LABELS
        if (self._merges or not has_labels) and (greys := self._maybe_smoothed.keys() - truth.ids - {255}):
            frame = min(self._maybe_smoothed[each] for each in greys)
            raise smoothed(sorted(self._maybe_smoothed), frame=frame, side="prediction")
        if self._took_255_for_1 and has_labels:
            cause = (
                f"255 was taken for object 1, but the truth goes on to have the ids {sorted(truth.ids)[:8]}"
            )
            raise refusal(Reason.BINARY_CONTRADICTED, cause, side="prediction")

    def _may_be_colour(self, side: Side, decoded: Decoded | None) -> bool:
        if decoded is None or decoded.source is not Source.COLOURLESS or not decoded.shapes.ids:
            return False
        return not (self.has_seen_all or self._seen[side].is_coloured) and self._seen[side].plain_grey is None

    def _refuse_if_smoothed(self, number: int, prediction: Decoded) -> None:
        if self._may_be_colour("prediction", prediction):
            return  # it is read again once that is known
        if self.kind is TruthKind.BINARY:
            refuse_smoothed(prediction)
        elif self.kind is TruthKind.ABSENT:
            if not self._labelled and _is_soft_matte(prediction):
                raise smoothed(prediction.shapes.ids)
        elif looks_smoothed(prediction):
            if self.kind is TruthKind.ONE_OBJECT:
                refuse_smoothed(prediction, _MOST_GREY_LABELS)
            ids = prediction.shapes.ids
            # Beside object 1, a single other value is a stray id, which the protocol deals with.
            for each in ids if self._merges or len(ids) > 2 or ids[0] != 1 else ():
                self._maybe_smoothed[each] = min(number, self._maybe_smoothed.get(each, number))


def _is_soft_matte(decoded: Decoded) -> bool:
    """Without truth to compare with: it reaches white in many steps, or its greys are mostly thin rims."""
    if not looks_smoothed(decoded, _FEWEST_SOFT_STEPS - 1):
        return False
    ids = decoded.shapes.ids
    return (len(ids) > _MOST_GREY_LABELS and ids[-1] in (254, 255)) or _is_mostly_rims(decoded.shapes)


def is_feathered(decoded: Decoded) -> bool:
    """A file with one bright shape that fades out. Truth may have any ids, so every sign must be there."""
    if decoded.source is Source.ARRAY or not looks_smoothed(decoded, _FEWEST_TRUE_RIMS):
        return False
    shapes = decoded.shapes
    is_ramp = shapes.ids[0] < shapes.ids[-1] / 2 < shapes.ids[-2]
    if not (is_ramp and shapes.table[:, AREA].argmax() == len(shapes.ids) - 1 and _is_mostly_rims(shapes)):
        return False
    return 2 * len(shapes.merged().runs) < len(shapes.runs)  # the greys lie side by side


def _is_mostly_rims(shapes: Shapes) -> bool:
    table = shapes.table
    rims = np.count_nonzero(table[:, AREA] < _RIM_PIXELS * (table[:, END_RUN] - table[:, FIRST_RUN]))
    return bool(2 * rims > len(table))


def _in_colour(decoded: Decoded) -> Decoded:
    if decoded.source is not Source.COLOURLESS:
        return decoded
    return Decoded(decoded.shapes.renamed(ID_OF_GREY), Source.COLOURED)


def _refuse_palette_as_grey(side: Side, seen: _Seen, other_ids: set[int]) -> None:
    """Such values are real ids if the other side has them too."""
    if seen.grey_ids <= PALETTE_GREYS and seen.grey_ids & FIRST_PALETTE_GREYS - other_ids and other_ids:
        cause = f"its grey values {sorted(seen.grey_ids)} are those of a palette image that was saved as grey"
        raise refusal(Reason.PALETTE_AS_GREY, cause, side=side)
