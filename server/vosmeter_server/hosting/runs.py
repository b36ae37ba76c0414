"""Who may do what with a run, and how much of it they get to see."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vosmeter_common.errors import NotFoundError, Reason, refusal
from vosmeter_common.limits import MAX_NAME_LENGTH
from vosmeter_common.results import Result, SequenceResult
from vosmeter_common.stream import RunBinding
from vosmeter_common.tokens import Caller
from vosmeter_server.hosting.catalog import Catalog, HostedDataset
from vosmeter_server.hosting.summaries import rounded_means, summary_of
from vosmeter_server.store.records import RunProgress, RunRecord, no_such_run

if TYPE_CHECKING:
    from vosmeter_server.store.runs import RunStore


@dataclass(frozen=True, slots=True)
class Reference:
    """A run by its id or, without one, by its team and name."""

    id: str = ""
    name: str = ""
    team: str | None = None
    store_id: str | None = None


class Runs:
    """Every method blocks on the store."""

    def __init__(self, catalog: Catalog, store_url: str | None) -> None:
        self._catalog = catalog
        self._lock = threading.Lock()
        # A bad URL stops the start-up; without one, SQLAlchemy is not imported until a run needs it.
        self._made_store = None if store_url is None else _store_at(store_url)

    @property
    def _store(self) -> "RunStore":
        with self._lock:
            self._made_store = self._made_store or _store_at(None)
            return self._made_store

    def close(self) -> None:
        if self._made_store:
            self._made_store.database.close()

    def store_id(self) -> str:
        return self._store.id()

    def check_store(self, store_id: str | None) -> None:
        if store_id is not None and store_id != self.store_id():
            raise refusal(Reason.STORE_MISMATCH, "the replicas do not share one store")

    def open(
        self,
        caller: Caller,
        name: str,
        dataset_name: str,
        measures: Sequence[str],
        conversions: Sequence[str],
    ) -> RunRecord:
        _check_text("a run's name", name)
        for text in conversions:
            _check_text("a conversion", text)
        dataset = self._catalog.named(dataset_name)
        chosen = dataset.measures_for(measures)
        run = self._store.open(caller.team, name, dataset.terms, chosen, list(dataset.sequences))
        _check_terms(run, dataset)
        if measures and run.measures != chosen:
            raise refusal(Reason.CONFLICT, f"run {name!r} measures {','.join(run.measures)}; use a new name")
        if not set(conversions) <= set(run.conversions):
            self._store.add_conversions(run.id, conversions)
        return self._summed(run)

    def find(self, caller: Caller, reference: Reference) -> RunRecord:
        """To a participant, another team's run is as one that does not exist."""
        self.check_store(reference.store_id)
        team = caller.team if reference.team is None else reference.team
        _check_text("a run's name or id", reference.id or reference.name)
        _check_text("a team's name", team)
        if team != caller.team and not caller.is_organiser:
            raise refusal(Reason.PERMISSION_DENIED, "only an organiser sees other teams' runs")
        run = self._store.get(reference.id) if reference.id else self._store.named(team, reference.name)
        if run.team != caller.team and not caller.is_organiser:
            raise no_such_run()
        return run

    def bound(self, caller: Caller, binding: RunBinding) -> tuple[RunRecord, HostedDataset]:
        """The run that a stream may add to."""
        run = self.find(caller, Reference(binding.run_id, store_id=binding.store_id))
        _check_owner(caller, run, "add to")
        return run, self._dataset_of(run)

    def put(self, binding: RunBinding, result: SequenceResult) -> SequenceResult:
        """Store a sequence of a run that `bound` has allowed. The answer holds its own scores in any case."""
        if self._store.put(binding.run_id, result, keep_first=binding.keep_first):
            return result
        return replace(result, warnings=(*result.warnings, "the run keeps other masks, which came first"))

    def progress(self, run: RunRecord) -> RunProgress:
        progress = self._store.progress(run.id)
        return replace(progress, run=self._summed(progress.run))

    def releases_left(self, caller: Caller, run: RunRecord) -> int | None:
        dataset = self._catalog.with_terms(run.terms)
        if dataset is None or dataset.quota is None or (caller.is_organiser and caller.team == run.team):
            return None
        return self._store.releases_left(run, dataset.quota)

    def release(self, caller: Caller, run: RunRecord) -> RunRecord:
        _check_owner(caller, run, "release")
        if not run.complete:
            cause = f"run {run.name!r} has {run.stored_count} of its {run.sequence_count} sequences"
            raise refusal(Reason.RUN_INCOMPLETE, cause)
        if run.summary is not None or not run.terms.hidden:
            return self._summed(run)
        dataset = self._dataset_of(run)
        quota = None if caller.is_organiser else dataset.quota
        rounded = rounded_means(summary_of(self._store.results(run.id)), dataset.spec.decimals)
        return self._store.publish(run.id, Result(run.terms.protocol, rounded), quota)

    def results(self, caller: Caller, run: RunRecord, after: str) -> Iterator[SequenceResult]:
        if not may_read_sequences(caller, run):
            raise refusal(
                Reason.PERMISSION_DENIED, "on a hidden data set only organisers see sequences' scores"
            )
        _check_text("a page token", after, shortest=0)
        return self._store.results(run.id, after)

    def delete(self, run: RunRecord) -> None:
        self._store.delete(run.id)

    def page(
        self, caller: Caller, dataset: str | None, after: tuple[str, str], limit: int
    ) -> list[RunRecord]:
        for text in (dataset or "", *after):
            _check_text("a data set's name or a page token", text, shortest=0)
        team = None if caller.is_organiser else caller.team
        return [self._summed(run) for run in self._store.page(team, dataset, after, limit)]

    def leaderboard(self, caller: Caller, dataset_name: str, limit: int) -> list[RunRecord]:
        dataset = self._catalog.named(dataset_name)
        team = None if caller.is_organiser or dataset.spec.public_leaderboard else caller.team
        for run in () if dataset.terms.hidden else self._store.awaiting_summary(team, dataset.terms):
            self._summed(run)
        return self._store.ranked(team, dataset.terms, limit)

    def _dataset_of(self, run: RunRecord) -> HostedDataset:
        dataset = self._catalog.named(run.terms.dataset)
        _check_terms(run, dataset)
        return dataset

    def _summed(self, run: RunRecord) -> RunRecord:
        """A visible run gets its summary when first asked for, so no crash can leave it without one."""
        if run.terms.hidden or run.summary is not None or not run.complete:
            return run
        try:
            summary = summary_of(self._store.results(run.id))
            return self._store.publish(run.id, Result(run.terms.protocol, summary))
        except NotFoundError:  # deleted meanwhile, which must not fail a list that it was in
            return run


def may_release(caller: Caller, run: RunRecord) -> bool:
    """Whether a release would give the run a summary that it lacks."""
    return run.team == caller.team and run.complete and run.terms.hidden and run.summary is None


def may_read_sequences(caller: Caller, run: RunRecord) -> bool:
    return caller.is_organiser or not run.terms.hidden


def _store_at(url: str | None) -> "RunStore":
    from vosmeter_server.store.runs import RunStore

    return RunStore(url)


def _check_text(what: str, text: str, shortest: int = 1) -> None:
    if not (shortest <= len(text) <= MAX_NAME_LENGTH and text.isprintable()):
        raise refusal(Reason.BAD_OPTION, f"{what} has {shortest} to {MAX_NAME_LENGTH} printable characters")


def _check_owner(caller: Caller, run: RunRecord, verb: str) -> None:
    if run.team != caller.team:
        raise refusal(Reason.PERMISSION_DENIED, f"only team {run.team!r} may {verb} run {run.name!r}")


def _check_terms(run: RunRecord, dataset: HostedDataset) -> None:
    if run.terms.dataset != dataset.name:
        raise refusal(Reason.CONFLICT, f"run {run.name!r} is on {run.terms.dataset!r}; use a new name")
    if run.terms != dataset.terms:
        # Which of them it was could tell of hidden truth.
        cause = (
            f"the truth, scoring or visibility of {dataset.name!r} has changed since run {run.name!r} began"
        )
        raise refusal(Reason.CONFLICT, f"{cause}, or differs between replicas")
