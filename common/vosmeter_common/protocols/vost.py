"""VOST, whose objects are cut, torn and moulded. It ranks by J alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vosmeter_common.protocols.base import FrameValues, Protocol
from vosmeter_common.protocols.exports import davis_tables, statistics_columns
from vosmeter_common.protocols.units import TruthListing
from vosmeter_common.scores import ObjectResult, Statistics, Summary, mean_recall_decay


class Vost(Protocol):
    """Adds J_last, the paper's J_tr: J over the last quarter of the frames."""

    def detect(self, truth: TruthListing) -> str | None:
        # A number, a verb and a noun, as in 555_tear_aluminium_foil/frame00012.png.
        is_vost = truth.is_named(r"\d+_[a-z]+_.+", r"frame\d+\.\w+")
        return "the truth's folders and frames are named as VOST's are" if is_vost else None

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        figures = dict(super().figures(values))
        if j := values.scores.get("J"):
            figures["J_last"] = replace(mean_recall_decay(j[3 * len(j) // 4 :]), values=())
        return figures

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        return davis_tables(statistics_columns(summary, self.columns), objects, self.columns, set_name)


VOST = Vost("vost", headline=("J", "J_last"), columns=("J", "J_last"), exported_measures=("J",))
