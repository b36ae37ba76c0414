"""The hosted data sets, and what a stream may ask of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.results.attributes import Tags
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation import SuppliedTruth
from vosmeter_server.hosting.specs import DatasetSpec
from vosmeter_server.store.records import Quota, Terms


@dataclass(frozen=True, slots=True)
class HostedSequence:
    config: SequenceConfig
    height: int
    width: int
    digest: str
    objects: tuple[int, ...]
    """The ids that are scored. Those that a client may know are `truth.public_ids`."""
    truth: SuppliedTruth
    prompts: Mapping[int, Shapes]
    """The public ones, by frame."""


@dataclass(frozen=True)
class HostedDataset:
    spec: DatasetSpec
    terms: Terms
    sequences: Mapping[str, HostedSequence]
    """By name, in order."""
    set_name: str | None
    tags: Tags | None

    @property
    def name(self) -> str:
        return self.terms.dataset

    @property
    def quota(self) -> Quota | None:
        hours = self.spec.quota_hours
        return Quota(self.spec.quota, hours and hours * 3600) if self.spec.hidden else None

    def sequence(self, name: str) -> HostedSequence:
        if name not in self.sequences:
            raise refusal(Reason.NOT_FOUND, f"the data set {self.name!r} has no such sequence", sequence=name)
        return self.sequences[name]

    def measures_for(self, asked: Sequence[str]) -> tuple[str, ...]:
        if self.spec.hidden and asked and tuple(asked) != self.spec.measures:
            raise self._fixed("measures")
        return tuple(asked) or self.spec.measures

    def config_for(self, asked: SequenceConfig) -> SequenceConfig:
        """A stream's config, with all that the data set decides filled in."""
        own = self.sequence(asked.name).config
        for option in ("protocol", "tolerance", "frames"):
            if getattr(asked, option) not in (None, getattr(own, option)):
                raise self._fixed(option)
        # These are refused even if they agree: that they did would tell a hidden data set's objects.
        if asked.objects or asked.object_frames or asked.labelled:
            raise self._fixed("objects")
        if self.spec.hidden and asked.flicker:
            raise self._fixed("measures")
        return replace(
            own,
            measures=own.measures if self.spec.hidden else asked.measures,
            live_scores=asked.live_scores,
            list_problems=asked.list_problems,
            flicker=asked.flicker,
            dataset=self.name,
            run=asked.run,
        )

    def _fixed(self, option: str) -> VosmeterError:
        reason = Reason.PERMISSION_DENIED if self.spec.hidden else Reason.BAD_OPTION
        return refusal(reason, f"the data set {self.name!r} sets the {option} itself")


class Catalog:
    def __init__(self, datasets: Sequence[HostedDataset]) -> None:
        self.datasets = {each.name: each for each in sorted(datasets, key=lambda each: each.name)}

    def named(self, name: str) -> HostedDataset:
        if name not in self.datasets:
            hosted = ", ".join(self.datasets) or "none; see `vosmeter serve --dataset`"
            raise refusal(Reason.NOT_FOUND, f"there is no data set {name[:256]!r}; the server hosts {hosted}")
        return self.datasets[name]

    def with_terms(self, terms: Terms) -> HostedDataset | None:
        dataset = self.datasets.get(terms.dataset)
        return dataset if dataset and dataset.terms == terms else None
