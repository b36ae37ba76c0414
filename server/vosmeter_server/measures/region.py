"""J, region similarity."""

from vosmeter_common.native import LANES, bits_in, helper, lanes_at
from vosmeter_server.measures.bitmap import Bitmap, index_of


@helper
def shared_pixels(first: Bitmap, second: Bitmap) -> int:
    shared = 0
    for strip in range(max(first.first_strip, second.first_strip), min(first.end_strip, second.end_strip)):
        for row in range(max(first.top, second.top), min(first.bottom, second.bottom), LANES):
            tile = lanes_at(first.words, index_of(first, strip, row))
            shared += bits_in(tile & lanes_at(second.words, index_of(second, strip, row)))
    return shared


@helper
def region_similarity(shared: int, first_area: int, second_area: int, smoothing: int) -> float:
    """Intersection over union, with `smoothing` added to both; 1 when both masks are empty."""
    union = first_area + second_area - shared
    return (shared + smoothing) / (union + smoothing) if union else 1.0
