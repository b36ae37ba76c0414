"""An object's scores frame by frame, under one or more methods, and the frames that are worth a look."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.results import ObjectResult, SequenceResult

Scores = NDArray[np.float64]
_SPECK = 0.1  # of the object's usual area


@dataclass(frozen=True, eq=False)
class ObjectSeries:
    """One object, with its result under each method."""

    sequence: SequenceResult
    results: tuple[ObjectResult, ...]

    @property
    def id(self) -> int:
        """Its id in the ground truth."""
        return self.results[0].id

    @cached_property
    def frames(self) -> tuple[int, ...]:
        """Its scored frames. Where objects count from their first sighting, a method may start later."""
        return max((each.frames for each in self.results), key=len)

    @cached_property
    def values(self) -> dict[str, Scores]:
        """Each measure that has a value a frame, as an array of (methods, frames). NaN is undefined."""
        found = {}
        for name in self.results[0].measures:
            if all(name in each.measures and each.measures[name].values for each in self.results):
                found[name] = np.full((len(self.results), len(self.frames)), np.nan)
                for row, each in zip(found[name], self.results, strict=True):
                    row[-len(each.frames) :] = np.array(each.measures[name].values, np.float64)
        return found

    @cached_property
    def merits(self) -> Scores:
        """How good each method is on each frame: the mean of J and F, or else minus T."""
        if judges := [self.values[name] for name in ("J", "F") if name in self.values]:
            return np.asarray(np.mean(judges, axis=0))
        return -self.values.get("T", np.full((len(self.results), len(self.frames)), np.nan))

    @property
    def is_unchanged(self) -> bool:
        """Whether there are two methods, with the same scores on every frame."""
        return len(self.results) == 2 and all(
            np.array_equal(a, b, equal_nan=True) for a, b in self.values.values()
        )

    def index_of(self, number: int) -> int | None:
        """Where a frame is among `frames`, or None if the object is not scored on it."""
        index = bisect.bisect_left(self.frames, number)
        return index if self.frames[index : index + 1] == (number,) else None

    def opening(self, areas: NDArray[Any] | None = None) -> int:
        """The index of the frame where one method starts to fail, or where two differ most.

        A failure starts where the score is first nearer to its worst than to its best. Of two methods, the
        one that is better on average must lead. With `areas`, of (truth and methods, frames), frames on
        which only a speck can be seen are passed over.
        """
        merits = self.merits.copy()
        if areas is not None and (is_plain := areas.max(axis=0) > _SPECK * usual_area(areas)).any():
            merits[:, ~is_plain] = np.nan
        scores = merits[0] if len(merits) == 1 else merits[1] - merits[0]
        if np.isnan(scores).all():
            return 0
        if len(merits) == 1:
            return int(np.argmax(scores <= (np.nanmin(scores) + np.nanmax(scores)) / 2))
        return int(np.nanargmax(scores if np.nanmean(scores) >= 0 else -scores))


def series_of(sequences: Sequence[SequenceResult]) -> list[ObjectSeries]:
    """The objects of one sequence, given its result under each method."""
    return [ObjectSeries(sequences[0], each) for each in zip(*(s.objects for s in sequences), strict=True)]


def usual_area(areas: NDArray[Any]) -> float:
    """The median of an object's true areas, the first row, over the frames that show it."""
    shown = areas[0][areas[0] > 0]
    return float(np.median(shown)) if len(shown) else 0.0


def telling_frames(objects: Sequence[ObjectSeries], count: int) -> list[int]:
    """The numbers of the frames where the methods differ most, or where a single one is worst.

    They keep apart, since one failure often lasts for many frames.
    """
    numbers = np.unique(np.concatenate([each.frames for each in objects]))
    interest = np.zeros(len(numbers))
    for each in objects:
        best = each.merits.max(axis=0) if len(each.merits) > 1 else 1
        interest[np.searchsorted(numbers, each.frames)] += np.nan_to_num(best - each.merits.min(axis=0))
    gap = max(len(numbers) // (2 * count), 1)
    chosen: list[int] = []
    while len(chosen) < count and interest[index := int(interest.argmax())] > -np.inf:
        chosen.append(int(numbers[index]))
        interest[max(index - gap + 1, 0) : index + gap] = -np.inf
    return sorted(chosen)
