"""The result of a data set: its sequences, their summary, and how they came about."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vosmeter_common import __version__
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import davis2016, wording
from vosmeter_common.results.attributes import AttributeScores, Tags, attribute_table
from vosmeter_common.results.sequence import ObjectResult, SequenceResult
from vosmeter_common.results.summary import Scored, Statistics, Summary, mean_of, mean_over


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
class Result(Scored):
    """A hidden data set's result has a summary and no sequences."""

    protocol: str
    summary: Summary
    sequences: tuple[SequenceResult, ...] = field(default=(), repr=False)
    provenance: Provenance = field(default=Provenance(), repr=False)
    tags: Tags | None = field(default=None, repr=False)
    """Each tagged sequence's given attributes. None means that derived ones stand in."""
    measures: Mapping[str, Statistics] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "measures", self.summary.measures)

    def __str__(self) -> str:
        return "\n".join(wording.summary_lines(self))

    @classmethod
    def of(
        cls,
        sequences: Iterable[SequenceResult],
        provenance: Provenance | None = None,
        tags: Tags | None = None,
    ) -> "Result":
        """Sum up one or more sequences that were scored under one protocol."""
        ordered = tuple(sorted(sequences, key=lambda sequence: sequence.name))
        if len({(each.protocol, each.tolerance) for each in ordered}) != 1:
            raise ValueError("a result needs one or more sequences, with one protocol and tolerance")
        return cls(ordered[0].protocol, _summary(ordered), ordered, provenance or Provenance(), tags)

    @property
    def objects(self) -> tuple[ObjectResult, ...]:
        return tuple(each for sequence in self.sequences for each in sequence.objects)

    @property
    def blends(self) -> dict[str, float]:
        return self.summary.blends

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
        digests = {each.name: each.truth_digest for each in self.sequences if each.truth_digest}
        return dataset_digest(digests) if digests else None

    @property
    def warnings(self) -> tuple[str, ...]:
        own = (f"{sequence.name}: {text}" for sequence in self.sequences for text in sequence.warnings)
        return (*self.provenance.warnings, *own)

    def flatten(self, prefix: str = "", *, per_object: bool = False) -> dict[str, float]:
        """Scalars for TensorBoard or wandb: `J&F`, `J/mean`, `J/recall`, and `bear/1/J/mean` if asked."""
        flat = _scalars(prefix, self)
        for each in self.objects if per_object else ():
            flat |= _scalars(f"{prefix}{each.sequence}/{each.id}/", each)
        return flat

    def to_dict(self) -> dict[str, Any]:
        from vosmeter_common.results import document

        return document.dump_result(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    @staticmethod
    def from_json(text: str | bytes) -> "Result":
        from vosmeter_common.results import document

        return document.parse_result(text)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Result":
        from vosmeter_common.results import document

        return document.read_result(path)


def dataset_digest(sequence_digests: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(sequence_digests, sort_keys=True).encode()).hexdigest()


def _summary(sequences: Sequence[SequenceResult]) -> Summary:
    measures = mean_over([each for sequence in sequences for each in sequence.objects])
    names = {sequence.name for sequence in sequences}
    if (
        sequences[0].protocol == "davis2016"
        and "T" in measures
        and names <= davis2016.STABLE | davis2016.UNSTABLE
    ):
        stable = mean_of(sequence.t.mean for sequence in sequences if sequence.name in davis2016.STABLE)
        return Summary(measures | {"T": Statistics(stable)}, t_of_all=measures["T"].mean)
    return Summary(measures)


def _scalars(prefix: str, scored: Scored) -> dict[str, float]:
    flat = {prefix + name: value for name, value in scored.blends.items()}
    for name, statistics in scored.measures.items():
        for part in ("mean", "recall", "decay"):
            if (value := getattr(statistics, part)) is not None:
                flat[f"{prefix}{name}/{part}"] = value
    return flat
