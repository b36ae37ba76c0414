"""What a rule finds, and what the rules share."""

import bisect
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vosmeter_common.native import Float64s
from vosmeter_server.flicker.features.figures import BOTTOM, LEFT, RIGHT, TOP
from vosmeter_server.flicker.features.level import running_median
from vosmeter_server.flicker.tracks import Track

Box = tuple[int, int, int, int]

MOMENT = 6  # frames; a jump or a blink that lasts longer is taken to be real
_LEVEL_REACH = 12
_BACK = operator.attrgetter("back")


class Trip(NamedTuple):
    """The step into a fault, and the step out of it."""

    out: int
    back: int
    evidence: float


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
    strength: float = 1.0
    """Of two findings of one kind that touch, the stronger is the likelier cause."""
    other_object: int | None = None


def level(values: Float64s) -> Float64s:
    """What is usual for this object at about this time."""
    return running_median(values, _LEVEL_REACH)


def joint_box(boxes: Iterable[Iterable[float]]) -> Box:
    """The smallest bounding box around these."""
    left, top, right, bottom = zip(*boxes, strict=True)
    return int(min(left)), int(min(top)), int(max(right)), int(max(bottom))


def box_of(track: Track, rows: Iterable[int]) -> Box:
    """The bounding box of an object over these rows of its track."""
    return joint_box(track.figures[list(rows)][:, [LEFT, TOP, RIGHT, BOTTOM]].tolist())


def step_pairs(track: Track, outs: list[int], backs: list[int]) -> Iterator[tuple[int, int]]:
    """Each step out with each step back that follows within a moment, the object in sight throughout."""
    returns = set(backs)
    for out in outs:
        for back in range(out + 1, out + MOMENT + 1):
            if back in returns and track.positions[back] - track.positions[out] == back - out:
                yield out, back


def strongest_trips(
    pairs: Iterable[tuple[int, int]], evidence: Callable[[int, int], float]
) -> Iterator[Trip]:
    """The pairs of steps that have the most evidence between them, and share no step."""
    trips = sorted((Trip(*pair, strength) for pair in pairs if (strength := evidence(*pair)) > 0), key=_BACK)
    # For each count of trips, the most evidence to be had from that many of the earliest.
    totals = [0.0]
    before = [bisect.bisect_left(trips, trip.out, key=_BACK) for trip in trips]
    for trip, count in zip(trips, before, strict=True):
        totals.append(max(totals[-1], totals[count] + trip.evidence))
    count = len(trips)
    while count:
        if totals[count] > totals[count - 1]:
            yield trips[count - 1]
            count = before[count - 1]
        else:
            count -= 1
