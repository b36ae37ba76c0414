"""A frame's objects as row runs: the one form in which masks are measured."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import xxhash

from vosmeter_common.native import Int32s, Int32Table, helper, kernel

# Columns of `Shapes.runs`. STOP is the first column after the run.
ROW, START, STOP = range(3)
# Columns of `Shapes.table`. END_RUN, BOTTOM and RIGHT are exclusive.
ID, FIRST_RUN, END_RUN, AREA, TOP, BOTTOM, LEFT, RIGHT = range(8)
TABLE_COLUMNS = 8


@dataclass(slots=True)
class Shapes:
    """The objects that have a pixel in one frame, by rising id. They may overlap.

    An object's runs are in raster order, and no two of them touch within a row.
    """

    height: int
    width: int
    ids: list[int]
    table: Int32Table
    runs: Int32Table

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        return self.table.nbytes + self.runs.nbytes

    def runs_of(self, object_id: int) -> Int32Table:
        """An object's runs as an (n, 3) view, which is empty if it is not in this frame."""
        if object_id not in self.ids:
            return self.runs[:0]
        return runs_in(self.runs, self.table[self.ids.index(object_id)])

    def area_of(self, object_id: int) -> int:
        """An object's number of pixels, which is 0 if it is not in this frame."""
        return int(self.table[self.ids.index(object_id), AREA]) if object_id in self.ids else 0

    def digest(self) -> bytes:
        """A hash that is the same for the same pixels and ids, however they were encoded."""
        return xxhash.xxh3_128_digest(
            self.table.tobytes() + self.runs.tobytes(), self.height << 32 | self.width
        )

    def only(self, ids: Iterable[int]) -> "Shapes":
        """The objects with these ids."""
        return of_objects(self.height, self.width, {each: self.runs_of(each) for each in ids})

    def renamed(self, names: Mapping[int, int]) -> "Shapes":
        """These objects under new ids. Those that get the same one become one object."""
        new_ids = [names.get(each, each) for each in self.ids]
        if new_ids == self.ids:
            return self
        if len(new_ids) == 1:
            table = self.table.copy()
            table[0, ID] = new_ids[0]
            return Shapes(self.height, self.width, new_ids, table, self.runs)
        parts: dict[int, list[Int32Table]] = {}
        for old_id, new_id in zip(self.ids, new_ids, strict=True):
            parts.setdefault(new_id, []).append(self.runs_of(old_id))
        return of_objects(self.height, self.width, {name: _union(runs) for name, runs in parts.items()})

    def relabelled(self, names: Mapping[int, int]) -> "Shapes":
        """This label map with each value replaced. 0 is the background, as an old value and as a new one."""
        if not names.get(0) and all(names[each] for each in self.ids):
            return self.renamed(names)
        objects = {each: self.runs_of(each) for each in self.ids if names[each]}
        if names.get(0):
            rows = np.zeros((self.height, 3), np.int32)
            rows[:, ROW], rows[:, STOP] = np.arange(self.height), self.width
            objects[0] = _difference(rows, self.merged().runs)
        return of_objects(self.height, self.width, objects).renamed(names)

    def merged(self) -> "Shapes":
        """All objects as one, with the id 1."""
        return self.renamed(dict.fromkeys(self.ids, 1))

    def without(self, runs: Int32Table) -> "Shapes":
        """These objects with the pixels of `runs` cleared."""
        return of_objects(
            self.height, self.width, {each: _difference(self.runs_of(each), runs) for each in self.ids}
        )


def of_objects(height: int, width: int, objects: Mapping[int, Int32Table]) -> Shapes:
    """The shapes of objects that each have their own runs. Those without any are left out."""
    ids = sorted(each for each, runs in objects.items() if len(runs))
    runs = np.concatenate([np.empty((0, 3), np.int32), *(objects[each] for each in ids)])
    table = np.zeros((len(ids), TABLE_COLUMNS), np.int32)
    table[:, ID] = ids
    _tabulate.briefly(np.array([len(objects[each]) for each in ids], np.int32), runs, table)
    return Shapes(height, width, ids, table, runs)


@helper
def runs_in(runs: Int32Table, entry: Int32s) -> Int32Table:
    """The runs of the object in one row of the table."""
    return runs[entry[FIRST_RUN] : entry[END_RUN]]


@helper
def shared_pixels(earlier: Int32Table, later: Int32Table, down: int, across: int) -> int:
    """The size of the intersection of two objects' runs, after `earlier` is moved."""
    shared = one = other = 0
    while one < len(earlier) and other < len(later):
        rows_ahead, stop = earlier[one, ROW] + down - later[other, ROW], earlier[one, STOP] + across
        start = max(earlier[one, START] + across, later[other, START])
        shared += max(min(stop, later[other, STOP]) - start, 0) * (rows_ahead == 0)
        ends_first = (rows_ahead < 0) | ((rows_ahead == 0) & (stop < later[other, STOP]))
        one, other = one + ends_first, other + (not ends_first)
    return shared


@helper
def tabulate(run_counts: Int32s, runs: Int32Table, table: Int32Table) -> None:
    """Fill in every column of the table but the ids."""
    end = 0
    for index in range(len(run_counts)):
        first, end = end, end + run_counts[index]
        area, left, right = 0, runs[first, START], runs[first, STOP]
        for run in range(first, end):
            area += runs[run, STOP] - runs[run, START]
            left, right = min(left, runs[run, START]), max(right, runs[run, STOP])
        table[index, FIRST_RUN], table[index, END_RUN], table[index, AREA] = first, end, area
        table[index, TOP], table[index, BOTTOM] = runs[first, ROW], runs[end - 1, ROW] + 1
        table[index, LEFT], table[index, RIGHT] = left, right


@kernel
def _tabulate(run_counts: Int32s, runs: Int32Table, table: Int32Table) -> int:
    """Fill in each object's range of runs, area and bounding box, from how many runs it has."""
    tabulate(run_counts, runs, table)
    return 0


def _union(parts: list[Int32Table]) -> Int32Table:
    if len(parts) == 1:
        return parts[0]
    first, second = _union(parts[::2]), _union(parts[1::2])
    united = np.empty((len(first) + len(second), 3), np.int32)
    return united[: _unite.briefly(first, second, united)]


@kernel
def _unite(first: Int32Table, second: Int32Table, united: Int32Table) -> int:
    """Fill `united` with the runs of two objects, joining those that touch or overlap. Gives their count."""
    count = one = other = 0
    while one < len(first) or other < len(second):
        takes_first = other == len(second) or (
            one < len(first)
            and (first[one, ROW], first[one, START]) < (second[other, ROW], second[other, START])
        )
        run = first[one] if takes_first else second[other]
        one, other = one + takes_first, other + (not takes_first)
        if count and united[count - 1, ROW] == run[ROW] and run[START] <= united[count - 1, STOP]:
            united[count - 1, STOP] = max(united[count - 1, STOP], run[STOP])
        else:
            united[count, ROW], united[count, START], united[count, STOP] = run[ROW], run[START], run[STOP]
            count += 1
    return count


def _difference(runs: Int32Table, cleared: Int32Table) -> Int32Table:
    left = np.empty((len(runs) + len(cleared), 3), np.int32)
    return left[: _subtract.briefly(runs, cleared, left)]


@kernel
def _subtract(runs: Int32Table, cleared: Int32Table, left: Int32Table) -> int:
    """Fill `left` with the parts of `runs` outside `cleared`, both in raster order. Gives their count."""
    count = cut = 0
    for index in range(len(runs)):
        row, start, stop = runs[index, ROW], runs[index, START], runs[index, STOP]
        while start < stop:
            while cut < len(cleared) and (
                cleared[cut, ROW] < row or (cleared[cut, ROW] == row and cleared[cut, STOP] <= start)
            ):
                cut += 1
            is_cut = cut < len(cleared) and cleared[cut, ROW] == row and cleared[cut, START] < stop
            piece_stop = cleared[cut, START] if is_cut else stop
            if piece_stop > start:
                left[count, ROW], left[count, START], left[count, STOP] = row, start, piece_stop
                count += 1
            start = cleared[cut, STOP] if is_cut else stop
    return count
