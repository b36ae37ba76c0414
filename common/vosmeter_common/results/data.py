"""What a data set's result holds. `Result` adds the ways to make, print and save it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from vosmeter_common import __version__
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results.attributes import AttributeScores, Tags, attribute_table
from vosmeter_common.results.sequence import SequenceResult
from vosmeter_common.scores import ObjectResult, Scored, Statistics, Summary
from vosmeter_common.text import some_names


@dataclass(frozen=True)
class Provenance:
    """What was covered, and everything done to the masks on the way."""

    scorer_version: str = __version__
    truth: str | None = None
    """A path, or a hosted data set's name."""
    prediction: str | None = None
    """A path, or a run's name."""
    protocol_rule: str | None = None
    """What chose the protocol, if the user did not."""
    set_name: str | None = None
    left_out: tuple[str, ...] = ()
    """Sequences of the truth that the user left out on purpose."""
    extra_sequences: tuple[str, ...] = ()
    """Predicted sequences that were not scored."""
    conversions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """About the whole data set. Each sequence has its own too."""


@dataclass(frozen=True)
class ResultData(Scored):
    """A data set's summary and sequences. A hidden data set's has no sequences."""

    protocol: str
    summary: Summary
    sequences: tuple[SequenceResult, ...] = field(default=(), repr=False)
    provenance: Provenance = field(default=Provenance(), repr=False)
    tags: Tags | None = field(default=None, repr=False)
    """Each tagged sequence's given attributes. None means that derived ones stand in."""
    measures: Mapping[str, Statistics] = field(init=False, repr=False)
    figures: Mapping[str, float | None] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "measures", self.summary.measures)
        object.__setattr__(self, "figures", self.summary.figures)

    @property
    def objects(self) -> tuple[ObjectResult, ...]:
        """The objects of all sequences."""
        return tuple(each for sequence in self.sequences for each in sequence.objects)

    @property
    def groups(self) -> Mapping[str, Summary]:
        """The summary of each of the benchmark's groups that has an object, such as "unseen"."""
        return self.summary.groups

    @property
    def all_means(self) -> dict[str, float | None]:
        """`means`, and then each group's under names such as `unseen/J`."""
        groups = self.groups.items()
        return self.means | {f"{group}/{name}": v for group, each in groups for name, v in each.means.items()}

    @property
    def headline(self) -> dict[str, float | None]:
        """The figures by which the protocol's benchmark ranks, as far as they were measured."""
        means = self.means
        return {name: means[name] for name in protocol_named(self.protocol).headline if name in means}

    @property
    def attributes(self) -> dict[str, AttributeScores]:
        """The paper's attribute table, by tag."""
        return attribute_table(self.sequences, self.tags)

    @property
    def truth_digest(self) -> str | None:
        """SHA-256 over the sequences' names and ground truth, however that was encoded."""
        digests = {each.name: each.truth_digest for each in self.sequences if each.truth_digest}
        return dataset_digest(digests) if digests else None

    @property
    def notes(self) -> list[str]:
        """What the protocol says of this summary: what a figure covers, and the evidence for its rules."""
        return protocol_named(self.protocol).notes(self.summary)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those about the whole data set, and then the sequences'. One that several share stands once."""
        names: dict[str, list[str]] = {}
        for sequence in self.sequences:
            for text in sequence.warnings:
                names.setdefault(text, []).append(sequence.name)
        return (*self.provenance.warnings, *(f"{some_names(own)}: {text}" for text, own in names.items()))


def dataset_digest(sequence_digests: Mapping[str, str]) -> str:
    """One digest for the digests of many sequences, by their names."""
    return hashlib.sha256(json.dumps(sequence_digests, sort_keys=True).encode()).hexdigest()
