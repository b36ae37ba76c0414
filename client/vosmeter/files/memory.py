"""Masks in memory, behind the interface of files."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from vosmeter._inputs import from_labels
from vosmeter_common.datasets import Dataset, SequenceFiles
from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.masks.encodings import Masks

_NAMELESS = "sequence"


class Frames(SequenceFiles):
    """A sequence in memory, numbered from 0 unless `aligned`. Each frame is encoded only when it is read."""

    def __init__(self, frames: Any, name: str, side: str) -> None:
        super().__init__("")
        is_list = isinstance(frames, Sequence) and not isinstance(frames, str | bytes)
        if not is_list and getattr(frames, "ndim", None) != 3:
            found = f"the shape {tuple(frames.shape)}" if hasattr(frames, "shape") else type(frames).__name__
            cause = f"a sequence is a (frames, height, width) array or a list of frames, not {found}"
            cause += "; vosmeter.score takes a batch" * (getattr(frames, "ndim", None) == 4)
            raise refusal(Reason.BAD_ARRAY, cause, sequence=name, side=side)
        self._masks = frames
        self.length = len(frames)
        self._positions = {n: n for n in range(self.length) if not is_list or frames[n] is not None}

    @property
    def frames(self) -> tuple[int, ...]:
        return tuple(self._positions)

    def aligned(self, frames: Sequence[int], frame_names: Sequence[str]) -> SequenceFiles:
        if not (self.length == len(frames) and frames and frames[-1] - frames[0] >= self.length):
            return self
        in_order = copy.copy(self)  # one mask for each frame of a sparse truth
        in_order._positions = {frames[position]: position for position in self._positions.values()}
        return in_order

    def read(self, number: int) -> Masks:
        masks = from_labels(self._masks[self._positions[number]])
        assert masks is not None
        return masks

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return ""


def in_memory(masks: Any, side: str) -> Dataset:
    """The data set of one sequence's masks, or of a dict of those by name."""
    is_named = isinstance(masks, Mapping)
    if is_named and not (masks and all(isinstance(name, str) for name in masks)):
        raise refusal(Reason.BAD_ARRAY, "a dict holds one or more sequences, by their names", side=side)
    sequences = {
        name: Frames(each, name, side) for name, each in (masks if is_named else {_NAMELESS: masks}).items()
    }
    return Dataset("", lambda: sequences, single=not is_named)


def check_lengths(truth: Mapping[str, SequenceFiles], prediction: Dataset) -> None:
    """An array has no frame numbers, so nothing shows at which end a short one lacks its frame."""
    problems = []
    for name, true in truth.items():
        predicted = prediction.sequences.get(name)
        if isinstance(predicted, Frames) and true.frames:
            length = true.length if isinstance(true, Frames) else true.frames[-1] - true.frames[0] + 1
            is_one_each = predicted.length == len(true.frames) and not isinstance(true, Frames)
            if (predicted.length < length and not is_one_each) or (
                isinstance(true, Frames) and predicted.length > length
            ):
                cause = (
                    f"the prediction has {predicted.length} frames and the truth {length}; "
                    "in a list, None stands for a frame that is left out"
                )
                problems.append(Problem(Reason.BAD_ARRAY, cause, name))
    if problems:
        raise error_of(problems)
