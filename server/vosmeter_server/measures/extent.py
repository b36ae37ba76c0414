"""Where the truth lies in each frame, and the attributes that the DAVIS paper defines on that."""

import numpy as np

from vosmeter_common.masks.shapes import BOTTOM, LEFT, RIGHT, ROW, START, STOP, TOP
from vosmeter_common.native import Float64s, Float64Table, Int32Table, helper

BOX_AREA, CENTRE_ROW, CENTRE_COLUMN, AT_BORDER = range(4)
EXTENT_COLUMNS = 4


@helper
def measure_extent(table: Int32Table, runs: Int32Table, height: int, width: int, extent: Float64s) -> None:
    """Fills `extent` for all of a frame's objects together. An empty frame has an area of 0 and no centre."""
    top, bottom, left, right = height, 0, width, 0
    for index in range(len(table)):
        top, bottom = min(top, table[index, TOP]), max(bottom, table[index, BOTTOM])
        left, right = min(left, table[index, LEFT]), max(right, table[index, RIGHT])
    area = row_sum = column_sum = 0
    for run in range(len(runs)):
        length = runs[run, STOP] - runs[run, START]
        area += length
        row_sum += length * runs[run, ROW]
        column_sum += length * (runs[run, START] + runs[run, STOP])
    extent[BOX_AREA] = max(0, bottom - top) * (right - left)
    extent[CENTRE_ROW], extent[CENTRE_COLUMN] = row_sum / area, column_sum / (2 * area)
    extent[AT_BORDER] = top == 0 or left == 0 or bottom == height or right == width


def derived_attributes(extents: Float64Table, height: int, width: int) -> tuple[str, ...]:
    """The attributes that a sequence shows, from its frames' extents in order."""
    boxes = extents[extents[:, BOX_AREA] > 0, BOX_AREA]
    if not len(boxes):
        return ()
    changes = extents[1:] - extents[:-1]
    steps = np.hypot(changes[:, CENTRE_ROW], changes[:, CENTRE_COLUMN])
    steps = steps[~np.isnan(steps)]
    shown = {
        "FM": len(steps) and steps.mean() * 1080 / height > 20,
        "LR": boxes.mean() / (height * width) < 0.1,
        "OV": extents[:, AT_BORDER].any(),
        "SV": boxes.min() / boxes.max() < 0.5,
    }
    return tuple(tag for tag, holds in shown.items() if holds)
