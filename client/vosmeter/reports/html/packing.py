"""Packs each object's masks for the page. masks.js unpacks them.

A chunk is `CHUNK_FRAMES` of an object's frames, each with the truth's mask and then each method's. It is
deflated, in base64, and holds the number of masks and each one's number of runs as 32-bit words. Then come
the runs' rows, starts and stops, each as its difference from the run before plus 128, in 16 bits: first the
low bytes of all three columns, and then the high ones.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from vosmeter.files.pairing import Pair
from vosmeter.reports.pictures.masks import not_as_scored, read_masks
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import SequenceResult

CHUNK_FRAMES = 32


@dataclass
class PackedObject:
    """One object's chunks, and the pixel counts of its masks."""

    layers: int
    """The masks of a frame: one more than there are methods."""
    chunks: list[str] = field(default_factory=list)
    _waiting: list[Int32Table] = field(default_factory=list)
    _counts: list[NDArray[Any]] = field(default_factory=list)

    @property
    def areas(self) -> NDArray[Any]:
        """Each mask's area, as (layers, frames)."""
        return np.hstack([areas for areas, _ in self._counts])

    @property
    def overlaps(self) -> NDArray[Any]:
        """The area that each mask shares with the truth, likewise."""
        return np.hstack([overlaps for _, overlaps in self._counts])

    def add(self, masks: Sequence[Int32Table], *, is_last: bool) -> None:
        """Take the runs of the next frame's masks."""
        self._waiting += masks
        if is_last or len(self._waiting) == CHUNK_FRAMES * self.layers:
            runs, lengths = np.concatenate(self._waiting), [len(each) for each in self._waiting]
            self.chunks.append(_chunk(runs, lengths))
            self._counts.append(_areas_and_overlaps(runs, lengths, self.layers))
            self._waiting = []


def packed_objects(
    objects: Sequence[ObjectSeries], methods: Sequence[tuple[SequenceResult, Pair]]
) -> dict[ObjectSeries, PackedObject]:
    """The masks of one sequence's objects, given each method's result and files.

    They must give every frame's J again: the files may have changed since, and a picture must not lie.
    """
    packed = {each: PackedObject(1 + len(methods)) for each in objects}
    scored_on: dict[int, list[ObjectSeries]] = {}
    for each in objects:
        for number in each.frames:
            scored_on.setdefault(number, []).append(each)
    numbers = sorted(scored_on)
    for number, *frames in zip(numbers, *(read_masks(*each, numbers) for each in methods), strict=True):
        for each in scored_on[number]:
            predicted = (frame.predicted(result) for frame, result in zip(frames, each.results, strict=True))
            masks = [frames[0].truth.runs_of(each.id), *predicted]
            packed[each].add(masks, is_last=number == each.frames[-1])
    for each in objects:
        _check_j(each, packed[each])
    return packed


def _chunk(runs: Int32Table, lengths: list[int]) -> str:
    # Each mask's first runs of a row come before its second ones, so that neighbours follow the same edge.
    mask = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)
    index = np.arange(len(runs))
    opens_row = np.diff(mask << 16 | runs[:, ROW], prepend=-1) != 0
    place_in_row = index - np.maximum.accumulate(index * opens_row)
    ordered = runs[np.argsort(mask << 16 | place_in_row, kind="stable")]
    steps = (np.diff(ordered.T, prepend=0) + 128).astype(np.uint16)
    parts = np.array([len(lengths), *lengths], "<u4"), steps.astype(np.uint8), (steps >> 8).astype(np.uint8)
    return base64.b64encode(zlib_ng.compress(b"".join(each.tobytes() for each in parts), 5)).decode()


def _areas_and_overlaps(runs: Int32Table, lengths: list[int], layers: int) -> NDArray[Any]:
    """Each mask's area and its overlap with the truth, as an array of (2, layers, frames)."""
    mask = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)
    # With the frames laid end to end, the true pixels up to a place are piecewise linear in that place.
    edges = ((mask // layers << 16 | runs[:, ROW]) << 16)[:, None] + runs[:, [START, STOP]]
    true_edges = edges[mask % layers == 0]
    true_pixels = np.cumsum(np.diff(true_edges, prepend=true_edges[:, :1]))
    up_to = np.interp(edges, np.append(-1, true_edges), np.append(0, true_pixels))
    sums = [np.bincount(mask, each[:, 1] - each[:, 0], len(lengths)) for each in (edges, up_to)]
    return np.reshape(sums, (2, -1, layers)).transpose(0, 2, 1)


def _check_j(series: ObjectSeries, packed: PackedObject) -> None:
    if "J" not in series.values:
        return
    smoothing = int(protocol_named(series.sequence.protocol).frame.adaptive)
    areas, both, scored = packed.areas, packed.overlaps[1:], series.values["J"]
    either = areas[0] + areas[1:] - both + smoothing
    found = np.divide(both + smoothing, either, out=np.ones(both.shape), where=either > 0)
    for method, index in np.argwhere(abs(found - scored) > 1e-9)[:1]:
        cause = f"give a J of {found[method, index]:.4f}, not {scored[method, index]:.4f}"
        raise not_as_scored(cause, sequence=series.sequence.name, frame=series.frames[index])
