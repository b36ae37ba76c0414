"""Jump: the mask leaps and returns."""

import cmath
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vosmeter_server.flicker.features.level import running_median
from vosmeter_server.flicker.finding import Finding, box_of, level, step_pairs, strongest_trips
from vosmeter_server.flicker.tracks import Track, previous

_FEWEST_PIXELS = 2.0
_GRID_NOISE = 0.5  # pixels
_MOST_DEFORMED = 0.8  # of the change
_PACE_REACH = 4
_OFF_COURSE = 1.3  # a leap counts for at most this many times its distance from the object's course


def find_jumps(track: Track) -> Iterator[Finding]:
    """An object's jumps."""
    area, before = track.areas, previous(track.areas)
    steps = track.moves
    usual = level(np.abs(np.diff(steps, prepend=np.nan))) + _GRID_NOISE
    # A mask that changes its shape moves its centre too. That is no leap while it stays where it was.
    has_moved = (track.deformed < _MOST_DEFORMED * track.changed) | track.is_displaced
    pace = running_median(steps.real, _PACE_REACH) + 1j * running_median(steps.imag, _PACE_REACH)
    veer = steps - pace
    off_course = np.abs(veer)
    leaps = np.flatnonzero(has_moved & (off_course > np.maximum(usual, _FEWEST_PIXELS))).tolist()
    rigidity = 1 - track.deformed / np.maximum(track.changed, 1)
    growth = np.abs(track.growth)

    # The weights come from planted faults; docs/flicker.md gives the method.
    def evidence(out: int, back: int) -> float:
        away, home = _off_pace(steps, out, back), _off_pace(steps, back, out)
        # A step beside a leap differs from its neighbours too, but keeps to the object's course.
        leap = min(abs(away), abs(home), _OFF_COURSE * min(off_course[out], off_course[back]))
        turns_back = (veer[out] * veer[back].conjugate()).real < 0
        is_dropout = 2 * area[out:back].max() < min(before[out], area[back])
        if leap < _FEWEST_PIXELS or is_dropout or not turns_back:
            return 0.0
        return float(
            2.5 * math.log(leap / usual[out])
            + 2 * math.log(leap / math.sqrt(before[out]))
            - 5.5 * abs(away + home) / (abs(away) + abs(home))
            + 7 * min(rigidity[out], rigidity[back])
            - 3.5 * max(growth[out], growth[back])
        )

    for out, back, strength in strongest_trips(step_pairs(track, leaps, leaps), evidence):
        first, pixels = int(track.positions[out]), (back - out) * min(track.changed[out], track.changed[back])
        box = box_of(track, range(out - 1, back + 1))
        yield Finding("jump", track.id, first, first + back - out - 1, box, pixels, strength)


def _off_pace(steps: NDArray[np.complex128], step: int, other: int) -> complex:
    """How a step differs from the line through those beside it, the trip's other step left out."""
    beside = (step + side * (1 + (step + side == other)) for side in (-1, 1))
    weights = {at: 1 / abs(at - step) for at in beside if 0 < at < len(steps) and not cmath.isnan(steps[at])}
    expected = sum(steps[at] * weight for at, weight in weights.items()) / (sum(weights.values()) or 1)
    return complex(steps[step] - expected)
