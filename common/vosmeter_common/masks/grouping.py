"""From labelled runs in raster order to `Shapes`. Every decoder ends here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_OBJECTS, MAX_PIXELS, MAX_RUNS, MAX_SIDE
from vosmeter_common.masks.shapes import ID, ROW, START, STOP, TABLE_COLUMNS, Shapes, tabulate
from vosmeter_common.native import Call, Int32s, Int32Table, Steps, helper, kernel

# A table of found runs has the columns of `Shapes.runs`, and then this one.
LABEL = 3
# `group` answers with both counts in one number.
_PER_RUN = MAX_OBJECTS + 2


class UnreadableError(Exception):
    """A kernel gave a negative answer in place of `group`'s."""


def check_size(height: int, width: int) -> None:
    """Refuse a mask without pixels, or one past the limits."""
    if height < 1 or width < 1:
        raise refusal(Reason.CORRUPT_MASK, f"a mask of {width}×{height} has no pixels")
    if max(height, width) > MAX_SIDE or height * width > MAX_PIXELS:
        cause = f"the mask is {width}×{height}; the limit is {MAX_SIDE} a side and {MAX_PIXELS:,} pixels"
        raise refusal(Reason.MASK_TOO_LARGE, cause)


def too_many_runs() -> VosmeterError:
    """The error for a mask that is noise."""
    return refusal(Reason.MASK_TOO_LARGE, f"the mask is noise: it has over {MAX_RUNS:,} runs of pixels")


def too_many_objects() -> VosmeterError:
    """The error for a mask or a sequence with more ids than the limit."""
    return refusal(
        Reason.TOO_MANY_OBJECTS,
        f"there are over {MAX_OBJECTS} different ids",
        advice="If the masks are soft, make them binary with `--threshold 0.5`.",
    )


def collect(
    height: int, width: int, expected_runs: int, scan: Callable[..., Call], *arguments: object
) -> Steps[Shapes]:
    """The shapes that a kernel finds which ends in `group`. It is called again if its runs did not fit."""
    runs = np.empty((min(expected_runs, MAX_RUNS), 3), np.int32)
    table = np.empty((MAX_OBJECTS, TABLE_COLUMNS), np.int32)
    run_count, object_count = divmod((yield scan(*arguments, table, runs)), _PER_RUN)
    if run_count < 0:
        raise UnreadableError
    if run_count > MAX_RUNS:
        raise too_many_runs()
    if object_count > MAX_OBJECTS:
        raise too_many_objects()
    if run_count > len(runs):
        return (yield from collect(height, width, run_count, scan, *arguments))
    runs.resize((run_count, 3), refcheck=False)
    table.resize((object_count, TABLE_COLUMNS), refcheck=False)
    return Shapes(height, width, table[:, ID].tolist(), table, runs)


def shapes_of_runs(
    height: int, width: int, labels: NDArray[Any], lengths: NDArray[np.uint32]
) -> Steps[Shapes]:
    """The shapes of a label map's runs, which go on across rows. They must fill the frame exactly."""
    arguments = labels.astype(np.int32), lengths.view(np.int32), height, width
    try:
        return (yield from collect(height, width, len(labels) + height, _split_at_rows.later, *arguments))
    except UnreadableError:
        covered = int(lengths.sum(dtype=np.uint64))
        fault = "overflow" if covered > height * width else "do not fill"
        cause = f"runs of {covered} pixels {fault} the frame of {width}×{height}"
        raise refusal(Reason.CORRUPT_MASK, cause) from None


@kernel
def _split_at_rows(
    labels: Int32s, lengths: Int32s, height: int, width: int, table: Int32Table, runs: Int32Table
) -> int:
    """Cut a label map's runs at the ends of its rows, and `group` those that are not background.

    Gives -1 if the lengths, which are unsigned, do not add up to the frame.
    """
    covered = 0
    for index in range(len(lengths)):
        covered += lengths[index] & 0xFFFFFFFF
    if covered != height * width:
        return -1
    found = np.empty((len(runs), 4), np.int32)
    count = position = start = 0
    for index in range(len(labels)):
        position += lengths[index]
        following = index + 1
        if following < len(labels) and (labels[following] == labels[index] or lengths[following] == 0):
            labels[following] = labels[index]  # neighbours with one label are one run
            continue
        while labels[index] != 0 and start < position:
            row, column = divmod(start, width)
            stop = min(width, column + position - start)
            count = note(found, count, row, column, stop, labels[index])
            start += stop - column
        start = position
    return group(found, count, table, runs)


@helper
def note(found: Int32Table, count: int, row: int, start: int, stop: int, label: int) -> int:
    """Add a run if there is room, and count it either way."""
    if count < len(found):
        at = np.uint64(count)
        found[at, ROW], found[at, START], found[at, STOP], found[at, LABEL] = row, start, stop, label
    return count + 1


@helper
def _place(ids: Int32s, id_count: int, label: int, hints: Int32s) -> int:
    """Where the label is, or belongs, among the sorted ids. `hints` remembers that by its low byte."""
    hint = hints[label & 0xFF]
    if hint < id_count and ids[hint] == label:
        return int(hint)
    low, high = 0, id_count
    while low < high:
        middle = (low + high) >> 1
        if ids[middle] < label:
            low = middle + 1
        else:
            high = middle
    hints[label & 0xFF] = low
    return low


@helper
def group(found: Int32Table, count: int, table: Int32Table, runs: Int32Table) -> int:
    """Fill a `Shapes`' table and runs from the first `count` found runs, which are in raster order.

    Gives the numbers of runs and of objects as one number. If either is more than there is room for, the
    arrays are left unfinished. The time does not depend on how large the labels are.
    """
    if count > len(found):
        return count * _PER_RUN
    ids = np.empty(len(table), np.int32)
    run_counts = np.empty(len(table), np.int32)
    hints = np.zeros(256, np.int32)
    id_count = 0
    for run in range(count):
        place = _place(ids, id_count, found[run, LABEL], hints)
        if place == id_count or ids[place] != found[run, LABEL]:
            if id_count == len(table):
                return id_count + 1
            for later in range(id_count, place, -1):
                ids[later], run_counts[later] = ids[later - 1], run_counts[later - 1]
            ids[place], run_counts[place] = found[run, LABEL], 0
            id_count += 1
        run_counts[place] += 1
    next_run = np.empty(len(table), np.int32)
    for place in range(id_count):
        table[place, ID] = ids[place]
        next_run[place] = next_run[place - 1] + run_counts[place - 1] if place else 0
    for run in range(count):
        place = _place(ids, id_count, found[run, LABEL], hints)
        target = np.uint64(next_run[place])
        next_run[place] += 1
        for column in range(3):
            runs[target, column] = found[run, column]
    tabulate(run_counts[:id_count], runs, table)
    return count * _PER_RUN + id_count
