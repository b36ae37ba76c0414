"""A decoded frame: its shapes, and what its file says about their ids."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from vosmeter_common.masks.shapes import Shapes

WHITE = 255


class Source(enum.Enum):
    """What a frame's ids were read from."""

    ARRAY = enum.auto()
    GREYS = enum.auto()  # from 0 to 255, however they were stored
    DEEP_GREYS = enum.auto()  # of 16 bits, which no picture of 8 bits has
    COLOURS = enum.auto()  # those of the standard palette
    ONE_COLOUR = enum.auto()  # black and one other colour, which is taken for white
    INDICES = enum.auto()  # of a palette of other colours
    NAMED = enum.auto()  # the sender listed the ids


class Colouring(NamedTuple):
    """The colours of a frame whose ids are not plain from the standard palette."""

    pairs: frozenset[tuple[int | None, int]]
    """Each index that is used, with its colour as 0xRRGGBB. Without a palette the index is None."""
    is_trimmed: bool = False
    """The palette holds little but the colours in use, as one that an optimiser made."""


class Readings(NamedTuple):
    """The two ways to read an image whose stored values are not the greys that it shows."""

    stored: Shapes
    shown: Shapes


@dataclass(slots=True)
class Decoded:
    """One side of one frame, as far as it can be read without the rest of its sequence."""

    shapes: Shapes
    source: Source
    readings: Readings | None = None
    """Set if only the sequence can choose. `shapes` is then the likelier of the two."""
    colouring: Colouring | None = None


def either_way(stored: Shapes, shown: Shapes, source: Source, colouring: Colouring | None = None) -> Decoded:
    """A frame that has two readings, unless it is empty."""
    if not stored.ids and not shown.ids:
        return Decoded(shown, source)
    is_picture = shown.ids == [WHITE] or stored.ids[-1:] > [WHITE]
    return Decoded(shown if is_picture else stored, source, Readings(stored, shown), colouring)
