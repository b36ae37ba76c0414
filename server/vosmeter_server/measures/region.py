"""J, region similarity."""

from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table, helper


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
def region_similarity(shared: int, first_area: int, second_area: int, smoothing: int) -> float:
    """Intersection over union, with `smoothing` added to both; 1 when both masks are empty."""
    union = first_area + second_area - shared
    return (shared + smoothing) / (union + smoothing) if union else 1.0
