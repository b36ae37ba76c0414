"""DAVIS 2016, and DAVIS 2017 semi-supervised and unsupervised."""

from collections.abc import Mapping

from vosmeter_common.protocols.base import FrameRules, LabelRules, Means, Protocol, Sightings, Value255
from vosmeter_common.protocols.units import ImageSet, TruthListing
from vosmeter_common.scores import Summary
from vosmeter_common.text import score_text

# The paper reports T on the sequences without occlusion or strong deformation.
_STABLE = """bear blackswan boat bus camel car-roundabout car-shadow car-turn cows dance-jump drift-straight
    drift-turn elephant flamingo hike hockey kite-surf kite-walk mallard-water motocross-bumps
    paragliding-launch rhino scooter-black soapbox stroller surf train"""
_UNSTABLE = """bmx-bumps bmx-trees breakdance breakdance-flare dance-twirl dog dog-agility drift-chicane goat
    horsejump-high horsejump-low libby lucia mallard-fly motocross-jump motorbike paragliding parkour
    rollerblade scooter-gray soccerball swing tennis"""
_GROUPS = dict.fromkeys(_STABLE.split(), ("stable",)) | dict.fromkeys(_UNSTABLE.split(), ("unstable",))


class Davis2016(Protocol):
    """One object a sequence. On the benchmark's own sequences, T covers the stable ones."""

    def owns_set(self, image_set: ImageSet) -> bool:
        return image_set.name.startswith("2016/") or image_set.lists_frames

    def detect(self, truth: TruthListing) -> str | None:
        if truth.image_set and self.owns_set(truth.image_set):
            return f"the set {truth.image_set.name} is one of DAVIS 2016's"
        return "the truth is binary throughout" if truth.looks_binary() else None

    def groups_of(self, sequence: str) -> tuple[str, ...]:
        return _GROUPS.get(sequence, ())

    def is_object(self, seen: Sightings) -> bool:
        return seen.in_any_frame

    def aggregate(self, overall: Means, groups: Mapping[str, Means]) -> Means:
        return {"T": groups["stable"]["T"], "T_all": overall["T"]} if groups and "T" in overall else {}

    def notes(self, summary: Summary) -> list[str]:
        if "T_all" not in summary.figures:
            return []
        over_all = score_text(summary.figures["T_all"])
        return [f"T covers the stable sequences, as in the paper; over all it is {over_all}."]


class Unsupervised(Protocol):
    """No prompt is given, and predicted ids are matched to the objects."""

    def detect(self, truth: TruthListing) -> str | None:
        return f"the truth is in {self.annotations}" if truth.is_below(self.annotations) else None


DAVIS_2016 = Davis2016(
    "davis2016",
    lower_is_better=("T", "T_all"),
    groups=("stable", "unstable"),
    labels=LabelRules(Value255.OBJECT, merges=True),
)
DAVIS_2017 = Protocol("davis2017", refuses_other_ids=True)
DAVIS_2017_UNSUPERVISED = Unsupervised(
    "davis2017-unsupervised",
    labels=LabelRules(Value255.VOID),
    frame=FrameRules(max_proposals=20),
    has_prompt=False,
    annotations="Annotations_unsupervised",
)
