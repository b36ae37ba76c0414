"""Blink: an island or a hole comes and goes, or goes and comes back."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vosmeter_common.native import Float64s, Float64Table
from vosmeter_server.flicker.features import figures
from vosmeter_server.flicker.features.pieces import BOTTOM, IS_HOLE, LEFT, RIGHT, SIZE, TOP, X, Y
from vosmeter_server.flicker.features.toggles import ALIKE_SIZES, APPEARS, CLEARANCE
from vosmeter_server.flicker.finding import MOMENT, Box, Finding, joint_box, level
from vosmeter_server.flicker.tracks import Track, previous

_BUSY_REACH = 8
_AREA_SLACK = 8  # times the usual change of area
_FAINTEST = -4.0  # the evidence of a toggle that a clear one may still be paired with
_CLEAR = 0.3
_CLEAR_IF_MISSING = 3.0  # real islands and holes often go and come back, as limbs and branches pass


class _Toggle(NamedTuple):
    position: int
    appears: bool
    is_hole: bool
    size: float
    place: complex
    centre: complex
    """Of the object, in the frame that shows the piece."""
    slack: float
    """How far the outline usually moves in a step."""
    evidence: float
    box: Box


def find_blinks(track: Track) -> list[Finding]:
    """An object's blinks."""
    if len(track.toggles) < 2:
        return []
    findings, taken = [], set[_Toggle]()
    for _, start, end in sorted(_pairs(_clear_toggles(track)), key=lambda pair: pair[0]):
        if taken.isdisjoint((start, end)):
            taken.update((start, end))
            pixels = (end.position - start.position) * min(start.size, end.size)
            # One object's island makes a hole in the object under it.
            box, strength = joint_box([start.box, end.box]), float(not start.is_hole)
            findings.append(
                Finding("blink", track.id, start.position, end.position - 1, box, pixels, strength)
            )
    return _merged(findings)


def _clear_toggles(track: Track) -> list[_Toggle]:
    """Those that are large, solid and far from anything like them, for this object at this time.

    The outline's own motion opens and closes slivers, and does so all the time in a spindly object.
    """
    table, steps, rows = track.toggles.astype(np.float64), track.toggle_steps, track.toggle_rows
    motion = level(track.deformed / track.figures[:, figures.PERIMETER])[steps] + 0.5
    evidence = _evidence(track, table, motion)
    # A piece that only breaks off the body, as behind a post, adds nothing to the area.
    gains = track.areas - previous(track.areas)
    gained = gains[steps] * (2 * table[:, APPEARS] - 1) * (1 - 2 * table[:, IS_HOLE])
    is_new = gained > table[:, SIZE] / 4 - _AREA_SLACK * level(np.abs(gains))[steps]
    places, centres = table[:, X] + 1j * table[:, Y], track.figures[rows][:, [figures.X, figures.Y]] @ [1, 1j]
    return [
        _Toggle(
            int(track.positions[steps[index]]),
            bool(table[index, APPEARS]),
            bool(table[index, IS_HOLE]),
            table[index, SIZE],
            places[index],
            centres[index],
            motion[index],
            evidence[index],
            joint_box([table[index, [LEFT, TOP, RIGHT, BOTTOM]]]),
        )
        for index in np.flatnonzero(is_new & (evidence > _FAINTEST))
    ]


def _evidence(track: Track, table: Float64Table, motion: Float64s) -> Float64s:
    """For each toggle, that it is part of a blink."""
    steps, rows = track.toggle_steps, track.toggle_rows
    nearby = steps.searchsorted(steps + _BUSY_REACH) - steps.searchsorted(steps - _BUSY_REACH, "right")
    solidity = table[:, SIZE] / ((table[:, RIGHT] - table[:, LEFT]) * (table[:, BOTTOM] - table[:, TOP]))
    unrest = np.maximum(track.deformed[steps] - table[:, SIZE], 0) / track.areas[rows]
    # Lengths are in hundredths of the diagonal. Each term is 0 for a faint blink in an ordinary clip.
    unit = track.diagonal / 100
    evidence: Float64s = (
        3 * np.log(np.minimum(table[:, CLEARANCE] / unit, 4))
        + 2 * np.log(np.minimum(table[:, SIZE] / unit**2, 3))
        - 1.5 * np.log(track.areas[rows] / (10 * unit) ** 2)
        - 0.5 * np.log(motion / (unit / 10))
        - 0.5 * np.log(np.maximum(nearby - 1, 1) / 10)
        - 10 * np.maximum(0.75 - solidity, 0)
        - 3 * np.log1p(unrest)
        + 3 * table[:, IS_HOLE]
    )
    return evidence


def _pairs(toggles: list[_Toggle]) -> Iterator[tuple[tuple[bool, int], _Toggle, _Toggle]]:
    """Toggles that undo each other. A piece that blinks twice is not also missing in between, so one that
    comes and goes sorts first."""
    for index, start in enumerate(toggles):
        for later in range(index + 1, len(toggles)):
            end = toggles[later]
            frames = end.position - start.position
            if frames > MOMENT:
                break
            weaker, stronger = sorted((start.evidence, end.evidence))
            is_clear = 0.7 * weaker + 0.3 * stronger > (_CLEAR if start.appears else _CLEAR_IF_MISSING)
            if frames and start.appears != end.appears and is_clear and _are_one_piece(start, end, frames):
                yield (end.appears, frames), start, end


def _are_one_piece(one: _Toggle, other: _Toggle, frames: int) -> bool:
    """Alike, and in the same place in the picture or on the object."""
    drift = other.place - one.place
    distance = min(abs(drift), abs(drift - (other.centre - one.centre)))
    return (
        one.is_hole == other.is_hole
        and max(one.size, other.size) < ALIKE_SIZES * min(one.size, other.size)
        and distance < math.sqrt(one.size) + 2 * frames * one.slack
    )


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """Blinks that overlap or touch in time are one."""
    joined: list[Finding] = []
    for each in sorted(findings, key=lambda finding: finding.first):
        if joined and each.first <= joined[-1].last + 1:
            earlier = joined.pop()
            each = replace(
                earlier,
                last=max(earlier.last, each.last),
                box=joint_box([earlier.box, each.box]),
                pixels=earlier.pixels + each.pixels,
                strength=max(earlier.strength, each.strength),
            )
        joined.append(each)
    return joined
