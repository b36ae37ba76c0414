"""MeViS v2, by its paper's rules. It adds expressions that refer to nothing in the video."""

import math
from collections.abc import Mapping

from vosmeter_common.protocols.base import SECOND_HAND, FrameValues, Means, empty_group_notes
from vosmeter_common.protocols.referring import Expression, Referring
from vosmeter_common.protocols.units import Metadata, TruthListing
from vosmeter_common.scores import Statistics, Summary

_TARGET, _NO_TARGET = "target", "no-target"


class MevisV2(Referring):
    """N-acc and T-acc are the shares of expressions without and with a target that are told apart rightly."""

    def detect(self, truth: TruthListing) -> str | None:
        own = [each.name for each in self.own_metadata(truth.metadata) if "_v2" in each.name]
        return f"the truth comes with {own[0]}" if own else None

    def groups_for(self, expression: Expression, truth: TruthListing, metadata: Metadata) -> tuple[str, ...]:
        return (_NO_TARGET if expression.get("anno_id") == [] else _TARGET,)

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        is_empty = float(not any(values.predicted_areas))
        if _TARGET in values.groups or any(values.true_areas):
            return {**super().figures(values), "T-acc": 1 - is_empty}
        all_or_nothing = {name: Statistics(is_empty, values=tuple(v)) for name, v in values.scores.items()}
        return {**all_or_nothing, "N-acc": is_empty}

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        shares = {name: overall.get(name, math.nan) for name in ("N-acc", "T-acc")}
        final = {"Final": (overall["J&F"] + sum(shares.values())) / 3} if "J&F" in overall else {}
        return final | shares

    def notes(self, summary: Summary) -> list[str]:
        lacks_final = summary.figures.get("Final", 0) is None
        return [*(empty_group_notes(summary, self.groups) if lacks_final else ()), *super().notes(summary)]


MEVIS_V2 = MevisV2(
    "mevis-v2",
    headline=("Final",),
    columns=("Final", "J&F", "J", "F", "N-acc", "T-acc"),
    groups=(_TARGET, _NO_TARGET),
    metadata_names=("meta_expressions_v2.json", "*_v2*.json", "*.json"),
    caveat=SECOND_HAND.format("MeViS v2"),
)
