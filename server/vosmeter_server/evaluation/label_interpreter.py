"""Works out what a sequence's pixels mean while its frames arrive, and refuses those that are no labels."""

import threading
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vosmeter_common.errors import Reason, Side, refusal
from vosmeter_common.limits import MAX_OBJECTS
from vosmeter_common.masks import labels, soft
from vosmeter_common.masks.arrays import negative_label
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.evidence import Evidence, White, is_doubtful, may_be_colours, truth_kind
from vosmeter_common.masks.grouping import too_many_objects
from vosmeter_common.masks.meaning import IdsFrom, PixelMeaning, TruthKind
from vosmeter_common.masks.shapes import ROW, START, STOP, Shapes
from vosmeter_common.protocols import PROTOCOLS, LabelRules, Value255
from vosmeter_common.stream import SequenceConfig

_SIDES: tuple[Side, Side] = "truth", "prediction"
# So many of a side's frames wait for one that tells how to read them. Later ones are read by the best guess.
_MOST_WAITING = 300


class FrameMasks(NamedTuple):
    """One frame's objects. A side is None if the frame lacks it."""

    truth: Shapes | None
    prediction: Shapes | None
    scored_truth: Shapes | None
    """As J, F and T see it: without void."""
    scored_prediction: Shapes | None
    """As J and F see it: without its own void, or the pixels that the truth's void hides."""
    watched_prediction: Shapes | None
    """As T and flicker see it: without its own void."""


class LabelInterpreter:
    """Learns from each frame, and reads it by all that is known so far.

    Until `kind` is set, frames must come one at a time and in order. A guess that later frames disprove is
    refused at the finish; whoever has the whole sequence then sends it again with its `settled_meaning`.
    """

    def __init__(self, config: SequenceConfig, rules: LabelRules, of_truth: PixelMeaning | None) -> None:
        """`of_truth` is the meaning of truth that the server supplies. The config's then says the rest."""
        self._given = given = config.meaning
        self._of_truth = of_truth = of_truth or (
            None if given and given.truth_kind is TruthKind.ABSENT else given
        )
        self.kind = of_truth.truth_kind if of_truth else None
        self.has_seen_all = False
        self._rules, self._labelled = rules, config.labelled
        self._void = given.void if given and config.void is None else config.void
        self._true_void = of_truth.void if of_truth and of_truth is not given else self._void
        self._evidence = Evidence(rules, labelled=config.labelled, void=self._void, true_void=self._true_void)
        self._lock = threading.Lock()
        self._meaning = self._best_meaning(self.kind)
        self._doubtful_frames = dict.fromkeys(_SIDES, 0)
        self._consistent = {side: set(IdsFrom) for side in _SIDES}
        """The readings that agree with how each frame was read."""
        self._took_white_for_object = False
        self._maybe_soft: dict[int, int] = {}
        """Greys that only the whole truth can show to be ids, each with a frame that has it."""
        self._soft_sides: set[Side] = set()
        self._object_holds_border = True

    @property
    def knowledge(self) -> object:
        """Changes whenever a frame that was uncertain may have become certain."""
        return self.kind, self._evidence.truth.is_telling, self._evidence.prediction.is_telling

    @property
    def meaning(self) -> PixelMeaning:
        """The meaning by all frames so far, where `kind` goes by the first."""
        if self.kind is None:  # the truth is there, but every frame of it is empty
            return self._best_meaning(TruthKind.ONE_OBJECT)
        return self._best_meaning(self.kind if self._of_truth or self.kind is TruthKind.ABSENT else None)

    def ids(self, side: Side) -> set[int]:
        """The values that a side has, before they are merged and with 255."""
        return self._evidence.of(side).ids(self._ids_from(side))

    def id_count(self, side: Side) -> int:
        """About `len(ids(side))`, but quick."""
        return self._evidence.of(side).id_count

    def go_without_truth(self) -> None:
        """Say that no frame has truth."""
        self.kind = TruthKind.ABSENT
        self._meaning = self._best_meaning(self.kind)

    def learn(self, side: Side, decoded: Decoded) -> None:
        """Take note of one side of a frame."""
        evidence = self._evidence.of(side)
        may_be_soft = side == "truth" and soft.looks_soft(decoded) and not self._rules.any_value_is_target
        if may_be_soft and soft.is_feathered(objects := labels.without(decoded, self._true_void)):
            raise soft.not_labels(objects.shapes.ids)
        if evidence.is_news(decoded):
            with self._lock:
                self._learn_news(side, decoded)
        if evidence.id_count > MAX_OBJECTS:
            raise too_many_objects()

    def is_certain(self, truth: Decoded | None, prediction: Decoded | None) -> bool:
        """Whether a frame is to be read now, and need not wait for what later ones tell."""
        if self.has_seen_all:
            return True
        if self.kind is None and prediction is not None and prediction.shapes.ids:
            merges = self._rules.merges
            if soft.looks_soft(prediction) if merges else prediction.shapes.ids != [1]:
                return False
        return not (self._waits("truth", truth) or self._waits("prediction", prediction))

    def read(
        self, number: int, truth: Decoded | None, prediction: Decoded | None, *, is_certain: bool
    ) -> FrameMasks:
        """A frame's objects. One that is not certain must be read again."""
        meaning, rules = self._meaning, self._rules
        true = predicted = watched = None
        if truth is not None:
            truth = self._resolved("truth", truth, meaning.truth_ids, is_certain)
            true = labels.true_objects(truth.shapes, meaning.truth_kind, self._true_void, rules)
            if self._object_holds_border and is_certain and not (len(true.ids) == 1 and _holds_border(true)):
                self._object_holds_border = False
        if prediction is not None:
            prediction = self._resolved("prediction", prediction, meaning.predicted_ids, is_certain)
            prediction = labels.without(prediction, self._void)
            if is_certain and soft.looks_soft(prediction):
                self._refuse_if_soft(number, prediction)
            if (
                self.kind is TruthKind.ABSENT
                and (white := prediction.shapes).ids == [WHITE]
                and not rules.merges
            ):
                return FrameMasks(None, white, None, white, white)  # the finish decides what it is
            predicted = labels.predicted_objects(prediction, true, meaning, rules)
            if self.kind is TruthKind.ONE_OBJECT and is_certain and predicted is not prediction.shapes:
                self._took_white_for_object = not rules.merges
            watched = labels.without_white(predicted, prediction.source, rules)
        return FrameMasks(true, predicted, *labels.without_void(true, watched, rules), watched)

    @property
    def has_named_prediction(self) -> bool:
        """Whether the sender listed the predicted ids, as a mask for each object does."""
        return Source.NAMED in self._evidence.prediction.sources

    def white_without_truth(self) -> int | None:
        """The id that the value 255 turns out to have in masks without truth. None if it is void."""
        if self.meaning.white_is_object:
            return WHITE if 1 in self.ids("prediction") else 1
        is_void = self._predicted_white is not White.ABSENT and self._rules.value_255 is not Value255.OBJECT
        return None if is_void and self.ids("prediction") != {WHITE} else WHITE

    def check_whole_sequence(self, *, has_true_ids: bool) -> None:
        """Refuse what only all of the frames together show to be wrong."""
        evidence, meaning = self._evidence, self.meaning
        for side in _SIDES:
            if self._ids_from(side) not in self._consistent[side]:
                cause = (
                    "its first frames could be read in two ways, and later ones show the guess to be wrong"
                )
                raise refusal(Reason.MIXED_FORMS, cause, side=side)
            evidence.of(side).check_colours(side, evidence.truth)
        if self._rules.any_value_is_target:
            return
        true_ids = self.ids("truth")
        evidence.prediction.check_greys("prediction", true_ids)
        evidence.truth.check_greys("truth", self.ids("prediction"))
        has_labels = truth_kind(true_ids, self._rules, named=False) is TruthKind.LABELS
        if (self._rules.merges or not has_labels) and (greys := self._maybe_soft.keys() - true_ids - {WHITE}):
            frame = min(self._maybe_soft[each] for each in greys)
            raise soft.not_labels(sorted(self._maybe_soft), frame=frame, side="prediction")
        if self._took_white_for_object and (has_labels or not meaning.white_is_object):
            later = f"the truth goes on to have the ids {sorted(true_ids)[:8]}"
            cause = f"255 was taken for object 1, but {later if has_labels else 'is later found beside it'}"
            raise refusal(Reason.BINARY_CONTRADICTED, cause, side="prediction")
        if has_labels and true_ids and has_true_ids and not self._rules.merges:
            self._refuse_if_merged(true_ids)

    def warnings(self) -> list[str]:
        """What may be wrong with a whole sequence that is scored all the same."""
        found = [
            f"the {side}'s palette has the standard colours at other indices: the ids were read from the "
            "colours, but the official tools would misread these files"
            for side in _SIDES
            if self._evidence.of(side).is_reordered and not self._evidence.of(side).sources & {Source.INDICES}
        ]
        found += [
            f"the {side} is soft, and every value above 0 counts, as in the official tools; "
            "--threshold 0.5 (in Python, threshold=0.5) would count the brighter half alone"
            for side in sorted(self._soft_sides)
        ]
        if self.kind is TruthKind.ABSENT:
            return found
        if self._object_holds_border:
            found.append(
                "the truth's one object holds most of the picture's border throughout: "
                "if the masks are black on white, the background is what was scored"
            )
        is_dropped = self._predicted_white is White.BESIDE_IDS and WHITE not in self.ids("truth")
        if is_dropped and not self._rules.merges and self._rules.value_255 is not Value255.OBJECT:
            found.append("the prediction has 255 beside other ids, which is no object: dropped")
        return found

    @property
    def _predicted_white(self) -> White:
        return self._evidence.prediction.white(self._meaning.predicted_ids)

    def _best_meaning(self, kind: TruthKind | None) -> PixelMeaning:
        meaning = self._evidence.meaning(kind, self._of_truth.truth_ids if self._of_truth else None)
        if self._given is None:
            return meaning
        may_be_white = meaning.truth_kind in (TruthKind.ONE_OBJECT, TruthKind.ABSENT)
        white_is_object = self._given.white_is_object and may_be_white
        return replace(meaning, predicted_ids=self._given.predicted_ids, white_is_object=white_is_object)

    def _ids_from(self, side: Side) -> IdsFrom:
        return self._meaning.truth_ids if side == "truth" else self._meaning.predicted_ids

    def _learn_news(self, side: Side, decoded: Decoded) -> None:
        evidence = self._evidence.of(side)
        if negative := [each for each in decoded.shapes.ids if each < 0 and each != evidence.void]:
            raise negative_label(negative[0], Reason.NOT_LABELS)
        evidence.note(decoded)
        self._meaning = meaning = self._best_meaning(self.kind)
        if side == "truth" and self.kind is None and meaning.truth_kind is not TruthKind.ABSENT:
            self.kind = meaning.truth_kind
        elif side == "truth" and self.kind is TruthKind.BINARY and not self._rules.merges:
            ids = labels.without(labels.resolved(decoded, meaning.truth_ids), evidence.void).shapes.ids
            if ids not in ([], [WHITE]):
                cause = f"the truth began as a binary mask of 0 and 255, but now has the ids {ids[:8]}"
                raise refusal(Reason.BINARY_CONTRADICTED, cause)
        evidence.remember(decoded)

    def _waits(self, side: Side, decoded: Decoded | None) -> bool:
        is_given = self._of_truth if side == "truth" else self._given
        if decoded is None or self._evidence.of(side).is_telling or is_given:
            return False
        return is_doubtful(decoded) and self._doubtful_frames[side] < _MOST_WAITING

    def _resolved(self, side: Side, decoded: Decoded, ids_from: IdsFrom, is_certain: bool) -> Decoded:
        if self._rules.any_value_is_target:
            if soft.looks_soft(labels.without(decoded, self._evidence.of(side).void)):
                self._soft_sides.add(side)
        elif is_doubtful(decoded):
            with self._lock:
                self._doubtful_frames[side] += not is_certain
                if is_certain:
                    self._consistent[side] &= _alike(decoded, ids_from)
            return labels.resolved(decoded, ids_from)
        return decoded

    def _refuse_if_soft(self, number: int, prediction: Decoded) -> None:
        ids = prediction.shapes.ids
        if self._rules.any_value_is_target:
            return
        if self.kind is TruthKind.ABSENT:
            if not self._labelled and soft.is_soft_matte(prediction):
                raise soft.not_labels(ids)
        elif self.kind is TruthKind.BINARY or (
            self.kind is TruthKind.ONE_OBJECT and len(ids) > soft.MOST_GREY_LABELS
        ):
            raise soft.not_labels(ids)
        elif self._rules.merges or len(ids) > 2 or ids[0] != 1:
            # Beside object 1, a single other value is a stray id, which the protocol deals with.
            for each in ids:
                self._maybe_soft[each] = min(number, self._maybe_soft.get(each, number))

    def _refuse_if_merged(self, true_ids: set[int]) -> None:
        """Black and white against several objects. Its white would be dropped as void, and score 0."""
        if self._predicted_white is not White.ALONE:
            return
        if WHITE in true_ids and (
            self._rules.value_255 is Value255.OBJECT or self.ids("prediction") != {WHITE}
        ):
            return
        cause = f"it is black and white, but the truth has the ids {sorted(true_ids)[:8]}"
        advice = "If white is void, pass `--void 255`."
        if self.ids("prediction") == {WHITE}:
            merging = next(each.name for each in PROTOCOLS.values() if each.labels.merges and each.has_prompt)
            advice = f"Or score the truth's objects as one, with `--protocol {merging}`."
        raise refusal(Reason.MERGED_OBJECTS, cause, side="prediction", advice=advice)


def _alike(decoded: Decoded, ids_from: IdsFrom) -> set[IdsFrom]:
    """The readings that give this frame the same ids as that one."""
    if decoded.readings and ids_from is IdsFrom.STORED_VALUES:
        return {ids_from}
    alike = set(IdsFrom) - {IdsFrom.STORED_VALUES} if decoded.readings else set(IdsFrom)
    if may_be_colours(decoded):
        return {ids_from} if ids_from is IdsFrom.COLOURS else alike - {IdsFrom.COLOURS}
    return alike


def _holds_border(shapes: Shapes) -> bool:
    """Whether the objects cover more than half of the picture's outermost pixels."""
    rows, starts, stops = (shapes.runs[:, column] for column in (ROW, START, STOP))
    across = (stops - starts)[(rows == 0) | (rows == shapes.height - 1)].sum()
    down = np.count_nonzero(starts == 0) + np.count_nonzero(stops == shapes.width)
    return bool(across + down > shapes.height + shapes.width)
