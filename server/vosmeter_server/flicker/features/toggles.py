"""Toggles: the islands and holes that one frame has and its neighbour lacks."""

import math

from vosmeter_common.native import Float32s, Float32Table, Int32Table, helper
from vosmeter_server.flicker.features.pieces import IS_HOLE, PIECE_COLUMNS, SIZE, X, Y, distance_to

# A toggle's columns are a piece's, then whether it is in the later frame, and how far it lies from the
# other frame's nearest like pixel.
APPEARS, CLEARANCE = PIECE_COLUMNS, PIECE_COLUMNS + 1
TOGGLE_COLUMNS = PIECE_COLUMNS + 2
MOST_TOGGLES = 4  # of one object in one step, each way
ALIKE_SIZES = 2.0
_CLEAR = 0.25  # of a piece's width


@helper
def _gap(one: Float32s, other: Float32s, down: int, across: int) -> float:
    """Between two pieces, once the first is moved; infinite unless they are much alike."""
    if one[IS_HOLE] != other[IS_HOLE] or max(one[SIZE], other[SIZE]) > ALIKE_SIZES * min(
        one[SIZE], other[SIZE]
    ):
        return math.inf
    return math.sqrt((one[Y] + down - other[Y]) ** 2 + (one[X] + across - other[X]) ** 2)


@helper
def _has_moved(
    own: Float32Table, index: int, others: Float32Table, down: int, across: int, reach: float
) -> bool:
    """Whether the other frame has a piece like this one nearby, to which no like piece is nearer."""
    for other in range(len(others)):
        gap = _gap(own[index], others[other], down, across)
        if gap < reach:
            rival = 0
            while rival < len(own) and _gap(own[rival], others[other], down, across) >= gap:
                rival += 1
            if rival == len(own):
                return True
    return False


@helper
def find_toggles(
    own: Float32Table,
    others: Float32Table,
    other_runs: Int32Table,
    down: int,
    across: int,
    reach: float,
    toggles: Float32Table,
) -> int:
    """Lists the largest pieces that the other frame lacks where the object's motion takes them."""
    count = 0
    for index in range(len(own)):
        piece, width = own[index], math.sqrt(own[index, SIZE])
        row, column = int(piece[Y]) + down, int(piece[X]) + across
        clearance = distance_to(other_runs, row, column, piece[IS_HOLE] != 0, reach + width)
        if clearance > max(1.0, _CLEAR * width) and not (
            _has_moved(own, index, others, down, across, reach) or _has_moved(own, index, others, 0, 0, reach)
        ):
            for each in range(PIECE_COLUMNS):
                toggles[count, each] = piece[each]
            toggles[count, CLEARANCE] = clearance
            count += 1
            if count == MOST_TOGGLES:
                break
    return count


@helper
def pull(toggles: Float32Table, area: float, y: float, x: float) -> tuple[float, float]:
    """How far these pieces move the centre (y, x) of their mask. Not at all, if they are most of it."""
    mass = down = across = 0.0
    for index in range(len(toggles)):
        own = toggles[index, SIZE] * (1 - 2 * toggles[index, IS_HOLE])
        mass += own
        down, across = down + own * (toggles[index, Y] - y), across + own * (toggles[index, X] - x)
    return (down / (area - mass), across / (area - mass)) if 4 * (area - mass) > area else (0.0, 0.0)
