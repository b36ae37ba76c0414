"""Swap: two ids trade places."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from vosmeter_server.flicker.features.figures import WIDTH, X, Y
from vosmeter_server.flicker.features.level import running_median
from vosmeter_server.flicker.finding import Box, Finding, box_of, joint_box
from vosmeter_server.flicker.tracks import Track

_PACE_REACH = 4


class Trade(NamedTuple):
    """One object's side of a step in which it may have traded places."""

    shot: int
    position: int
    id: int
    partner: int
    box: Box
    area: float
    shot_end: int


def find_trades(track: Track) -> Iterator[Trade]:
    """The steps at which an object may have traded places with another."""
    rows = np.flatnonzero(track.partners >= 0).tolist()
    if not rows:
        return
    steps = np.diff(track.figures[:, [Y, X, WIDTH]], axis=0, prepend=np.nan)
    pace = np.column_stack([running_median(each, _PACE_REACH) for each in steps.T])
    shot, shot_end = track.shot
    for row in rows:
        # Two like objects that cross at a steady pace also land in each other's places.
        if np.linalg.norm(steps[row] - pace[row]) >= np.linalg.norm(steps[row]) / 2:
            position, partner = int(track.positions[row]), int(track.partners[row])
            yield Trade(shot, position, track.id, partner, box_of(track, [row]), track.areas[row], shot_end)


def find_swaps(trades: Iterable[Trade]) -> Iterator[Finding]:
    """A swap lasts until the two trade back. If they never do, its one frame is where it begins."""
    pairs: dict[tuple[int, int, int], dict[int, list[Trade]]] = {}
    for trade in trades:
        key = trade.shot, min(trade.id, trade.partner), max(trade.id, trade.partner)
        pairs.setdefault(key, {}).setdefault(trade.position, []).append(trade)
    for (_, one, other), sides in pairs.items():
        positions = sorted(position for position, both in sides.items() if len(both) == 2)
        for first, undone in zip_longest(positions[::2], positions[1::2]):
            both = sides[first]
            last, end = (first, both[0].shot_end) if undone is None else (undone - 1, undone)
            pixels = (end - first) * sum(each.area for each in both)
            box = joint_box(each.box for each in both)
            yield Finding("swap", one, first, last, box, pixels, other_object=other)
