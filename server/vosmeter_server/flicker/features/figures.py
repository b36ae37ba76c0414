"""The few numbers that stand for one object in one frame."""

import math

import numpy as np

from vosmeter_common.masks import shapes
from vosmeter_common.masks.shapes import ROW, START, STOP, runs_in
from vosmeter_common.native import Float32s, Float32Table, Int32s, Int32Table, helper, kernel
from vosmeter_server.flicker.features.pieces import find_pieces

# Columns of a table of figures. The first five are lengths, and together the object's pose: its centre,
# the root of its area, and its standard deviation along each axis.
Y, X, WIDTH, SPREAD_Y, SPREAD_X, PERIMETER, BENDS, LEFT, TOP, RIGHT, BOTTOM = range(11)
POSE_COLUMNS, FIGURE_COLUMNS = 5, 11


@helper
def _pose(runs: Int32Table, area: int, figures: Float32s) -> None:
    y = x = yy = xx = 0.0
    for run in range(len(runs)):
        row, length = 1.0 * runs[run, ROW], 1.0 * runs[run, STOP] - runs[run, START]
        middle = runs[run, START] + (length - 1) / 2
        y, x = y + length * row, x + length * middle
        yy, xx = yy + length * row * row, xx + length * (middle * middle + (length * length - 1) * (1 / 12))
    y, x = y / area, x / area
    figures[Y], figures[X], figures[WIDTH] = y, x, math.sqrt(area)
    figures[SPREAD_Y] = math.sqrt(max(yy / area - y * y, 0.0))
    figures[SPREAD_X] = math.sqrt(max(xx / area - x * x, 0.0))


@helper
def _outline(runs: Int32Table, area: int, figures: Float32s) -> None:
    """Its length, and its bends: the places where it turns back, and those where its slope breaks."""
    # For each end of each run: how far it lies from the end above it, and the way in which it last moved.
    slopes, headings = np.zeros((len(runs), 3), np.int32), np.zeros((len(runs), 3), np.int32)
    stacked = bends = upper = 0
    for run in range(len(runs)):
        row, start, stop = runs[run, ROW], runs[run, START], runs[run, STOP]
        while runs[upper, ROW] < row - 1 or (runs[upper, ROW] == row - 1 and runs[upper, STOP] <= start):
            upper += 1
        end = upper
        while runs[end, ROW] == row - 1 and runs[end, START] < stop:
            stacked += min(stop, runs[end, STOP]) - max(start, runs[end, START])
            end += 1
        # A run with none above is a peak, and one that joins two is a valley; each has its opposite.
        bends += 2 * abs(end - upper - 1)
        if end > upper:
            for side, above in ((START, upper), (STOP, end - 1)):
                slope, last_slope = runs[run, side] - runs[above, side], slopes[above, side]
                bends += slope * headings[above, side] < 0
                bends += abs(slope - last_slope) > 1 + min(abs(slope), abs(last_slope)) // 2
                slopes[run, side], headings[run, side] = slope, slope if slope else headings[above, side]
    figures[PERIMETER], figures[BENDS] = 2 * (len(runs) + area - stacked), bends


@kernel
def survey_objects(
    table: Int32Table,
    runs: Int32Table,
    smallest_piece: int,
    figures: Float32Table,
    pieces: Float32Table,
    piece_edges: Int32s,
) -> int:
    """Fills `figures` with a row for each object of a frame, and lists its pieces; gives their number.

    `table` and `runs` are the frame's `Shapes`. Pieces are islands and holes of at least `smallest_piece`
    pixels. Those of object i are the rows of `pieces` from `piece_edges[i]` up to `piece_edges[i + 1]`.
    """
    count = piece_edges[0] = 0
    for index in range(len(table)):
        entry, row = table[index], figures[index]
        own = runs_in(runs, entry)
        _pose(own, entry[shapes.AREA], row)
        _outline(own, entry[shapes.AREA], row)
        row[LEFT], row[TOP] = entry[shapes.LEFT], entry[shapes.TOP]
        row[RIGHT], row[BOTTOM] = entry[shapes.RIGHT], entry[shapes.BOTTOM]
        count += find_pieces(own, smallest_piece, pieces[count:])
        piece_edges[index + 1] = count
    return count
