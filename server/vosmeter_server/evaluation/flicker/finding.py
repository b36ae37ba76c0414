"""What a rule finds, and what the rules share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vosmeter_common.native import Float64s
from vosmeter_server.evaluation.flicker.tracks import Track
from vosmeter_server.measures.flicker.figures import BOTTOM, LEFT, RIGHT, TOP, WIDTH
from vosmeter_server.measures.flicker.level import running_median

Box = tuple[int, int, int, int]

MOMENT = 6  # frames; a jump or a blink that lasts longer is taken to be real
_LEVEL_REACH = 12


@dataclass(frozen=True, slots=True)
class Finding:
    """An event from position `first` to `last`, unless another one explains it."""

    kind: str
    object: int
    first: int
    last: int
    box: Box
    pixels: float
    """About how many are wrong, summed over its frames."""
    other_object: int | None = None
    explains_area: bool = False
    """A blink that accounts for a large change of the object's area, and so for any move of its centre."""


def level(values: Float64s) -> Float64s:
    """What is usual for this object at about this time."""
    return running_median(values, _LEVEL_REACH)


def areas(track: Track) -> Float64s:
    return np.square(track.figures[:, WIDTH])


def joint_box(boxes: Iterable[Iterable[float]]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return int(min(left)), int(min(top)), int(max(right)), int(max(bottom))


def box_of(track: Track, first_row: int, last_row: int) -> Box:
    return joint_box(track.figures[first_row : last_row + 1, [LEFT, TOP, RIGHT, BOTTOM]].tolist())


def round_trips(
    track: Track, rows: list[int], returns: Callable[[int, int], bool], longest: int = MOMENT
) -> Iterator[tuple[int, int]]:
    """Pairs each of these steps with the next one that undoes it in time. No two trips overlap."""
    last_return = -1
    for index, out in enumerate(rows):
        if out > last_return:
            for back in rows[index + 1 : index + 1 + longest]:
                if track.positions[back] - track.positions[out] <= longest and returns(out, back):
                    last_return = back
                    yield out, back
                    break
