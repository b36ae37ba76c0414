"""Packs each object's masks into chunks for the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter.files.pairing import Pair
from vosmeter.reports.html.chunks import Chunk, chunk_of
from vosmeter.reports.pictures.masks import not_as_scored, read_masks
from vosmeter.reports.pictures.series import ObjectSeries
from vosmeter_common.native import Int32Table
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import SequenceResult

CHUNK_FRAMES = 32


@dataclass
class PackedObject:
    """One object's chunks, and the pixel counts of its masks."""

    layers: int
    """The masks of a frame: one more than there are methods."""
    chunks: list[Chunk] = field(default_factory=list)
    _waiting: list[Int32Table] = field(default_factory=list)

    @property
    def areas(self) -> NDArray[Any]:
        """Each mask's area, as (layers, frames)."""
        return np.concatenate([each.areas for each in self.chunks], dtype=np.int64).T

    @property
    def overlaps(self) -> NDArray[Any]:
        """The area that each mask shares with the truth, likewise."""
        return np.concatenate([each.overlaps for each in self.chunks]).T

    def add(self, masks: Sequence[Int32Table], *, is_last: bool) -> None:
        """Take the runs of the next frame's masks."""
        self._waiting += masks
        if is_last or len(self._waiting) == CHUNK_FRAMES * self.layers:
            self.chunks.append(chunk_of(self._waiting, self.layers))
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
