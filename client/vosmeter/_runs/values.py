"""What a server says about its data sets and runs."""

import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Problem, Reason, refusal
from vosmeter_common.results import Result, Summary

Prompts = dict[int, dict[int, NDArray[np.bool_] | str]]
"""By frame and id, an object's mask or the expression that refers to it."""
OnProgress = Callable[[int, int], object]
"""Takes how many sequences are scored so far, and their total."""


@dataclass(frozen=True, slots=True)
class DatasetInfo:
    """A hosted data set."""

    name: str
    protocol: str
    measures: tuple[str, ...]
    sequence_count: int
    hidden: bool
    truth_digest: str | None
    """None if hidden."""
    set_name: str | None
    opens: datetime | None = None
    closes: datetime | None = None
    """Where set, teams add to, release and delete runs only between these."""


@dataclass(frozen=True, slots=True)
class SequenceManifest:
    """What a prediction of one sequence must cover."""

    height: int
    width: int
    frames: tuple[int, ...]
    """Those that have truth. The protocol says which need a prediction."""
    ids: tuple[int, ...]
    """As far as they are public."""
    object_frames: Mapping[int, tuple[int, ...]]
    """By id, where objects differ in their frames. Empty if hidden."""
    video: str = ""
    """The video that it is on, which several expressions may share."""
    text: str | None = None
    """The expression, in a referring benchmark."""
    frame_names: tuple[str, ...] = ()
    """Each frame's file name without the ending, where the names do not tell the frame numbers."""
    groups: tuple[str, ...] = ()
    """The benchmark's groups that its objects are in. Empty if hidden."""


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a prediction of a hosted data set must cover."""

    dataset: DatasetInfo
    sequences: Mapping[str, SequenceManifest] = field(repr=False)

    def share(self, rank: int, world_size: int) -> list[str]:
        """One rank's sequences. The largest go first, each to the rank that has the fewest pixels so far."""
        if not 0 <= rank < world_size:
            cause = f"ranks go from 0 to world_size - 1; {rank} of {world_size} is not one"
            raise refusal(Reason.BAD_OPTION, cause)
        pixels = {name: len(each.frames) * each.height * each.width for name, each in self.sequences.items()}
        loads = [(0, each) for each in range(min(world_size, len(pixels)))]
        names = []
        for name in sorted(pixels, key=lambda name: (-pixels[name], name)):
            load, lightest = loads[0]
            heapq.heapreplace(loads, (load + pixels[name], lightest))
            if lightest == rank:
                names.append(name)
        return sorted(names)


@dataclass(frozen=True, slots=True)
class RunInfo:
    """A run, as lists and leaderboards show it."""

    id: str = field(repr=False)
    store_id: str = field(repr=False)
    name: str
    team: str
    dataset: str
    protocol: str
    measures: tuple[str, ...]
    hidden: bool
    created: datetime
    sequence_count: int
    stored_count: int
    summary: Summary | None
    """Set once the run is complete and, on a hidden data set, released and scored."""
    released: datetime | None = None
    """On a visible data set, when it was completed."""
    stale: bool = False
    """The data set's truth or rules have changed since. The summary is by the earlier ones."""
    scorer_version: str | None = None
    """With a summary: the version of the server that scored it."""
    failure: Problem | None = None
    """Why a released run has no summary."""

    @property
    def complete(self) -> bool:
        """Whether every sequence is stored."""
        return self.stored_count == self.sequence_count

    @property
    def headline(self) -> dict[str, float | None]:
        """The figures by which its protocol ranks. Empty without a summary."""
        return Result(self.protocol, self.summary).headline if self.summary else {}


@dataclass(frozen=True, slots=True)
class RunStatus:
    """A run, with the sequences that it lacks."""

    run: RunInfo
    missing: tuple[str, ...]
    kept_first: tuple[str, ...]
    """Sequences that came again with other masks, which were not kept."""
    conversions: tuple[str, ...]
    releases_left: int | None
    """On a hidden data set, how many more runs the team may release now."""
