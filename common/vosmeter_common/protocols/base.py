"""A protocol: one benchmark's rules. The defaults are those of DAVIS 2017, semi-supervised."""

import enum
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from vosmeter_common.protocols.exports import davis_files
from vosmeter_common.protocols.units import ImageSet, Metadata, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Statistics, Summary, mean_recall_decay

Means = Mapping[str, Any]
"""Measures and figures by name. Each is a float, or an array with one for each draw; NaN is undefined."""
SECOND_HAND = "{}'s rules follow second-hand accounts, and were not checked against the official program."


class Value255(enum.Enum):
    """What 255 means in truth that is not binary."""

    OBJECT = enum.auto()
    BACKGROUND = enum.auto()
    VOID = enum.auto()


class LabelRules(NamedTuple):
    """How a benchmark reads a mask's values."""

    value_255: Value255 = Value255.BACKGROUND
    merges: bool = False
    """There is one object, id 1: every pixel that is not 0."""
    keeps_overlaps: bool = False
    """Each object has a mask of its own. Otherwise the benchmark takes one label for each pixel."""
    any_value_is_target: bool = False
    """A soft edge counts in full, with a warning, where it would be refused. It goes with `merges`."""


class FrameRules(NamedTuple):
    """How a benchmark measures J and F on one frame."""

    adaptive: bool = False
    """J is smoothed by one pixel, F's radius is not rounded, and F_new has a radius that fits the object."""
    f_short_side: int = 0
    """If set, F is taken after both masks are scaled to a short side of so many pixels."""
    max_proposals: int = 0
    """If set, predicted ids are proposals, which are assigned to the objects for the best score."""


class Sightings(NamedTuple):
    """Where a sequence's ground truth shows an id."""

    id: int
    in_first_frame: bool
    in_scored_frames: bool
    in_any_frame: bool
    is_listed: bool | None = None
    """None if no objects were listed."""
    has_own_frames: bool = False
    """If so, the first and the scored frames are those of its own."""


class FrameValues(NamedTuple):
    """What was measured of one object, with a value for each of its scored frames."""

    scores: Mapping[str, list[float]]
    """J, F and F_new, as far as they were measured."""
    true_areas: list[float]
    predicted_areas: list[float]
    groups: tuple[str, ...]


@dataclass(frozen=True)
class Protocol:
    """All that is known of a benchmark. Give the fields, and override the methods, in which it differs."""

    name: str
    headline: tuple[str, ...] = ("J&F",)
    """The figures that rank, the deciding one first."""
    lower_is_better: tuple[str, ...] = ("T",)
    columns: tuple[str, ...] = ("J&F", "J", "F")
    """What a paper's table shows."""
    groups: tuple[str, ...] = ()
    """The groups that `aggregate` is given, in the order in which they are shown."""
    labels: LabelRules = LabelRules()
    frame: FrameRules = FrameRules()
    has_prompt: bool = True
    """The method is given each object's first mask, which then stands in for the prediction's in T."""
    refuses_other_ids: bool = False
    """An id that is no object is an error. Otherwise it is dropped with a warning."""
    from_first_sighting: bool = False
    """An object counts from the first scored frame on which the truth or the prediction shows it."""
    annotations: str | None = "Annotations"
    """The folder of a download that holds the masks. None if the metadata says where they are."""
    metadata_names: tuple[str, ...] = ()
    """Patterns for the name of the benchmark's metadata, the best first."""
    lists_videos: bool = True
    """Every video of the metadata is scored, and not only those that have masks."""
    exported_measures: tuple[str, ...] = ("J", "F")
    """The measures that `export` needs."""
    caveat: str | None = None
    """What every result must say about the evidence for these rules."""

    def reads(self, metadata: Metadata) -> bool:
        """Whether a file with one of `metadata_names` has this benchmark's shape."""
        return True

    def own_metadata(self, found: Sequence[Metadata]) -> list[Metadata]:
        """Those of the files beside a truth that are this benchmark's, under the best name that any has."""
        for pattern in self.metadata_names:
            if own := [each for each in found if fnmatchcase(each.name, pattern) and self.reads(each)]:
                return own
        return []

    def owns_set(self, image_set: ImageSet) -> bool:
        """Whether a list of sequences is this benchmark's own, and no other's."""
        return False

    def detect(self, truth: TruthListing) -> str | None:
        """Why this truth is the benchmark's, or None if it is not."""
        own = self.own_metadata(truth.metadata)
        return f"the truth comes with {own[0].name}" if own else None

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        """What is scored of one video."""
        return [Unit(video, video)]

    def video_of(self, sequence: str) -> str:
        """The video that a sequence is on, if it was not given."""
        return sequence

    def groups_of(self, sequence: str) -> tuple[str, ...]:
        """The groups of a sequence's objects, for those that were given none."""
        return ()

    def is_object(self, seen: Sightings) -> bool:
        """Whether an id of the truth, or a listed one, is scored."""
        return seen.in_first_frame

    def scored(self, frames: Sequence[int]) -> Sequence[int]:
        """Of an object's frames, in order, those that are scored and need a prediction."""
        return frames[1:-1] if self.has_prompt else frames

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        """One object's measures and figures. T and J&F are added to them."""
        return {name: mean_recall_decay(scores) for name, scores in values.scores.items()}

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        """What a summary has beside, or in place of, the plain means over all objects.

        `groups` has the plain means of each group, or is empty if some object is in none. This is called
        for the means, the recalls and the decays in turn, and by the bootstrap with arrays.
        """
        return {}

    def notes(self, summary: Summary) -> list[str]:
        """Sentences that a reader of the summary needs."""
        return [self.caveat] if self.caveat else []

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        """The files that the benchmark's own program writes: each one's text, by its name."""
        return davis_files(summary, objects, set_name)


def mean_of_groups(groups: Mapping[str, Means], names: Sequence[str], measure: str) -> Any:
    """The mean of these groups' means, whatever their sizes. NaN if one of them has no object."""
    return sum(groups[name][measure] for name in names) / len(names) if groups else math.nan


def empty_group_notes(summary: Summary, needed: Sequence[str]) -> list[str]:
    """A sentence that says why there is no headline, if one of the `needed` groups has no object."""
    if not summary.groups:
        return [f"There is no headline: it needs each object's group ({', '.join(needed)})."]
    empty = [name for name in needed if name not in summary.groups]
    return [f"There is no headline: no object is in the group {' or '.join(empty)}."] if empty else []
