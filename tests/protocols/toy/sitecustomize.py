"""A whole benchmark in one file. Under this name, every process that has it on its path registers it."""

from typing import TypedDict

from vosmeter_common.protocols import Protocol, register
from vosmeter_common.protocols.base import mean_of_groups
from vosmeter_common.protocols.units import Description, Unit


class Video(TypedDict):
    weather: str
    key_frames: list[str]


class Toy(Protocol):
    """Scores the key frames that toy.json lists, and ranks by the worst frame's miss, rain and sun alike."""

    def units(self, video, truth, metadata):
        entry = metadata.entry(video, Video)
        described = dict.fromkeys([1, 2], Description((entry["weather"],)))
        return [Unit(video, video, frame_names=tuple(entry["key_frames"]), descriptions=described)]

    def figures(self, values):
        return {**super().figures(values), "Miss": 1 - min(values.scores["J"])}

    def aggregate(self, overall, groups):
        return {"Miss": mean_of_groups(groups, self.groups, "Miss")}

    def export(self, summary, objects, set_name):
        return {"toy.txt": f"{summary.figures['Miss']:.6f} of {len(objects)}\n"}


register(
    Toy(
        "toy",
        headline=("Miss",),
        lower_is_better=("Miss", "T"),
        columns=("Miss", "J"),
        groups=("rain", "sun"),
        has_prompt=False,
        metadata_names=("toy.json",),
    )
)
