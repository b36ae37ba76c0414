"""LVOS v1 and v2, semi-supervised, as lvos-evaluation has scored them since May 2024."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from vosmeter_common.limits import MAX_FRAMES
from vosmeter_common.protocols.base import FrameValues
from vosmeter_common.protocols.exports import davis_tables, row_name
from vosmeter_common.protocols.seen_unseen import (
    GROUPS,
    SEEN,
    UNSEEN,
    SeenAndUnseen,
    unit_of_objects,
    unit_without_metadata,
)
from vosmeter_common.protocols.units import Description, Metadata, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Statistics, Summary, mean

_STEP = 5
_UNSEEN_VIDEOS = """R3UJGYwy K3OUeINk 058oeZ2p xpI7xRWN FiRTBMg2 nfcT3owb JGG6MrhF yfzVCnvU 6mNj04tC yWnanBID
    v3uNUctx 49TNsJzk gw84JOqH 711gAS21 dtHbJvYy tAyQIobn vJ8W2TO5 FmzvB44A 8lxxCA5h N6CONZUW Oj1z5fO0
    gdqCcvs2 LWVlKBlK yxCvN6OJ pMntJwSQ p9RjdKoh 9NA8c5C3 m37l7ti1 nwflTTf1 LY2zehlH beR0WT11 afoR2rH6
    xQZlxhxV o36i3YWC cdzAjcuN IlvtT6D6 YfoFnMgm FiQUhyRi 9oLyy7aJ 9RoNInYO wrrX6bxv q2HE4zaM rvwT3piq
    ZFqAoImI bwcKqVSN QE1wMR58 eEcUJVBZ Qf9YVXOW SRRojucs PQfn7XV2 3bvEjhOT"""


class _Range(TypedDict):
    start: str | int
    end: str | int
    frame_nums: str | int


class _Object(TypedDict):
    frame_range: _Range


class _Video(TypedDict):
    objects: dict[int, _Object]


class Lvos(SeenAndUnseen):
    """An object's video decides its group. V is the standard deviation of its J&F over its frames."""

    def reads(self, metadata: Metadata) -> bool:
        return metadata.has_entries_with("objects", "frame_range")

    def detect(self, truth: TruthListing) -> str | None:
        by_names = not truth.metadata and truth.is_named("[0-9A-Za-z]{8}", r"0000000[16]\.png")
        return "the truth's folders and frames are named as LVOS's are" if by_names else super().detect(truth)

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        if metadata is None:
            return [unit_without_metadata(video, truth, "valid_meta.json")]
        own_list = truth.lines("unseen_videos.txt")
        groups = self.groups_of(video) if own_list is None else (UNSEEN if video in own_list else SEEN,)
        objects = metadata.entry(video, _Video)["objects"]
        frames = {each: _frames(each, entry["frame_range"], metadata) for each, entry in objects.items()}
        # The kit names an object by its place in the metadata, and not by its id.
        names = {each: f"{video}_{place}" for place, each in enumerate(objects, start=1)}
        descriptions = {each: Description(groups, row_name=name) for each, name in names.items()}
        return [unit_of_objects(video, metadata, frames, descriptions)]

    def groups_of(self, sequence: str) -> tuple[str, ...]:
        return (UNSEEN if sequence in _UNSEEN_VIDEOS.split() else SEEN,)

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        figures = dict(super().figures(values))
        if "J" in figures and "F" in figures:
            blends = [(j + f) / 2 for j, f in zip(values.scores["J"], values.scores["F"], strict=True)]
            middle = mean(blends)
            variance = mean([(each - middle) ** 2 for each in blends])
            figures["V"] = math.sqrt(round(variance * 1e4) / 1e4)  # the kit rounds first
        return figures

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        measures = "J", "F", "V"
        names = ["J&F", *(name + group for name in measures for group in ("", "_seen", "_unseen"))]
        overall = {f"{name.replace('_', '-')}-Mean": summary.means.get(name) for name in names}
        in_order = sorted(objects, key=lambda each: (each.sequence, int(row_name(each).rpartition("_")[2])))
        return davis_tables(overall, in_order, measures, set_name or "valid")


def _frames(object_id: int, own: _Range, metadata: Metadata) -> tuple[int, ...]:
    start, end, count = map(metadata.number, (own["start"], own["end"], own["frame_nums"]))
    if not 3 <= count <= MAX_FRAMES:
        raise metadata.fault(f"object {object_id} has {count} frames; a score needs 3 to {MAX_FRAMES:,}")
    # The kit reads the frames below `end`: with fewer it gives zeros, and with more it fails.
    if not start + _STEP * (count - 2) < end <= start + _STEP * count:
        raise metadata.fault(f"object {object_id}'s {count} frames from {start} on do not end at {end}")
    return tuple(range(start, start + _STEP * count, _STEP))


LVOS = Lvos(
    "lvos",
    lower_is_better=("T", "V", "V_seen", "V_unseen"),
    columns=("J&F", "J_seen", "F_seen", "J_unseen", "F_unseen"),
    groups=GROUPS,
    metadata_names=("valid_meta.json", "val_meta.json", "*.json"),
)
