"""The DAVIS paper's attribute analysis: how a method scores with and without each challenge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vosmeter_common.results.sequence import SequenceResult
from vosmeter_common.scores import mean_of
from vosmeter_common.stream import MEASURES

Tags = Mapping[str, tuple[str, ...]]
"""By sequence, the attributes that it has. Those of a sequence that is absent are unknown."""

ATTRIBUTES = {
    "AC": "appearance change",
    "BC": "background clutter",
    "CS": "camera shake",
    "DB": "dynamic background",
    "DEF": "deformation",
    "EA": "edge ambiguity",
    "FM": "fast motion",
    "HO": "heterogeneous object",
    "IO": "interacting objects",
    "LR": "low resolution",
    "MB": "motion blur",
    "OCC": "occlusion",
    "OV": "out of view",
    "SC": "shape complexity",
    "SV": "scale variation",
}
DERIVABLE = ("FM", "LR", "OV", "SV")


@dataclass(frozen=True, slots=True)
class AttributeScores:
    """One row of the table. `means` and `gains` hold J, F and T as far as they were measured."""

    sequences: int
    """How many have the attribute."""
    without: int
    """How many are known not to have it."""
    means: Mapping[str, float | None]
    """Over the sequences that have it."""
    gains: Mapping[str, float | None]
    """The mean over the sequences without it, minus `means`."""
    derived: bool
    """Found from the truth's masks, because no sequence was tagged."""


def attribute_table(sequences: Sequence[SequenceResult], tags: Tags | None) -> dict[str, AttributeScores]:
    """By tag. Given tags win; derived ones stand in only if no sequence has given ones."""
    if tags and (tagged := [each for each in sequences if each.name in tags]):
        used = {tag for own in tags.values() for tag in own}
        own_tags = sorted(used - ATTRIBUTES.keys())
        paper_tags = [] if own_tags and used.isdisjoint(ATTRIBUTES) else list(ATTRIBUTES)
        return {tag: _scores(tag, tagged, tags, derived=False) for tag in paper_tags + own_tags}
    with_truth = [each for each in sequences if each.truth_digest]
    found = {each.name: each.derived_attributes for each in with_truth}
    return {tag: _scores(tag, with_truth, found, derived=True) for tag in DERIVABLE if with_truth}


def _scores(tag: str, sequences: Sequence[SequenceResult], tags: Tags, *, derived: bool) -> AttributeScores:
    having = [each for each in sequences if tag in tags[each.name]]
    lacking = [each for each in sequences if tag not in tags[each.name]]
    means, gains = {}, {}
    for measure in MEASURES:
        if measure in sequences[0].measures:
            mean, other = (
                mean_of(each.measures[measure].mean for each in side) for side in (having, lacking)
            )
            means[measure] = mean
            gains[measure] = None if mean is None or other is None else other - mean
    return AttributeScores(len(having), len(lacking), means, gains, derived)
