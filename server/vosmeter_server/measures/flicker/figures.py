"""The few numbers that stand for one object in one frame."""

import math

from vosmeter_common.masks import shapes
from vosmeter_common.masks.shapes import END_RUN, FIRST_RUN, ROW, START, STOP
from vosmeter_common.native import Float32s, Float32Table, Int32s, Int32Table, helper, kernel
from vosmeter_server.measures.flicker.pieces import find_pieces

# Columns of a table of figures. The first five are lengths, and together the object's pose: its centre,
# the root of its area, and its standard deviation along each axis.
Y, X, WIDTH, SPREAD_Y, SPREAD_X, PERIMETER, LEFT, TOP, RIGHT, BOTTOM = range(10)
POSE_COLUMNS, FIGURE_COLUMNS = 5, 10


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


@kernel
def survey_objects(
    table: Int32Table,
    runs: Int32Table,
    smallest_piece: int,
    figures: Float32Table,
    pieces: Float32Table,
    piece_edges: Int32s,
) -> int:
    """Object i's pieces are rows `piece_edges[i]` to `piece_edges[i + 1]`. Returns the count of all."""
    count = piece_edges[0] = 0
    for index in range(len(table)):
        entry, row = table[index], figures[index]
        own = runs[entry[FIRST_RUN] : entry[END_RUN]]
        _pose(own, entry[shapes.AREA], row)
        found, row[PERIMETER] = find_pieces(own, smallest_piece, pieces[count:])
        row[LEFT], row[TOP] = entry[shapes.LEFT], entry[shapes.TOP]
        row[RIGHT], row[BOTTOM] = entry[shapes.RIGHT], entry[shapes.BOTTOM]
        count += found
        piece_edges[index + 1] = count
    return count
