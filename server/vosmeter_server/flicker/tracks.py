"""The few numbers kept for each frame and object, and their arrangement by object and shot."""

import functools
import itertools
import math
from array import array
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Float32Table, Float64s, Float64Table, Int64s
from vosmeter_server.flicker.features import Change
from vosmeter_server.flicker.features.figures import FIGURE_COLUMNS, WIDTH
from vosmeter_server.flicker.features.steps import ACROSS, CHANGED, DEFORMED, DOWN, PARTNER, STEP_COLUMNS
from vosmeter_server.flicker.features.toggles import APPEARS, TOGGLE_COLUMNS

_NO_STEP = array("f", [math.nan] * PARTNER + [-1])


@dataclass(frozen=True)
class Track:
    """One object in one shot, with a row for each frame that shows it.

    What belongs to a step is in the later frame's row, and is NaN if the frame before lacks the object.
    """

    id: int
    shot: tuple[int, int]
    """Its first position, and the one after its last."""
    diagonal: float
    positions: Int64s
    figures: Float64Table
    moves: NDArray[np.complex128]
    """Of the centre, as x + iy."""
    changed: Float64s
    deformed: Float64s
    t: Float64s
    partners: Int64s
    """The id with which the object traded places in each step, or -1."""
    toggles: Float32Table
    toggle_steps: Int64s
    """The step of each toggle, rising."""

    @functools.cached_property
    def areas(self) -> Float64s:
        return np.square(self.figures[:, WIDTH])

    @functools.cached_property
    def growth(self) -> Float64s:
        """The logarithm of each step's ratio of areas."""
        return np.log(self.areas / previous(self.areas))

    @property
    def toggle_rows(self) -> Int64s:
        """The frame that shows each toggle's piece."""
        return self.toggle_steps - 1 + self.toggles[:, APPEARS].astype(np.int64)

    @property
    def is_displaced(self) -> NDArray[np.bool_]:
        """In each step, whether less than half of the smaller mask lies on the other."""
        return self.changed > np.maximum(self.areas, previous(self.areas))


class History:
    """Flat tables in the order of arrival. A frame's objects take consecutive rows."""

    def __init__(self) -> None:
        self.size = (0, 0)
        self._first_rows: dict[int, int] = {}
        self._ids, self._figures, self._steps = array("i"), array("f"), array("f")
        self._toggle_ids, self._toggle_positions, self._toggles = array("i"), array("q"), array("f")

    def add_frame(self, position: int, shapes: Shapes, figures: Float32Table) -> None:
        self.size = shapes.height, shapes.width
        self._first_rows[position] = len(self._ids)
        self._ids.extend(shapes.ids)
        self._figures.frombytes(figures.tobytes())
        self._steps.extend(_NO_STEP * len(figures))

    def add_change(self, position: int, change: Change) -> None:
        start = self._first_rows[position] * STEP_COLUMNS
        self._steps[start : start + change.steps.size] = array("f", change.steps.tobytes())
        if len(change.toggles):
            self._toggles.frombytes(change.toggles.tobytes())
            self._toggle_ids.frombytes(change.toggle_ids.tobytes())
            self._toggle_positions.extend([position] * len(change.toggles))

    def tracks(self, cuts: Collection[int], t: Mapping[int, Mapping[int, float]]) -> Iterator[Track]:
        ids = np.asarray(self._ids)
        seen, firsts = (np.fromiter(each, np.int64) for each in (self._first_rows, self._first_rows.values()))
        frame_of = np.repeat(np.arange(len(seen)), np.diff(firsts, append=len(ids)))
        # Nothing is known across a frame that never came, so that ends a shot too.
        starts = sorted(each for each in self._first_rows if each in cuts or each - 1 not in self._first_rows)
        ends = sorted(
            each + 1 for each in self._first_rows if each + 1 in cuts or each + 1 not in self._first_rows
        )
        shots = np.searchsorted(starts, seen, "right") - 1
        figures = np.asarray(self._figures).reshape(-1, FIGURE_COLUMNS)
        steps = np.asarray(self._steps).reshape(-1, STEP_COLUMNS)
        toggles = np.asarray(self._toggles).reshape(-1, TOGGLE_COLUMNS)
        toggle_positions = np.asarray(self._toggle_positions)
        toggles_of = dict(_groups(np.asarray(self._toggle_ids), toggle_positions))
        for object_id, all_rows in _groups(ids, seen[frame_of]):
            own_t, own_toggles = t.get(object_id, {}), toggles_of.get(object_id, all_rows[:0])
            toggled_at = toggle_positions[own_toggles]
            for rows in np.split(all_rows, np.flatnonzero(np.diff(shots[frame_of[all_rows]])) + 1):
                if len(rows) < 2:
                    continue
                positions, step = seen[frame_of[rows]], steps[rows].astype(np.float64)
                shot = shots[frame_of[rows[0]]]
                partners = step[:, PARTNER].astype(np.int64)
                within = slice(*np.searchsorted(toggled_at, positions[[0, -1]], "right"))
                t_values = np.fromiter(map(own_t.get, positions.tolist(), itertools.repeat(math.nan)), float)
                yield Track(
                    object_id,
                    (starts[shot], ends[shot]),
                    math.hypot(*self.size),
                    positions,
                    figures[rows].astype(np.float64),
                    step[:, ACROSS] + 1j * step[:, DOWN],
                    step[:, CHANGED],
                    step[:, DEFORMED],
                    np.where(np.isnan(step[:, CHANGED]), math.nan, t_values),
                    np.where(partners < 0, -1, ids[firsts[frame_of[rows]] + partners]).astype(np.int64),
                    toggles[own_toggles[within]],
                    np.searchsorted(positions, toggled_at[within]),
                )


def previous(values: Float64s) -> Float64s:
    """For each value the one before it, with NaN for the first."""
    return np.concatenate([[np.nan], values[:-1]])


def _groups(ids: NDArray[Any], positions: Int64s) -> Iterator[tuple[int, Int64s]]:
    """Each id with its rows, by position."""
    order = np.lexsort((positions, ids))
    for rows in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        if len(rows):
            yield int(ids[rows[0]]), rows
