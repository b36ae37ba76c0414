"""What flicker is judged from: `survey` looks at one frame, and `change_between` at two neighbours."""

import math
from typing import NamedTuple

import numpy as np

from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Float32Table, Int32s, Int32Table
from vosmeter_server.flicker.features.figures import FIGURE_COLUMNS, survey_objects
from vosmeter_server.flicker.features.pieces import MOST_PIECES, PIECE_COLUMNS
from vosmeter_server.flicker.features.steps import STEP_COLUMNS, compare_objects
from vosmeter_server.flicker.features.toggles import MOST_TOGGLES, TOGGLE_COLUMNS

_FEWEST_PIXELS, _SMALLEST_SHARE = 4, 2e-5  # of the frame; a smaller island or hole is not looked at
_REACH = 0.04  # of the diagonal: how far a piece may move on its own in one step


class Survey(NamedTuple):
    """One frame's objects: their runs, their figures, and their islands and holes."""

    table: Int32Table
    runs: Int32Table
    figures: Float32Table
    pieces: Float32Table
    piece_edges: Int32s

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in self)


class Change(NamedTuple):
    """What happened to each object between two neighbouring frames."""

    steps: Float32Table
    """A row for each object of the later frame."""
    toggles: Float32Table
    toggle_ids: Int32s


def survey(shapes: Shapes) -> Survey:
    """The survey of one frame."""
    count = len(shapes.ids)
    figures, edges = np.empty((count, FIGURE_COLUMNS), np.float32), np.empty(count + 1, np.int32)
    pieces = np.empty((count * MOST_PIECES, PIECE_COLUMNS), np.float32)
    smallest = max(_FEWEST_PIXELS, int(_SMALLEST_SHARE * shapes.height * shapes.width))
    found = survey_objects(shapes.table, shapes.runs, smallest, figures, pieces, edges)
    return Survey(shapes.table, shapes.runs, figures, pieces[:found].copy(), edges)


def change_between(earlier: Survey, later: Survey, height: int, width: int) -> Change:
    """The change from one frame to the next."""
    count = len(later.table)
    steps, ids = np.empty((count, STEP_COLUMNS), np.float32), np.empty(2 * MOST_TOGGLES * count, np.int32)
    toggles = np.empty((len(ids), TOGGLE_COLUMNS), np.float32)
    reach = _REACH * math.hypot(height, width)
    found = compare_objects(*earlier, *later, reach, np.empty(count, np.int32), steps, toggles, ids)
    return Change(steps, toggles[:found], ids[:found])
