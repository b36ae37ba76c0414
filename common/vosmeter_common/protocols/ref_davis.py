"""Ref-DAVIS17 by annotator: DAVIS 2017's unsupervised rules on four folders, and the mean of the four."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols.base import Means, Protocol, empty_group_notes, mean_of_groups
from vosmeter_common.protocols.davis import DAVIS_2017_UNSUPERVISED
from vosmeter_common.protocols.exports import davis_tables, statistics_columns
from vosmeter_common.protocols.units import Metadata, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Summary

_ANNOTATORS = ("anno_0", "anno_1", "anno_2", "anno_3")


class RefDavis(Protocol):
    """A sequence is one annotator's prediction of a video, named as in `anno_0/india`."""

    def detect(self, truth: TruthListing) -> str | None:
        has_annotators = any(name in truth.predicted_folders for name in _ANNOTATORS)
        return "the prediction has a folder for each annotator" if has_annotators else None

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        if truth.is_in_memory and (self.groups_of(video) or not truth.predicted_folders):
            return [Unit(video, video)]  # arrays that pair up by name
        if truth.is_below("Annotations") and truth.find("Annotations/480p", "Annotations/Full-Resolution"):
            cause = f"these are the semi-supervised masks, but Ref-DAVIS17 uses DAVIS's {self.annotations}"
            raise refusal(Reason.BAD_LAYOUT, cause)
        return [Unit(f"{annotator}/{video}", video) for annotator in _ANNOTATORS]

    def video_of(self, sequence: str) -> str:
        return sequence.partition("/")[2] if self.groups_of(sequence) else sequence

    def groups_of(self, sequence: str) -> tuple[str, ...]:
        return tuple(name for name in _ANNOTATORS if sequence.startswith(f"{name}/"))

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        from numpy import isnan, where

        names = [name for name in ("J", "F") if name in overall]
        present = sum(~isnan(each[name]) for each in groups.values() for name in names[:1])
        return {
            name: where(present == 1, overall[name], mean_of_groups(groups, _ANNOTATORS, name))
            for name in names
        }

    def notes(self, summary: Summary) -> list[str]:
        if len(summary.groups) == 1:
            return [
                f"This is {min(summary.groups)} alone. Papers give the mean of the four annotators' figures."
            ]
        return empty_group_notes(summary, _ANNOTATORS) or ["J and F are the means of the four annotators'."]

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        files: dict[str, str] = {}
        for annotator, own in summary.groups.items():
            members = [each for each in objects if annotator in each.groups]
            rows = [replace(each, sequence=self.video_of(each.sequence)) for each in members]
            overall = {"J&F-Mean": own.j_and_f} | statistics_columns(own, ("J", "F"))
            tables = davis_tables(overall, rows, ("J", "F"), set_name, decimals=5)
            files |= {f"{annotator}/{name}": text for name, text in tables.items()}
        return files


REF_DAVIS = RefDavis(
    "ref-davis",
    groups=_ANNOTATORS,
    labels=DAVIS_2017_UNSUPERVISED.labels,
    frame=DAVIS_2017_UNSUPERVISED.frame,
    has_prompt=False,
    annotations=DAVIS_2017_UNSUPERVISED.annotations,
)
