"""Who may do what with a run, and how much of it they get to see."""

import logging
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
from vosmeter_server.hosting.summaries import summary_of
from vosmeter_server.store.records import KeptMasks, RunProgress, RunRecord, no_such_run

if TYPE_CHECKING:
    from vosmeter_server.store.runs import RunStore

logger = logging.getLogger("vosmeter.hosting")


@dataclass(frozen=True, slots=True)
class Reference:
    """A run by its id or, without one, by its team and name."""

    id: str = ""
    name: str = ""
    team: str | None = None
    store_id: str | None = None


class Runs:
    """The runs in the store, as each caller may see and change them. Every method blocks on the store."""

    def __init__(self, catalog: Catalog, store_url: str | None, team_bytes: int) -> None:
        self.catalog, self._team_bytes = catalog, team_bytes
        self._lock = threading.Lock()
        # A bad URL stops the start-up; without one, SQLAlchemy is not imported until a run needs it.
        self._store = None if store_url is None else self._store_at(store_url)

    @property
    def store(self) -> "RunStore":
        """The store itself, which asks nobody who they are."""
        with self._lock:
            self._store = self._store or self._store_at(None)
            return self._store

    def close(self) -> None:
        """Close the store's connections."""
        if self._store:
            self._store.database.close()

    def check_store(self, store_id: str | None) -> None:
        """Refuse a call that names another store than this one."""
        if store_id is not None and store_id != self.store.id():
            raise refusal(Reason.STORE_MISMATCH, "the replicas do not share one store")

    def open(
        self,
        caller: Caller,
        name: str,
        dataset_name: str,
        measures: Sequence[str],
        conversions: Sequence[str],
    ) -> RunRecord:
        """The team's run of this name, which is created if need be."""
        check_text("a run's name", name)
        for text in conversions:
            check_text("a conversion", text)
        dataset = self.catalog.named(dataset_name)
        chosen = dataset.measures_for(measures)
        try:
            run = self.store.named(caller.team, name)
        except NotFoundError:
            dataset.check_open(caller)
            run = self.store.open(caller.team, name, dataset.terms, chosen, list(dataset.sequences))
        _check_terms(run, dataset)
        if measures and run.measures != chosen:
            raise refusal(Reason.CONFLICT, f"run {name!r} measures {','.join(run.measures)}; use a new name")
        if conversions and not set(conversions) <= set(self.store.progress(run.id).conversions):
            dataset.check_open(caller)
            self.store.add_conversions(run.id, conversions)
        return self.summed(run)

    def find(self, caller: Caller, reference: Reference) -> RunRecord:
        """The run referred to. To a participant, another team's is as one that does not exist."""
        self.check_store(reference.store_id)
        team = caller.team if reference.team is None else reference.team
        check_text("a run's name or id", reference.id or reference.name)
        check_text("a team's name", team)
        if team != caller.team and not caller.is_organiser:
            raise refusal(Reason.PERMISSION_DENIED, "only an organiser sees other teams' runs")
        run = self.store.get(reference.id) if reference.id else self.store.named(team, reference.name)
        if run.team != caller.team and not caller.is_organiser:
            raise no_such_run()
        return run

    def bound(self, caller: Caller, binding: RunBinding) -> tuple[RunRecord, HostedDataset]:
        """The run that a stream may add to, and its data set."""
        run = self.find(caller, Reference(binding.run_id, store_id=binding.store_id))
        check_owner(caller, run, "add to")
        dataset = self.dataset_of(run)
        dataset.check_open(caller)
        return run, dataset

    def put(
        self, caller: Caller, run: RunRecord, sequence: SequenceResult | KeptMasks, *, keep_first: bool
    ) -> bool:
        """Store a sequence of a run that `bound` gave. False if the run kept other masks instead."""
        self.dataset_of(run).check_open(caller)  # a stream may outlast the closing
        return self.store.put(run, sequence, keep_first=keep_first)

    def progress(self, run: RunRecord) -> RunProgress:
        """The run as it is now, with what it has and lacks."""
        progress = self.store.progress(run.id)
        return replace(progress, run=self.summed(progress.run))

    def releases_left(self, caller: Caller, run: RunRecord) -> int | None:
        """How many more runs its team may release on its data set, or None if there is no quota."""
        dataset = self.catalog.datasets.get(run.terms.dataset)
        if dataset is None or dataset.quota is None or (caller.is_organiser and caller.team == run.team):
            return None
        return self.store.releases.releases_left(run, dataset.quota)

    def results(self, caller: Caller, run: RunRecord, after: str) -> Iterator[Result]:
        """A result for each of the run's scored sequences whose name follows `after`."""
        if not may_read_sequences(caller, run):
            raise refusal(
                Reason.PERMISSION_DENIED, "on a hidden data set only organisers see sequences' scores"
            )
        check_text("a page token", after, shortest=0)
        return self.store.results(run.id, run.terms, after)

    def delete(self, caller: Caller, run: RunRecord) -> None:
        """Remove a run that `find` gave."""
        if dataset := self.catalog.datasets.get(run.terms.dataset):
            dataset.check_open(caller)
        self.store.delete(run.id)
        logger.info("run deleted", extra=logged_as(run, caller))

    def page(
        self, caller: Caller, dataset: str | None, after: tuple[str, str], limit: int
    ) -> list[RunRecord]:
        """The caller's team's runs, or for an organiser everyone's, by team and name."""
        for text in (dataset or "", *after):
            check_text("a data set's name or a page token", text, shortest=0)
        team = None if caller.is_organiser else caller.team
        return [self.summed(run) for run in self.store.page(team, dataset, after, limit)]

    def leaderboard(
        self, caller: Caller, dataset_name: str, limit: int, *, best: bool
    ) -> tuple[list[RunRecord], list[RunRecord]]:
        """The ranked runs that the caller may see, and the stale ones. `best` leaves one for each team."""
        dataset = self.catalog.named(dataset_name)
        team = None if caller.is_organiser or dataset.spec.public_leaderboard else caller.team
        for run in () if dataset.terms.hidden else self.store.awaiting_score(team, dataset.terms):
            self.summed(run)
        ranked = self.store.ranked(team, dataset.terms, limit, best=best)
        return ranked, self.store.ranked(team, dataset.terms, limit, best=best, stale=True)

    def is_stale(self, run: RunRecord) -> bool:
        """Whether its data set is hosted with other truth or rules than its own."""
        return run.terms.dataset in self.catalog.datasets and self.catalog.with_terms(run.terms) is None

    def dataset_of(self, run: RunRecord) -> HostedDataset:
        """The run's data set. A stale run is refused."""
        dataset = self.catalog.named(run.terms.dataset)
        _check_terms(run, dataset)
        return dataset

    def summed(self, run: RunRecord) -> RunRecord:
        """The run, with its summary if it is visible and complete. No crash can leave one without it."""
        if run.terms.hidden or not run.awaits_score:
            return run
        try:
            summary = summary_of(self.store.results(run.id, run.terms))
            return self.store.releases.publish(run.id, run.terms, summary)
        except NotFoundError:  # deleted meanwhile, which must not fail a list that it was in
            return run

    def _store_at(self, url: str | None) -> "RunStore":
        from vosmeter_server.store.runs import RunStore

        return RunStore(url, self._team_bytes)


def may_release(caller: Caller, run: RunRecord) -> bool:
    """Whether a release would give the run a summary that it lacks."""
    return run.team == caller.team and run.complete and run.terms.hidden and run.summary is None


def may_read_sequences(caller: Caller, run: RunRecord) -> bool:
    """Whether the caller may see each sequence's scores."""
    return caller.is_organiser or not run.terms.hidden


def logged_as(run: RunRecord, caller: Caller | None = None) -> dict[str, str]:
    """The keys of a log line about a run."""
    facts = {"run": run.name, "team": run.team, "dataset": run.terms.dataset}
    return facts | {"by": caller.team} if caller else facts


def check_text(what: str, text: str, shortest: int = 1) -> None:
    """Refuse a name that is too long, or could forge a line of a log or a table."""
    if not (shortest <= len(text) <= MAX_NAME_LENGTH and text.isprintable()):
        raise refusal(Reason.BAD_OPTION, f"{what} has {shortest} to {MAX_NAME_LENGTH} printable characters")


def check_owner(caller: Caller, run: RunRecord, verb: str) -> None:
    """Refuse anyone but the run's own team, organisers too."""
    if run.team != caller.team:
        raise refusal(Reason.PERMISSION_DENIED, f"only team {run.team!r} may {verb} run {run.name!r}")


def _check_terms(run: RunRecord, dataset: HostedDataset) -> None:
    if run.terms.dataset != dataset.name:
        raise refusal(Reason.CONFLICT, f"run {run.name!r} is on {run.terms.dataset!r}; use a new name")
    if run.terms != dataset.terms:
        # Which of them it was could tell of hidden truth.
        cause = (
            f"the truth, scoring or visibility of {dataset.name!r} has changed since run {run.name!r} began,"
            " or differs between replicas"
        )
        fix = "; it is stale until an organiser runs `vosmeter runs rescore`"
        raise refusal(Reason.CONFLICT, cause + fix * (run.terms.hidden and dataset.terms.hidden))
