"""T, temporal instability: how much an object's contour deforms from one frame to the next.

`describe` does all that depends on one frame alone: loops, the polygon, its samples and their shape contexts.
`instability` matches two such descriptions.
"""

import enum
from dataclasses import dataclass

import numpy as np

from vosmeter_common.native import Float32Table, Int32Table, kernel
from vosmeter_server.measures.temporal.loops import trace_loops
from vosmeter_server.measures.temporal.matching import mean_matched_cost
from vosmeter_server.measures.temporal.outline import choose_polygon, count_samples, spread_samples
from vosmeter_server.measures.temporal.shape_context import BINS, count_by_bin, normalise

__all__ = ["MAX_SAMPLES", "Contour", "Undefined", "describe", "instability", "polygon"]

MAX_SAMPLES = 20_000
_AUTHORS_SCALE = 5
_NO_HISTOGRAMS, _NO_POINTS = np.empty((0, BINS), np.float32), np.empty((0, 2), np.int32)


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
    """An object's contour, or why it has none.

    `runs` holds (row, start, stop) in raster order, no two touching within a row. It may be empty.
    """
    # The guess is generous for all but wide, flat shapes, which pay for a second call.
    histograms = np.empty((min(2 * len(runs) + 512, MAX_SAMPLES), BINS), np.float32)
    samples = _describe(runs, histograms, _NO_POINTS)
    if samples == 0:
        return Undefined.NO_CONTOUR
    if samples > MAX_SAMPLES:
        return Undefined.TOO_MANY_SAMPLES
    fitted = samples <= len(histograms)
    histograms.resize((samples, BINS), refcheck=False)
    if not fitted:
        _describe(runs, histograms, _NO_POINTS)
    return Contour(histograms)


def instability(earlier: Contour, later: Contour) -> float:
    """The pair's T: 0 for the same shape, and at most 5."""
    return _AUTHORS_SCALE * mean_matched_cost(earlier.histograms, later.histograms)


def polygon(runs: Int32Table) -> Int32Table | None:
    """The (row, column) pixel corners of the polygon that T looks at. The last repeats the first.

    None if there is none, or if it has more than `MAX_SAMPLES` points.
    """
    points = np.full((MAX_SAMPLES, 2), -1, np.int32)
    _describe(runs, _NO_HISTOGRAMS, points)
    return points[points[:, 0] >= 0] if points[0, 0] >= 0 else None


@kernel
def _describe(runs: Int32Table, histograms: Float32Table, points: Int32Table) -> int:
    """The number of samples on one object's polygon; 0 if it has none.

    `histograms`, of shape (samples, BINS), and `points`, of shape (corners, 2), are filled in if they have
    room. The plain references are `polygon` and `shape_contexts` in tests/support/reference_temporal.py.
    """
    outline = choose_polygon(trace_loops(runs), MAX_SAMPLES)
    if len(outline) <= len(points):
        for index in range(len(outline)):
            points[index, 0], points[index, 1] = outline[index, 0], outline[index, 1]
    count = count_samples(outline)
    if 0 < count <= len(histograms):
        normalise(count_by_bin(spread_samples(outline, count)), histograms)
    return count
