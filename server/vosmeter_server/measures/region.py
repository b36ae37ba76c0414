"""J, region similarity."""

from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table, helper


@helper
def shared_pixels(first: Int32Table, second: Int32Table) -> int:
    """The size of the intersection of two objects' runs."""
    shared = a = b = 0
    while a < len(first) and b < len(second):
        if first[a, ROW] == second[b, ROW]:
            shared += max(0, min(first[a, STOP], second[b, STOP]) - max(first[a, START], second[b, START]))
            first_ends_sooner = first[a, STOP] < second[b, STOP]
        else:
            first_ends_sooner = first[a, ROW] < second[b, ROW]
        a += first_ends_sooner
        b += not first_ends_sooner
    return shared


@helper
def region_similarity(shared: int, first_area: int, second_area: int, smoothing: int) -> float:
    """Intersection over union, with `smoothing` added to both; 1 when both masks are empty."""
    union = first_area + second_area - shared
    return (shared + smoothing) / (union + smoothing) if union else 1.0
