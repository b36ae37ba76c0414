"""What a sequence's frames have shown so far, and the meaning that follows from it."""

import enum
from collections import defaultdict
from collections.abc import Collection, Iterable

from vosmeter_common.errors import Reason, Side, VosmeterError, refusal
from vosmeter_common.masks.colours import (
    BLACK,
    ID_OF_GREY,
    id_of_colour,
    listed,
    palette_colour,
    unknown_colours,
)
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.meaning import IdsFrom, PixelMeaning, TruthKind
from vosmeter_common.protocols import LabelRules, Value255

# What turning the first twenty ids and void to grey gives; tools round in either direction.
_PALETTE_GREYS = frozenset(
    int(0.299 * red + 0.587 * green + 0.114 * blue) + rounding
    for red, green, blue in map(palette_colour, (*range(1, 21), 255))
    for rounding in (0, 1)
) | {WHITE}
_FIRST_PALETTE_GREYS = frozenset({38, 75, 113})


class White(enum.IntEnum):
    """How the value 255 turns up in one side of a sequence."""

    ABSENT = enum.auto()
    ALONE = enum.auto()  # only in frames that have no other value but 0
    BESIDE_IDS = enum.auto()


def truth_kind(ids: Collection[int], rules: LabelRules, *, named: bool) -> TruthKind:
    """The kind of truth that has these values, of which there is at least one."""
    if set(ids) == {WHITE} and not named:
        return TruthKind.BINARY
    objects = set(ids) if rules.value_255 is Value255.OBJECT else set(ids) - {WHITE}
    return TruthKind.ONE_OBJECT if objects == {1} else TruthKind.LABELS


def may_be_colours(decoded: Decoded) -> bool:
    """Whether a frame shows a grey that is an id of the standard palette, as (128, 128, 128) is id 7."""
    shown = decoded.readings.shown if decoded.readings else decoded.shapes
    return decoded.source is Source.GREYS and not ID_OF_GREY.keys().isdisjoint(shown.ids)


def is_doubtful(decoded: Decoded) -> bool:
    """Whether a frame's ids depend on the rest of its sequence."""
    return decoded.readings is not None or may_be_colours(decoded)


class SideEvidence:
    """What the frames of the truth, or of the prediction, have shown. The order does not matter."""

    def __init__(self, void: int | None) -> None:
        self.void = void
        self.sources: set[Source] = set()
        """Of the frames that are not empty."""
        self.is_telling = False
        """Some frame with an id can be read in one way only."""
        self.is_reordered = False
        """Some palette has the standard colours at other indices."""
        self.plain_ids: set[int] = set()
        """Of the frames with one reading, but for the greys that may be colours."""
        self.id_count = 0
        """How many ids there are, to within the few that readings differ by."""
        self.colours: set[tuple[int | None, int]] = set()
        self._trimmed_colours: set[tuple[int | None, int]] = set()
        self._void = {void}
        self._greys: set[int] = set()
        self._stored: set[int] = set()
        self._shown: set[int] = set()
        self._has_stored_void = False
        self._white = dict.fromkeys(IdsFrom, White.ABSENT)
        self._last: object = None

    def is_news(self, decoded: Decoded) -> bool:
        """False for most frames that `note` would learn nothing from."""
        return self._last != (decoded.shapes.ids, decoded.source, decoded.colouring, None) or bool(
            decoded.readings
        )

    def note(self, decoded: Decoded) -> None:
        """Learn from one frame."""
        ids = set(decoded.shapes.ids) - self._void
        if ids:
            self.sources.add(decoded.source)
        for ids_from in IdsFrom if decoded.source is not Source.NAMED else ():
            stored, shown = decoded.readings or (decoded.shapes, decoded.shapes)
            values = set((stored if ids_from is IdsFrom.STORED_VALUES else shown).ids) - self._void
            if WHITE in values:
                self._white[ids_from] = max(
                    self._white[ids_from], White.ALONE if len(values) == 1 else White.BESIDE_IDS
                )
        if colouring := decoded.colouring:
            self.is_reordered |= decoded.source is Source.COLOURS
            self.colours |= colouring.pairs
            self._trimmed_colours |= colouring.pairs if colouring.is_trimmed else set()
        if decoded.readings:
            stored_ids, shown_ids = (set(each.ids) for each in decoded.readings)
            self._has_stored_void |= bool(self._void & (stored_ids - shown_ids))
            self._stored |= stored_ids - self._void
            self._shown |= shown_ids - self._void
        else:
            if decoded.source is Source.GREYS:
                self._greys |= ids
                ids -= ID_OF_GREY.keys()
            self.plain_ids |= ids
            self.is_telling |= bool(ids - {WHITE})
        self.id_count = len(self.plain_ids) + len(self._stored - self.plain_ids)

    def remember(self, decoded: Decoded) -> None:
        """Make a frame like this one no news."""
        self._last = decoded.shapes.ids, decoded.source, decoded.colouring, decoded.readings and True

    def ids(self, ids_from: IdsFrom) -> set[int]:
        """All ids but the void's."""
        if ids_from is IdsFrom.STORED_VALUES:
            return self.plain_ids | self._greys | self._stored
        greys = self._greys | self._shown
        return self.plain_ids | (
            {ID_OF_GREY.get(each, each) for each in greys} - self._void
            if ids_from is IdsFrom.COLOURS
            else greys
        )

    def white(self, ids_from: IdsFrom) -> White:
        """How 255 turns up."""
        return self._white[ids_from]

    def ids_from(self, other_ids: set[int], *, white_is_binary: bool = True) -> IdsFrom:
        """The reading that fits these frames, and the ids that the other side has."""
        known = (self.plain_ids | other_ids) - {WHITE}
        if self._stored and self._means_stored_values(known, white_is_binary):
            return IdsFrom.STORED_VALUES
        doubtful = (self._greys | self._shown) & ID_OF_GREY.keys()
        fits_as_colours = known.isdisjoint(doubtful) and known.issuperset(
            map(ID_OF_GREY.__getitem__, doubtful)
        )
        has_other_greys = not (self._greys | self._shown) <= {*doubtful, WHITE}
        if doubtful and (Source.COLOURS in self.sources or (fits_as_colours and not has_other_greys)):
            return IdsFrom.COLOURS
        return IdsFrom.GREYS

    def _means_stored_values(self, known: set[int], white_is_binary: bool) -> bool:
        if self.sources & {Source.INDICES, Source.DEEP_GREYS} or self._has_stored_void:
            return True
        if self._shown == {WHITE} and white_is_binary:
            return False
        shown = self._shown | {ID_OF_GREY.get(each, each) for each in self._shown}
        if votes := len(self._stored & known) - len(shown & known):
            return votes > 0
        # An optimiser gives each frame the form that is smallest for it.
        is_mixed = bool(self.plain_ids or self._greys) or len(self._stored) != len(self._shown)
        return not (is_mixed or max(self._stored) > WHITE)  # ids of 16 bits are not all multiples of 257

    def check_colours(self, side: Side, truth: "SideEvidence") -> None:
        """Refuse colours that stand for no id, or whose indices are not the same throughout."""
        others = {colour for _, colour in self.colours if id_of_colour(colour) is None}
        if not others:
            return
        if any(index is None for index, _ in self.colours):
            if len(others) > 1 or self.sources & {Source.COLOURS, Source.INDICES}:
                raise unknown_colours({colour for _, colour in self.colours} - {BLACK}, side=side)
            return
        if self.sources == {Source.ONE_COLOUR} and len(others) == 1:
            return
        if moved := _with_several((colour, index) for index, colour in self.colours):
            raise _reordered(f"has the colours {listed(moved)} at other indices from frame to frame", side)
        if changed := _with_several(self._trimmed_colours):
            raise _reordered(f"has other colours at the indices {sorted(changed)} from frame to frame", side)
        true_index = {colour: index for index, colour in truth.colours if index is not None} | {BLACK: 0}
        if moved := {colour for index, colour in self.colours if true_index.get(colour, index) != index}:
            usual = "the truth's" if moved != {BLACK} else "0, the background's"
            raise _reordered(f"has the colours {listed(moved)} at other indices than {usual}", side)

    def check_greys(self, side: Side, other_ids: set[int]) -> None:
        """Refuse the greys that the standard colours turn into. They are ids if the other side has them."""
        greys = self._greys | self._shown
        if greys <= _PALETTE_GREYS and greys & _FIRST_PALETTE_GREYS - other_ids and other_ids:
            cause = f"its grey values {sorted(greys)} are those of a palette image that was saved as grey"
            raise refusal(Reason.PALETTE_AS_GREY, cause, side=side)


class Evidence:
    """What both sides of a sequence have shown."""

    def __init__(self, rules: LabelRules, *, labelled: bool, void: int | None, true_void: int | None) -> None:
        self.truth, self.prediction = SideEvidence(true_void), SideEvidence(void)
        self._rules, self._labelled, self._void = rules, labelled, void

    def of(self, side: Side) -> SideEvidence:
        """One side's."""
        return self.truth if side == "truth" else self.prediction

    def meaning(self, kind: TruthKind | None = None, truth_from: IdsFrom | None = None) -> PixelMeaning:
        """The meaning, if these frames are the whole sequence, but for what is given of the truth."""
        truth_from = truth_from or self.truth.ids_from(
            self.prediction.plain_ids, white_is_binary=not self._labelled
        )
        true_ids = self.truth.ids(truth_from)
        if kind is None and not true_ids:
            kind = TruthKind.ABSENT
        elif kind is None:
            named = Source.NAMED in self.truth.sources
            kind = TruthKind.LABELS if self._labelled else truth_kind(true_ids, self._rules, named=named)
        predicted_from = self.prediction.ids_from(true_ids)
        is_binary = self.prediction.white(predicted_from) is White.ALONE
        if kind is TruthKind.ABSENT:
            is_binary &= not self._labelled and self.prediction.ids(predicted_from) <= {1, WHITE}
        white_is_object = is_binary and kind in (TruthKind.ONE_OBJECT, TruthKind.ABSENT)
        return PixelMeaning(kind, truth_from, predicted_from, white_is_object, self._void)


def _with_several(pairs: Iterable[tuple[int | None, int | None]]) -> set[int]:
    """The keys that are paired with more than one value."""
    values = defaultdict(set)
    for key, value in pairs:
        values[key].add(value)
    return {key for key, own in values.items() if len(own) > 1 and key is not None}


def _reordered(fault: str, side: Side) -> VosmeterError:
    return refusal(Reason.PALETTE_REORDERED, f"its palette {fault}, so its indices are not ids", side=side)
