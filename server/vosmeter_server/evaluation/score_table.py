"""A finished sequence's scores, looked up by object and frame."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vosmeter_common.native import Float64s, Int64s
from vosmeter_server.evaluation.score_log import ScoreLog
from vosmeter_server.measures.frame import NOBODY, PREDICTED_AREA, PREDICTED_ID, RIVAL, TRUTH_AREA, TRUTH_ID


class ScoreTable:
    """The rows of a `ScoreLog`, by pair of ids. `numbers` are all the sequence's frames, in order."""

    def __init__(self, log: ScoreLog, numbers: Sequence[int]) -> None:
        self.numbers = numbers
        self._sorted_numbers = np.asarray(numbers, np.int64)
        frames, self._rows = log.scores()
        self._indices = self._sorted_numbers.searchsorted(frames)
        self._last_asked: tuple[Sequence[int], Int64s] = (), self._indices[:0]
        keys = (self._rows[:, TRUTH_ID].astype(np.int64) << 32) + self._rows[:, PREDICTED_ID].astype(np.int64)
        order = keys.argsort(kind="stable")
        sorted_keys = keys[order]
        starts = [0, *((sorted_keys[1:] != sorted_keys[:-1]).nonzero()[0] + 1).tolist()] if len(keys) else []
        self._rows_of: dict[tuple[int, int], Int64s] = defaultdict(lambda: order[:0])
        for start, end in pairwise([*starts, len(keys)]):
            first = self._rows[order[start]].tolist()
            self._rows_of[int(first[TRUTH_ID]), int(first[PREDICTED_ID])] = order[start:end]

    def indices(self, numbers: Sequence[int]) -> Int64s:
        """Where these frames are among all. Calls share the array, so it must not be changed."""
        if numbers != self._last_asked[0]:  # most objects are scored on the same frames
            self._last_asked = numbers, self._sorted_numbers.searchsorted(numbers)
        return self._last_asked[1]

    def sightings(self, area_column: int, among: Sequence[int]) -> dict[int, tuple[int, int]]:
        """By rising id, the first of these frames that shows it, and its area there."""
        id_column = TRUTH_ID if area_column == TRUTH_AREA else PREDICTED_ID
        wanted = np.zeros(len(self.numbers), np.bool_)
        wanted[self.indices(among)] = True
        (rows,) = (wanted[self._indices] & (self._rows[:, area_column] > 0)).nonzero()
        # A dict keeps the last row that it is given for an id, which is then the earliest.
        latest_first = rows[self._indices[rows].argsort()[::-1]]
        firsts = dict(zip(self._rows[latest_first, id_column].tolist(), latest_first.tolist(), strict=True))
        return {
            int(each): (self.numbers[int(self._indices[row])], int(self._rows[row, area_column]))
            for each, row in sorted(firsts.items())
        }

    def with_rivals(self) -> set[int]:
        """The true ids that another predicted id fits on some frame."""
        return set(self._rows[self._rows[:, RIVAL] != NOBODY, TRUTH_ID].astype(np.int64).tolist())

    def column(self, column: int, truth_id: int, predicted_id: int, absent: float | Float64s) -> Float64s:
        """One value for each frame; `absent` where the pair has no row."""
        rows, values = self._rows_of[truth_id, predicted_id], np.empty(len(self.numbers))
        values[:] = absent
        values[self._indices[rows]] = self._rows[:, column][rows]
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
