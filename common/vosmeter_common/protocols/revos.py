"""ReVOS and Ref-SAV, which give each type of expression the same weight. ReVOS's A and R are left out."""

import json
from collections.abc import Mapping, Sequence

from vosmeter_common.protocols.base import Means, Protocol, empty_group_notes, mean_of_groups
from vosmeter_common.protocols.referring import Expression, Referring, percent, row_name
from vosmeter_common.protocols.units import Metadata, TruthListing
from vosmeter_common.scores import ObjectResult, Summary, mean_of
from vosmeter_common.text import csv_text, spreadsheet_text

# By type_id. Expressions of the third type are listed, but are in no overall figure.
_REVOS_TYPES, _REF_SAV_TYPES = ("referring", "reason", "nonexistent"), ("long", "short", "nonexistent")


class Revos(Referring):
    """Overall figures are the means of the first two types' figures."""

    def reads(self, metadata: Metadata) -> bool:
        return metadata.has_entries_with("expressions", "type_id")

    def detect(self, truth: TruthListing) -> str | None:
        return Protocol.detect(self, truth)  # only the metadata has the types

    def groups_for(self, expression: Expression, truth: TruthListing, metadata: Metadata) -> tuple[str, ...]:
        if expression.get("type_id") not in range(3):
            raise metadata.fault("each of its expressions needs a type_id of 0, 1 or 2")
        is_ref_sav = metadata.name == "meta_expressions_valid.json"
        is_ref_sav &= not truth.inside("mask_dict_foreground.json")
        return ((_REF_SAV_TYPES if is_ref_sav else _REVOS_TYPES)[expression["type_id"]],)

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        from numpy import fmax  # which passes over the other benchmark's groups, since they are NaN

        return {
            name: fmax(*(mean_of_groups(groups, types[:2], name) for types in (_REVOS_TYPES, _REF_SAV_TYPES)))
            for name in ("J", "F")
            if name in overall
        }

    def notes(self, summary: Summary) -> list[str]:
        first, second, _ = _types_of(summary)
        weights = [f"J and F give the {first} and the {second} expressions equal weight, and others none."]
        return empty_group_notes(summary, (first, second)) or weights

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        types = _types_of(summary)
        # The official files average rows that are already rounded.
        rows = [[percent(each.means[name] or 0) for name in ("J", "F", "J&F")] for each in objects]
        means: dict[str, list[float | None]] = {}
        for group in types[:2]:
            own = [row for row, each in zip(rows, objects, strict=True) if group in each.groups]
            means[group] = [mean_of(row[column] for row in own) for column in (0, 1)]
        means["overall"] = [_halfway(*pair) for pair in zip(*means.values(), strict=True)]
        document = {group: {"J": j, "F": f, "JF": _halfway(j, f)} for group, (j, f) in means.items()}
        table: list[list[object]] = [["video_name", "exp_id", "exp", "videxp", "J", "F", "JF", "type_id"]]
        for each, row in zip(objects, rows, strict=True):
            video, _, number = each.sequence.rpartition("/")
            texts = map(spreadsheet_text, (video, number, each.text or "", row_name(each)))
            table.append([*texts, *row, *(types.index(name) for name in each.groups if name in types)])
        stem = "revos_valid" if types is _REVOS_TYPES else "ref_sav_valid"
        return {f"{stem}.json": json.dumps(document, indent=4), f"{stem}.csv": csv_text(table)}


def _types_of(summary: Summary) -> tuple[str, str, str]:
    return _REVOS_TYPES if summary.groups.keys().isdisjoint(_REF_SAV_TYPES[:2]) else _REF_SAV_TYPES


def _halfway(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else (first + second) / 2


REVOS = Revos(
    "revos",
    groups=("referring", "reason", "long", "short", "nonexistent"),
    metadata_names=("meta_expressions_valid_.json", "meta_expressions_valid.json", "*.json"),
)
