"""SA-V, as SAM 2's evaluator and vos-benchmark score it."""

from collections.abc import Sequence

from vosmeter_common.protocols.base import LabelRules, Protocol, Sightings, Value255
from vosmeter_common.protocols.units import TruthListing
from vosmeter_common.scores import ObjectResult, Scored, Summary
from vosmeter_common.text import csv_text, spreadsheet_text


class SaV(Protocol):
    """Objects may overlap, and each counts from its first sighting."""

    def detect(self, truth: TruthListing) -> str | None:
        has_own_masks = any(map(truth.has_object_masks, truth.videos))
        return "the truth has masks of its own for each object" if has_own_masks else None

    def is_object(self, seen: Sightings) -> bool:
        return seen.in_scored_frames

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        def cells(scored: Scored) -> list[str]:
            return [f"{100 * (scored.means[name] or 0):5.1f}" for name in self.columns]

        rows = [
            ["sequence", "obj", "  J&F", "    J", "    F"],
            ["Global score", "   ", *cells(summary)],
            *([spreadsheet_text(each.sequence), f"{each.id:03d}", *cells(each)] for each in objects),
        ]
        width = max(len(row[0]) for row in rows)
        return {"results.csv": csv_text([name.ljust(width), *rest] for name, *rest in rows)}


SAV = SaV("sav", labels=LabelRules(Value255.OBJECT, keeps_overlaps=True), from_first_sighting=True)
