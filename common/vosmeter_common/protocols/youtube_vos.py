"""YouTube-VOS 2018 and 2019, by the rules of a third party's port of the official program."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from vosmeter_common.protocols.base import SECOND_HAND, FrameRules, Means, mean_of_groups
from vosmeter_common.protocols.exports import object_table, scores_text
from vosmeter_common.protocols.seen_unseen import (
    GROUPS,
    SEEN,
    UNSEEN,
    SeenAndUnseen,
    unit_of_objects,
    unit_without_metadata,
)
from vosmeter_common.protocols.units import Description, Metadata, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Summary

_SEEN_LIST = "categories_list_seen.txt"
_SEEN_CATEGORIES = """airplane ape bear bike bird boat bucket bus camel cat cow crocodile deer dog dolphin
    duck eagle earless_seal elephant fish fox frisbee frog giant_panda giraffe hand hat hedgehog horse knife
    leopard lion lizard monkey motorbike mouse owl paddle parachute parrot penguin person plant rabbit raccoon
    sedan shark sheep sign skateboard snail snake snowboard squirrel surfboard tennis_racket tiger toilet
    train truck turtle umbrella whale zebra"""
_DISPUTED_CATEGORIES = ("others", "gaint_panda")  # another loader takes them for seen


class _Frames(TypedDict):
    frames: list[str | int]


class _Object(_Frames, total=False):
    category: str


class _Video(TypedDict):
    objects: dict[int, _Object]


class YouTubeVos(SeenAndUnseen):
    """An object's category decides its group. G is the mean of both groups' J and F."""

    def reads(self, metadata: Metadata) -> bool:
        return metadata.has_entries_with("objects", "frames")

    def detect(self, truth: TruthListing) -> str | None:
        by_names = not truth.metadata and truth.is_named("[0-9a-f]{10}", r"[0-9]{4}[05]\.png")
        return (
            "the truth's folders and frames are named as YouTube-VOS's are"
            if by_names
            else super().detect(truth)
        )

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        if metadata is None:
            return [unit_without_metadata(video, truth, "meta.json")]
        own_list = truth.lines(_SEEN_LIST)
        seen = own_list or _SEEN_CATEGORIES.split()
        frames, descriptions, warnings = {}, {}, []
        for object_id, entry in metadata.entry(video, _Video)["objects"].items():
            frames[object_id] = tuple(sorted(set(map(metadata.number, entry["frames"]))))
            if len(frames[object_id]) < 2:
                raise metadata.fault(f"object {object_id} has no frame but its prompt, and so no score")
            if category := entry.get("category"):
                descriptions[object_id] = Description((SEEN if category in seen else UNSEEN,))
            if category in _DISPUTED_CATEGORIES and not own_list:
                warnings.append(
                    f"the category {category!r} counts as unseen, but lists differ on it; "
                    f"put the official {_SEEN_LIST} beside the truth"
                )
        return [unit_of_objects(video, metadata, frames, descriptions, tuple(warnings))]

    def scored(self, frames: Sequence[int]) -> Sequence[int]:
        return frames[1:]

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        g = {"G": mean_of_groups(groups, GROUPS, "J&F")} if "J&F" in overall else {}
        return {**g, **super().aggregate(overall, groups)}

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        return {
            "scores.txt": scores_text({name: summary.means.get(name) for name in self.columns}),
            "per-sequence_results-valid.csv": object_table(objects, ("J", "F")),
        }


YOUTUBE_VOS = YouTubeVos(
    "youtube-vos",
    headline=("G",),
    columns=("G", "J_seen", "F_seen", "J_unseen", "F_unseen"),
    groups=GROUPS,
    frame=FrameRules(f_short_side=360),
    metadata_names=("meta.json", "*.json"),
    caveat=SECOND_HAND.format("YouTube-VOS"),
)
