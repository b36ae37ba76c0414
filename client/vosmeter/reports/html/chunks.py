"""A chunk: some frames of one object's masks, in the form that masks.js unpacks.

Each frame has the truth's mask and then each method's. A chunk is deflated, in base64, and holds the number
of masks and each one's number of runs as 32-bit words. Then come the runs' rows, starts and stops, each as
its difference from the run before plus 128, in 16 bits: first the low bytes of all three columns, and then
the high ones.
"""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from zlib_ng import zlib_ng

from vosmeter_common.masks.shapes import ROW, START, STOP, shared_pixels
from vosmeter_common.native import Int32s, Int32Table, UInt8Table, helper, kernel


class Chunk(NamedTuple):
    """A chunk's text, with the pixel counts of its masks as (frames, layers)."""

    text: str
    areas: Int32Table
    overlaps: Int32Table
    """What each mask shares with its frame's truth."""


def chunk_of(masks: Sequence[Int32Table], layers: int) -> Chunk:
    """The chunk of these masks' runs, which has `layers` masks for each frame."""
    runs, lengths = np.concatenate(masks), np.array([len(each) for each in masks], np.int32)
    planes = np.empty((6, len(runs)), np.uint8)
    areas, overlaps = np.zeros((2, len(masks) // layers, layers), np.int32)
    _pack(runs, lengths, planes, areas, overlaps)
    data = np.append(len(masks), lengths).astype("<u4").tobytes() + planes.tobytes()
    return Chunk(base64.b64encode(zlib_ng.compress(data, 5)).decode(), areas, overlaps)


@kernel
def _pack(
    runs: Int32Table, lengths: Int32s, planes: UInt8Table, areas: Int32Table, overlaps: Int32Table
) -> int:
    """Fill `planes` with the bytes of the runs' differences, and count each mask's pixels.

    The masks lie end to end in `runs`. The tests unpack the chunk, and count pixels with NumPy.
    """
    before, truth, packed = np.zeros(3, np.int32), runs[:0], 0
    for index in range(len(lengths)):
        frame, layer = divmod(index, areas.shape[1])
        mask = runs[packed : packed + lengths[index]]
        truth = truth if layer else mask
        overlaps[frame, layer] = shared_pixels(mask, truth, 0, 0)
        for run in _along_edges(mask):
            areas[frame, layer] += mask[run, STOP] - mask[run, START]
            for column in range(3):
                step = mask[run, column] - before[column] + 128
                planes[column, packed], planes[3 + column, packed] = step & 0xFF, step >> 8 & 0xFF
                before[column] = mask[run, column]
            packed += 1
    return 0


@helper
def _along_edges(runs: Int32Table) -> Int32s:
    """The indices of every row's first run, then of every second one, and so on. That deflates better."""
    order, count = np.empty(len(runs), np.int32), 0
    for run in range(len(runs)):
        if run == 0 or runs[run, ROW] != runs[run - 1, ROW]:
            order[count], count = run, count + 1
    for at in range(len(runs)):
        following = order[at] + 1
        if following < len(runs) and runs[following, ROW] == runs[following - 1, ROW]:
            order[count], count = following, count + 1
    return order
