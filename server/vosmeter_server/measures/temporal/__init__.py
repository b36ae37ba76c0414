"""T, temporal instability: how much an object's contour deforms from one frame to the next.

`describe` does all that depends on one frame alone: loops, the polygon, its samples and their shape contexts.
`instability` matches two such descriptions.
"""

import enum
from dataclasses import dataclass

import numpy as np

from vosmeter_common.native import Float32Table, Int32Table, kernel
from vosmeter_server.measures.temporal.matching import mean_matched_cost
from vosmeter_server.measures.temporal.outline import choose_polygon, count_samples, spread_samples
from vosmeter_server.measures.temporal.shape_context import BINS, shape_contexts

__all__ = ["MAX_SAMPLES", "Contour", "Undefined", "describe", "instability", "polygon"]

MAX_SAMPLES = 20_000
_AUTHORS_SCALE = 5


class Undefined(str, enum.Enum):
    """Why a frame gives no T."""

    NO_CONTOUR = "no-contour"
    TOO_MANY_SAMPLES = "too-many-samples"


@dataclass(frozen=True, slots=True, eq=False)
class Contour:
    """One object in one frame, as a shape context for each sample on its polygon."""

    histograms: Float32Table

    @property
    def samples(self) -> int:
        return len(self.histograms)

    @property
    def nbytes(self) -> int:
        return self.histograms.nbytes


def describe(runs: Int32Table) -> Contour | Undefined:
    """`runs` holds (row, start, stop) in raster order, no two touching within a row. It may be empty."""
    # The guess is generous for all but wide, flat shapes, which pay for a second call.
    histograms = np.empty((min(2 * len(runs) + 512, MAX_SAMPLES), BINS), np.float32)
    samples = _describe(runs, histograms)
    if samples == 0:
        return Undefined.NO_CONTOUR
    if samples > MAX_SAMPLES:
        return Undefined.TOO_MANY_SAMPLES
    fitted = samples <= len(histograms)
    histograms.resize((samples, BINS), refcheck=False)
    if not fitted:
        _describe(runs, histograms)
    return Contour(histograms)


def instability(earlier: Contour, later: Contour) -> float:
    """The pair's T: 0 for the same shape, and at most 5."""
    return _AUTHORS_SCALE * _match(earlier.histograms, later.histograms)


def polygon(runs: Int32Table) -> Int32Table | None:
    """The (row, column) pixel corners of the polygon that T looks at. The last repeats the first."""
    points = np.empty((4 * len(runs) + MAX_SAMPLES, 2), np.int32)
    count = _polygon(runs, points)
    return points[:count] if count else None


@kernel
def _describe(runs: Int32Table, histograms: Float32Table) -> int:
    """Counts the samples, and fills in their histograms if there is room."""
    outline = choose_polygon(runs, np.int64(MAX_SAMPLES))
    count = count_samples(outline)
    if 0 < count <= len(histograms):
        shape_contexts(spread_samples(outline, count), histograms)
    return count


@kernel
def _match(earlier: Float32Table, later: Float32Table) -> float:
    return mean_matched_cost(earlier, later)


@kernel
def _polygon(runs: Int32Table, points: Int32Table) -> int:
    outline = choose_polygon(runs, len(points) - 1)
    for index in range(len(outline)):
        points[index, 0], points[index, 1] = outline[index, 0], outline[index, 1]
    return len(outline)
