"""A finished sequence's scores, looked up by object and frame."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vosmeter_common.native import Float64s, Int64s
from vosmeter_server.evaluation.score_log import ScoreLog
from vosmeter_server.measures.frame import NOBODY, PREDICTED_AREA, PREDICTED_ID, TRUTH_AREA, TRUTH_ID


class ScoreTable:
    """The rows of a `ScoreLog`, by pair of ids. `numbers` are all the sequence's frames, in order."""

    def __init__(self, log: ScoreLog, numbers: Sequence[int]) -> None:
        self.numbers = numbers
        self._sorted_numbers = np.asarray(numbers, np.int64)
        frames, self._rows = log.scores()
        self._indices = self.indices(frames)
        keys = (self._rows[:, TRUTH_ID].astype(np.int64) << 32) + self._rows[:, PREDICTED_ID].astype(np.int64)
        order = np.argsort(keys, kind="stable")
        self._rows_of: dict[tuple[int, int], Int64s] = defaultdict(lambda: order[:0])
        for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ():
            self._rows_of[int(self._rows[rows[0], TRUTH_ID]), int(self._rows[rows[0], PREDICTED_ID])] = rows

    def indices(self, numbers: Sequence[int] | Int64s) -> Int64s:
        """Where these frames are among all."""
        return np.searchsorted(self._sorted_numbers, numbers)

    def sightings(self, area_column: int, among: Sequence[int]) -> dict[int, tuple[int, int]]:
        """By id, the first of these frames that shows it, and its area there."""
        id_column = TRUTH_ID if area_column == TRUTH_AREA else PREDICTED_ID
        wanted = np.zeros(len(self.numbers), np.bool_)
        wanted[self.indices(among)] = True
        rows = np.flatnonzero(wanted[self._indices] & (self._rows[:, area_column] > 0))
        rows = rows[np.lexsort((self._indices[rows], self._rows[rows, id_column]))]
        firsts = rows[np.diff(self._rows[rows, id_column], prepend=NOBODY) != 0]
        return {
            int(self._rows[row, id_column]): (
                self.numbers[self._indices[row]],
                int(self._rows[row, area_column]),
            )
            for row in firsts
        }

    def column(self, column: int, truth_id: int, predicted_id: int, absent: float | Float64s) -> Float64s:
        """One value for each frame; `absent` where the pair has no row."""
        values = np.full(len(self.numbers), absent, np.float64)
        rows = self._rows_of[truth_id, predicted_id]
        values[self._indices[rows]] = self._rows[rows, column]
        return values

    def true_areas(self, object_id: int) -> Float64s:
        """An object's true area on each frame."""
        return self._areas(TRUTH_ID, TRUTH_AREA, object_id)

    def predicted_areas(self, predicted_id: int) -> Float64s:
        """A predicted id's area on each frame."""
        return self._areas(PREDICTED_ID, PREDICTED_AREA, predicted_id)

    def of_proposal(self, column: int, truth_id: int, proposal: int) -> Float64s:
        """J or F where each id was scored against NOBODY, and only near pairs against each other."""
        apart = self.column(column, truth_id, NOBODY, 1) * self.column(column, NOBODY, proposal, 1)
        return apart if proposal == NOBODY else self.column(column, truth_id, proposal, apart)

    def _areas(self, id_column: int, area_column: int, own_id: int) -> Float64s:
        # Among proposals, an id's areas are in its rows against NOBODY.
        alone = (own_id, NOBODY) if id_column == TRUTH_ID else (NOBODY, own_id)
        return self.column(area_column, *(alone if len(self._rows_of[alone]) else (own_id, own_id)), 0)
