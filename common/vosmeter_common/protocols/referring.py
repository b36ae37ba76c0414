"""Referring segmentation by the common rule: MeViS v1, Ref-YouTube-VOS, ReasonVOS, Ref-DAVIS17 by expression.

A sequence is one expression on a video, named `video/id`. Its target is its one object, with the id 1.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols.base import SECOND_HAND, FrameValues, LabelRules, Protocol, Sightings, Value255
from vosmeter_common.protocols.units import Description, Folder, Metadata, RunLengths, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Statistics, Summary, mean

_MASK_DICT = "mask_dict.json"
_VALID_LIST, _TEST_LIST = (f"meta_expressions/{split}/meta_expressions.json" for split in ("valid", "test"))
_SECOND_HAND = SECOND_HAND.format("Ref-YouTube-VOS")


class Expression(TypedDict, total=False):
    """An expression in `meta_expressions.json`."""

    exp: str
    anno_id: list[str | int]
    obj_id: str | int | list[Any] | None
    type_id: int


class _Expressions(TypedDict):
    frames: list[str]
    expressions: dict[str, Expression]


class _Video(_Expressions, total=False):
    height: int
    width: int


class _ReasonVosExpression(TypedDict):
    obj_id: str | int
    exp_id: str | int
    exp_text: str


class _ReasonVosVideo(TypedDict):
    source: str
    expressions: list[_ReasonVosExpression]


@dataclass(frozen=True)
class Referring(Protocol):
    """Every listed frame counts, whether or not the target is in it."""

    labels: LabelRules = LabelRules(
        Value255.OBJECT, merges=True, keeps_overlaps=True, any_value_is_target=True
    )
    has_prompt: bool = False
    annotations: str | None = None

    def reads(self, metadata: Metadata) -> bool:
        return bool(metadata.samples("expressions"))

    def detect(self, truth: TruthListing) -> str | None:
        has_tracks = any(each.has_entries_with("objects", "frames") for each in truth.metadata)
        if has_tracks and truth.predicted_folders and not _predicted_ids(truth):
            return None  # YouTube-VOS, with Ref-YouTube-VOS's lists beside it
        if rule := super().detect(truth):
            return rule
        # MeViS and Ref-YouTube-VOS name videos so, and number expressions from 0, where SA-V writes 000.
        is_named_so = truth.is_named("[0-9a-f]{10,12}", r"[0-9]{5}\.png")
        if is_named_so and any("0" in truth.folders_of(video) for video in truth.videos):
            return "the truth has a folder for each expression"
        if _predicted_ids(truth) >= {"0", "1", "2", "3"} and not any(
            map(truth.has_object_masks, truth.videos)
        ):
            return "the prediction has a folder for each expression"
        return None

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        if metadata is None:
            return _units_without_metadata(video, truth)
        test_list = truth.metadata_beside(_TEST_LIST) if metadata.path.endswith(_VALID_LIST) else None
        if test_list and video in test_list.videos:
            return []  # Ref-YouTube-VOS's older list of the validation videos has the test videos too
        if isinstance(metadata.entry(video, dict).get("expressions"), list):
            return _reasonvos_units(video, truth, metadata)
        entry = metadata.entry(video, _Video)
        frames, units = tuple(entry["frames"]), []
        for name, masks in _masks(video, entry, truth, metadata):
            expression = entry["expressions"][name]
            described = {1: Description(self.groups_for(expression, truth, metadata), expression.get("exp"))}
            has_own_folder = isinstance(masks, Folder) and masks.only_id is None
            warnings = (_SECOND_HAND,) * has_own_folder + self.warnings_for(expression)
            units.append(
                Unit(f"{video}/{name}", video, masks, frames, descriptions=described, warnings=warnings)
            )
        return units

    def video_of(self, sequence: str) -> str:
        return sequence.rpartition("/")[0] or sequence

    def groups_for(self, expression: Expression, truth: TruthListing, metadata: Metadata) -> tuple[str, ...]:
        """The groups that an expression is in."""
        return ()

    def warnings_for(self, expression: Expression) -> tuple[str, ...]:
        """What is doubtful in scoring an expression by these rules."""
        doubt = "some expressions have no target, as in MeViS v2, whose own rules are the protocol mevis-v2"
        return (doubt,) * (expression.get("anno_id") == [] and not self.groups)

    def is_object(self, seen: Sightings) -> bool:
        return True

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        return {name: Statistics(mean(each), values=tuple(each)) for name, each in values.scores.items()}

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        means = {name: summary.means.get(name) for name in self.columns}
        overall = {name: None if each is None else percent(each) for name, each in means.items()}
        rows = {row_name(each): [each.j.mean, each.f.mean] for each in objects}
        return {"mevis_valu.json": json.dumps(overall, indent=4), "mevis_test.json": json.dumps(rows)}


def row_name(result: ObjectResult) -> str:
    """An expression's name in the benchmarks' files: its video and its id, joined by `_`."""
    return "_".join(result.sequence.rsplit("/", 1))


def percent(value: float) -> float:
    """A score in percent with two decimals, rounded as NumPy does."""
    return round(100 * (100 * value)) / 100


def _predicted_ids(truth: TruthListing) -> set[str]:
    """The names of the predicted folders that may be expressions' ids."""
    return {name for name in truth.predicted_in_videos() if name.isdigit() and len(name) < 3}


def _units_without_metadata(video: str, truth: TruthListing) -> list[Unit]:
    warnings = (_SECOND_HAND,) * bool(re.fullmatch("[0-9a-f]{10}", video))
    if folders := truth.folders_of(video).items():
        return [Unit(f"{video}/{name}", video, Folder(path), warnings=warnings) for name, path in folders]
    if _predicted_ids(truth):
        cause = (
            "the prediction has a folder for each expression, but nothing says which object each refers to"
        )
        advice = (
            "Give the split that has meta_expressions.json as the truth. "
            "If the folders are not expressions, name the protocol with `--protocol`."
        )
        raise refusal(Reason.BAD_LAYOUT, cause, advice=advice)
    return [Unit(video, video)]


def _masks(
    video: str, entry: _Video, truth: TruthListing, metadata: Metadata
) -> Iterator[tuple[str, Folder | RunLengths]]:
    """Each expression's id, and where its ground truth is."""
    expressions, mask_dict = entry["expressions"], truth.inside(_MASK_DICT)
    size = (entry["height"], entry["width"]) if "height" in entry and "width" in entry else None
    keys = {name: tuple(map(str, each["anno_id"])) for name, each in expressions.items() if "anno_id" in each}
    label_maps = truth.inside(f"Annotations/{video}")
    if mask_dict and not keys and not label_maps:
        # VISA numbers the expressions of all videos through, with both sorted as text.
        first = sum(
            len(metadata.entry(each, _Video)["expressions"]) for each in metadata.videos if each < video
        )
        keys = {name: (str(key),) for key, name in enumerate(sorted(expressions), first)}
    keys_of_video = tuple(key for each in keys.values() for key in each)
    for name, expression in expressions.items():
        if mask_dict and name in keys:
            yield name, RunLengths(mask_dict, keys[name], keys_of_video, size)
        elif own := truth.inside(f"Annotations/{video}/{name}"):
            yield name, Folder(own)
        elif label_maps and isinstance(object_id := expression.get("obj_id"), str | int):
            yield name, Folder(label_maps, only_id=metadata.number(object_id))
        else:
            raise metadata.fault(
                f"its expression {name} has no masks in {_MASK_DICT} or Annotations; "
                "a split with secret masks cannot be scored, and a pickle is never opened"
            )


def _reasonvos_units(video: str, truth: TruthListing, metadata: Metadata) -> list[Unit]:
    entry, units = metadata.entry(video, _ReasonVosVideo), []
    for each in entry["expressions"]:
        key = f"{entry['source']}_{video}_{each['obj_id']}"
        if not (folder := truth.inside(f"Annotations/{key}")):
            raise metadata.fault(f"its object {each['obj_id']} has no masks in Annotations/{key}")
        described = Description(text=each["exp_text"])
        units.append(Unit(f"{key}/{each['exp_id']}", video, Folder(folder), descriptions={1: described}))
    return units


REFERRING = Referring(
    "referring", metadata_names=("meta_expressions_challenge.json", "meta_expressions.json", "*.json")
)
