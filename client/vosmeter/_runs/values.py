"""What a server says about its data sets and runs."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import Result, Summary

Prompts = dict[int, dict[int, NDArray[np.bool_]]]


@dataclass(frozen=True, slots=True)
class DatasetInfo:
    name: str
    protocol: str
    measures: tuple[str, ...]
    sequence_count: int
    hidden: bool
    truth_digest: str | None
    """None if hidden."""
    set_name: str | None


@dataclass(frozen=True, slots=True)
class SequenceManifest:
    height: int
    width: int
    frames: tuple[int, ...]
    """Those that have truth. The protocol says which need a prediction."""
    ids: tuple[int, ...]
    """As far as they are public."""
    object_frames: Mapping[int, tuple[int, ...]]
    """By id, where objects differ in their frames. Empty if hidden."""


@dataclass(frozen=True, slots=True)
class Manifest:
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
    """Set once the run is complete and, on a hidden data set, released."""

    @property
    def complete(self) -> bool:
        return self.stored_count == self.sequence_count

    @property
    def headline(self) -> dict[str, float | None]:
        return Result(self.protocol, self.summary).headline if self.summary else {}


@dataclass(frozen=True, slots=True)
class RunStatus:
    run: RunInfo
    missing: tuple[str, ...]
    kept_first: tuple[str, ...]
    """Sequences that came again with other masks, which were not kept."""
    conversions: tuple[str, ...]
    releases_left: int | None
    """On a hidden data set, how many more runs the team may release now."""
