"""Dropout: the object, or most of it, vanishes for a moment."""

from collections.abc import Iterator

import numpy as np

from vosmeter_server.flicker.finding import Finding, box_of, level
from vosmeter_server.flicker.tracks import Track

_LONGEST = 12
_REMAINS = 0.5  # of the area before and after
_USUAL = 0.7  # of the area's level
# An object that goes behind something shrinks first, and grows again afterwards.
_STEADY_IF_GONE, _STEADY_IF_SHRUNK = 0.5, 0.6


def find_dropouts(track: Track) -> Iterator[Finding]:
    """An object's dropouts."""
    area, positions = track.areas, track.positions
    falls = (np.diff(positions) > 1) | (area[1:] < _REMAINS * area[:-1])
    resumed, usual = 0, level(area)
    for before in np.flatnonzero(falls).tolist():
        if before < resumed:
            continue
        remains = 0.0
        for after in range(before + 1, min(before + _LONGEST + 2, len(area))):
            length, whole = int(positions[after] - positions[before]) - 1, min(area[before], area[after])
            # Between two frames that the mask floods, an object of its usual size has not dropped out.
            if length > _LONGEST or remains >= min(_REMAINS * area[before], _USUAL * usual[before]):
                break
            if length and remains < _REMAINS * whole and area[after] > area[before] / 4:
                steady = _STEADY_IF_SHRUNK if remains > 0.1 * whole else _STEADY_IF_GONE
                outer = area[max(before - 1, 0)], area[min(after + 1, len(area) - 1)]
                if area[before] >= steady * outer[0] and area[after] >= steady * outer[1]:
                    box = box_of(track, [before, after])
                    lost = length * whole - area[before + 1 : after].sum()
                    first = int(positions[before]) + 1
                    yield Finding("dropout", track.id, first, first + length - 1, box, lost)
                    resumed = after
                    break
            remains = max(remains, area[after])
