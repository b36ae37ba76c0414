"""Masks at another size, by Pillow's nearest neighbour, for protocols that take F on a scaled picture."""

import functools

import numpy as np

from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.shapes import ID, ROW, START, STOP, tabulate
from vosmeter_common.native import Int32s, Int32Table, helper


@functools.lru_cache  # the frames of a sequence share it
def scaled_size(height: int, width: int, short_side: int) -> tuple[int, int]:
    """The height and width that have this short side, or one pixel less by rounding."""
    factor = short_side / min(height, width)
    size = int(height * factor), int(width * factor)
    check_size(*size)
    return size


@helper
def scaled_edges(length: int, scaled_length: int) -> Int32s:
    """For each k from 0 to `length`, how many scaled pixels are sampled from before pixel k."""
    edges = np.zeros(length + 1, np.int32)
    step = length / scaled_length
    position = step / 2
    for _ in range(scaled_length):
        edges[min(int(position), length - 1) + 1] += 1
        position += step  # as Pillow does; a product would round otherwise
    for index in range(length):
        edges[index + 1] += edges[index]
    return edges


@helper
def scaled(entry: Int32s, runs: Int32Table, rows: Int32s, columns: Int32s) -> tuple[Int32s, Int32Table]:
    """One object's table entry and its runs, in no order, by the `scaled_edges` of both axes."""
    scaled_runs = np.empty((len(runs) * (rows[-1] // (len(rows) - 1) + 2), 3), np.int32)
    count = 0
    for run in range(len(runs)):
        start, stop = columns[runs[run, START]], columns[runs[run, STOP]]
        for row in range(rows[runs[run, ROW]], rows[runs[run, ROW] + 1] if start < stop else 0):
            scaled_runs[count, ROW], scaled_runs[count, START], scaled_runs[count, STOP] = row, start, stop
            count += 1
    table = np.zeros((1, len(entry)), np.int32)
    table[0, ID] = entry[ID]
    if count:
        tabulate(np.full(1, count, np.int32), scaled_runs, table)
    return table[0], scaled_runs[:count]
