"""MOSEv2, as MOSE-api scores it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TypedDict

from vosmeter_common.protocols.base import FrameRules, FrameValues, Protocol, Sightings
from vosmeter_common.protocols.exports import row_name
from vosmeter_common.protocols.units import Metadata, TruthListing, Unit
from vosmeter_common.scores import ObjectResult, Scored, Statistics, Summary, mean, mean_of


class _Video(TypedDict):
    objects: list[int]


class MoseV2(Protocol):
    """Adds F_new, and the scores where an object has disappeared and where it has come back."""

    def reads(self, metadata: Metadata) -> bool:
        return any(isinstance(each, list) for each in metadata.samples("objects"))

    def units(self, video: str, truth: TruthListing, metadata: Metadata | None) -> Iterable[Unit]:
        if metadata is None:
            return [Unit(video, video)]
        if not (objects := metadata.entry(video, _Video)["objects"]):
            raise metadata.fault("no objects are listed for it")
        return [Unit(video, video, objects=tuple(sorted(set(objects))))]

    def is_object(self, seen: Sightings) -> bool:
        return seen.in_any_frame if seen.is_listed is None else seen.is_listed

    def figures(self, values: FrameValues) -> Mapping[str, Statistics | float]:
        figures = dict(super().figures(values))
        if "J" in figures and "F_new" in figures:
            frames = zip(values.true_areas, values.scores["J"], values.scores["F_new"], strict=True)
            stretches = [
                (is_visible, mean([(j + f) / 2 for _, j, f in stretch]))
                for is_visible, stretch in groupby(frames, key=lambda frame: frame[0] > 0)
            ]
            for name, wanted in (("disappear_J&F_new", False), ("reappear_J&F_new", True)):
                figures[name] = Statistics(
                    mean_of(score for shown, score in stretches[1:] if shown == wanted)
                )
        return figures

    def export(
        self, summary: Summary, objects: Sequence[ObjectResult], set_name: str | None
    ) -> dict[str, str]:
        def percent(scored: Scored, digits: int) -> dict[str, float | None]:
            means = {key: scored.means.get(key) for key in self.columns}
            return {key: None if each is None else round(100 * each, digits) for key, each in means.items()}

        def text(value: float | None) -> str:
            return "nan" if value is None else str(value)

        lines = [f"{key}: {text(value)}\n" for key, value in percent(summary, 2).items()]
        lines.append(f"Copy-Paste: {','.join(map(text, percent(summary, 1).values()))}\n")
        metrics = {row_name(each): percent(each, 2) for each in objects}
        return {"scores.txt": "".join(lines), "metrics.json": json.dumps(metrics, indent=4)}


MOSE_V2 = MoseV2(
    "mosev2",
    headline=("J&F_new",),
    columns=("J&F_new", "J", "F_new", "disappear_J&F_new", "reappear_J&F_new", "F", "J&F"),
    frame=FrameRules(adaptive=True),
    metadata_names=("meta.json",),
    lists_videos=False,
)
