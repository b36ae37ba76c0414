"""J, region similarity."""

from vosmeter_common.native import helper


@helper
def region_similarity(shared: int, first_area: int, second_area: int, smoothing: int) -> float:
    """Intersection over union, with `smoothing` added to both; 1 when both masks are empty."""
    union = first_area + second_area - shared
    return (shared + smoothing) / (union + smoothing) if union else 1.0
