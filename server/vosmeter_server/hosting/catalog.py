"""The hosted data sets, and what a stream may ask of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.results.attributes import Tags
from vosmeter_common.stream import SequenceConfig
from vosmeter_common.tokens import Caller
from vosmeter_server.evaluation import SuppliedTruth
from vosmeter_server.hosting.specs import DatasetSpec
from vosmeter_server.store.records import Quota, Terms


@dataclass(frozen=True, slots=True)
class HostedSequence:
    """One sequence of a hosted data set. Its size, frames, public ids and prompts are its manifest."""

    config: SequenceConfig
    height: int
    width: int
    digest: str
    objects: tuple[int, ...]
    """The ids that are scored."""
    public_ids: tuple[int, ...]
    """The ids that a client may know."""
    truth: SuppliedTruth
    prompts: Mapping[int, Shapes]
    """The public masks, by frame."""
    frame_names: tuple[str, ...] = ()
    """Its files' names, where they do not tell the frame numbers."""

    @property
    def texts(self) -> dict[int, str]:
        """The expressions, by id. They are always public."""
        return {each: own.text for each, own in self.config.descriptions.items() if own.text is not None}

    @property
    def groups(self) -> dict[int, tuple[str, ...]]:
        """The groups of each object that the metadata gives any."""
        return {each: own.groups for each, own in self.config.descriptions.items() if own.groups}


@dataclass(frozen=True)
class HostedDataset:
    """A data set whose ground truth has been checked, with the rules that the operator gave it."""

    spec: DatasetSpec
    terms: Terms
    sequences: Mapping[str, HostedSequence]
    """By name, in order."""
    set_name: str | None
    tags: Tags | None
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The name under which it is hosted."""
        return self.terms.dataset

    @property
    def quota(self) -> Quota | None:
        """Each team's releases, or None on a visible data set."""
        hours = self.spec.quota_hours
        return Quota(self.spec.quota, hours and hours * 3600) if self.spec.hidden else None

    def sequence(self, name: str) -> HostedSequence:
        """The sequence of this name."""
        if name not in self.sequences:
            raise refusal(Reason.NOT_FOUND, f"the data set {self.name!r} has no such sequence", sequence=name)
        return self.sequences[name]

    def check_open(self, caller: Caller, *, even_after_closing: bool = False) -> None:
        """Refuse a team outside the data set's calendar. Organisers are not bound by it."""
        now, opens, closes = datetime.now(timezone.utc), self.spec.opens, self.spec.closes
        if caller.is_organiser:
            return
        if opens and now < opens:
            raise refusal(Reason.CLOSED, f"the data set {self.name!r} opens at {opens.isoformat(' ')}")
        if closes and now >= closes and not even_after_closing:
            raise refusal(Reason.CLOSED, f"the data set {self.name!r} closed at {closes.isoformat(' ')}")

    def measures_for(self, asked: Sequence[str]) -> tuple[str, ...]:
        """The measures of a run that asks for these, or for none."""
        if self.spec.hidden and asked and tuple(asked) != self.spec.measures:
            raise self._fixed("measures")
        return tuple(asked) or self.spec.measures

    def check_options(self, asked: SequenceConfig) -> None:
        """Refuse a stream that asks for what the data set decides."""
        own = self.sequence(asked.name).config
        for option in ("protocol", "tolerance", "frames"):
            if getattr(asked, option) not in (None, getattr(own, option)):
                raise self._fixed(option)
        # These are refused even if they agree: that they did would tell a hidden data set's objects.
        if asked.objects or asked.object_frames or asked.labelled:
            raise self._fixed("objects")
        if self.spec.hidden and asked.flicker:
            raise self._fixed("measures")

    def config_for(self, asked: SequenceConfig) -> SequenceConfig:
        """A stream's config, with all that the data set decides filled in."""
        self.check_options(asked)
        own = self.sequence(asked.name).config
        return replace(
            own,
            measures=own.measures if self.spec.hidden else asked.measures,
            live_scores=asked.live_scores,
            list_problems=asked.list_problems,
            flicker=asked.flicker,
            dataset=self.name,
            run=asked.run,
            void=own.void if asked.void is None else asked.void,
            meaning=asked.meaning,
        )

    def _fixed(self, option: str) -> VosmeterError:
        reason = Reason.PERMISSION_DENIED if self.spec.hidden else Reason.BAD_OPTION
        return refusal(reason, f"the data set {self.name!r} sets the {option} itself")


class Catalog:
    """The data sets that a server hosts, by name."""

    def __init__(self, datasets: Sequence[HostedDataset]) -> None:
        self.datasets = {each.name: each for each in sorted(datasets, key=lambda each: each.name)}

    def named(self, name: str) -> HostedDataset:
        """The data set of this name."""
        if name not in self.datasets:
            hosted = ", ".join(self.datasets) or "none; see `vosmeter serve --dataset`"
            raise refusal(Reason.NOT_FOUND, f"there is no data set {name[:256]!r}; the server hosts {hosted}")
        return self.datasets[name]

    def with_terms(self, terms: Terms) -> HostedDataset | None:
        """The data set that is hosted under exactly these terms, if one is."""
        dataset = self.datasets.get(terms.dataset)
        return dataset if dataset and dataset.terms == terms else None
