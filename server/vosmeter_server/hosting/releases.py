"""The rules for scoring the masks that runs on a hidden data set keep: at a release, or for an organiser."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from vosmeter_common.errors import Problem, Reason, VosmeterError, refusal
from vosmeter_common.results import Result
from vosmeter_common.text import counted, some_names
from vosmeter_common.tokens import Caller
from vosmeter_server.hosting.catalog import HostedDataset
from vosmeter_server.hosting.runs import Runs, check_owner, check_text, logged_as
from vosmeter_server.hosting.summaries import summary_of
from vosmeter_server.store.records import RunRecord

logger = logging.getLogger("vosmeter.hosting")


@dataclass(frozen=True, slots=True)
class ScoringPlan:
    """What is left to score of one run."""

    run: RunRecord
    dataset: HostedDataset
    part_counts: Mapping[str, int]
    """By sequence, how many parts its kept masks have."""


class Releases:
    """Decides when hidden truth may be touched, and what becomes of the scores. Every method blocks."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    def release(self, caller: Caller, run: RunRecord) -> RunRecord:
        """Charge the quota, unless that was done. The run then awaits its score."""
        check_owner(caller, run, "release")
        if not run.complete:
            cause = f"run {run.name!r} has {run.stored_count} of its {run.sequence_count} sequences"
            raise refusal(Reason.RUN_INCOMPLETE, cause)
        if run.released is not None:
            return self._runs.summed(run)
        dataset = self._runs.dataset_of(run)
        dataset.check_open(caller)
        if self._runs.store.releases.release(run.id, None if caller.is_organiser else dataset.quota):
            logger.info("run released", extra=logged_as(run, caller))
        return self._runs.store.get(run.id)

    def refund(self, caller: Caller, team: str, run_name: str) -> None:
        """Give a team back the release that it spent on a run."""
        check_organiser(caller, "refunds a release")
        check_text("a team's name", team)
        check_text("a run's name", run_name)
        dataset = self._runs.store.releases.refund(team, run_name)
        facts = {"run": run_name, "team": team, "dataset": dataset, "by": caller.team}
        logger.info("release refunded", extra=facts)

    def plan(self, run_id: str, *, rescore: bool) -> ScoringPlan | None:
        """What scoring the run against the truth now hosted takes. None if there is nothing to do."""
        store = self._runs.store
        run = store.get(run_id)
        if not (rescore and self._runs.is_stale(run)):
            if rescore and run.released is None:
                return None
            unscored = store.releases.unscored(run.id, run.terms)
            is_due = unscored or run.awaits_score
            return ScoringPlan(run, self._runs.dataset_of(run), unscored) if is_due else None
        dataset = self._runs.catalog.named(run.terms.dataset)
        if not (run.terms.hidden and dataset.terms.hidden):
            raise refusal(Reason.CONFLICT, f"run {run.name!r} cannot be re-scored: only hidden runs can")
        unscored = store.releases.unscored(run.id, dataset.terms, dataset.sequences)
        lacking = [name for name, count in unscored.items() if not count]
        if run.released is not None:
            lacking += store.missing(run.id, dataset.sequences)
        if lacking:
            cause = (
                f"run {run.name!r} cannot be re-scored: it keeps no masks of {some_names(sorted(lacking))}"
            )
            raise refusal(Reason.CONFLICT, cause)
        # Before its release, a run that stayed stale because it failed would tell its team of the truth.
        return ScoringPlan(run, dataset, {} if run.released is None else unscored)

    def settle(self, plan: ScoringPlan) -> None:
        """Once the plan's sequences have their results: give a released run its summary."""
        store, dataset = self._runs.store, plan.dataset
        run = store.get(plan.run.id)
        if plan.run.terms != dataset.terms:
            summary = None if plan.run.released is None else self._summary(plan)
            measures = dataset.spec.measures
            store.releases.change_terms(run.id, dataset.terms, measures, dataset.sequences, summary)
            logger.info("run re-scored", extra=logged_as(run))
        elif run.released is not None and not store.releases.unscored(run.id, run.terms):
            store.releases.publish(run.id, dataset.terms, self._summary(plan))

    def fail(self, plan: ScoringPlan, error: VosmeterError) -> None:
        """Record that the truth refuses a run's masks. The cause could describe it, so it is only logged."""
        first = error.problems[0]
        logger.warning("run cannot be scored", extra=logged_as(plan.run) | {"cause": str(first)})
        cause = (
            f"run {plan.run.name!r} fits the manifest, but cannot be scored ({first.reason.value});"
            " an organiser can see why, and refund the release"
        )
        failure = Problem(first.reason, cause, first.sequence)
        self._runs.store.releases.publish(plan.run.id, plan.dataset.terms, failure)

    def scored_count(self, run: RunRecord) -> int:
        """How many of the run's sequences have a result against the truth now hosted."""
        return self._runs.store.releases.scored_count(
            run.id, self._runs.catalog.named(run.terms.dataset).terms
        )

    def awaiting_score(self) -> list[RunRecord]:
        """The released runs that no replica has finished scoring."""
        hidden = [each.terms for each in self._runs.catalog.datasets.values() if each.terms.hidden]
        if not (hidden and self._runs.store.database.exists()):
            return []
        return [run for terms in hidden for run in self._runs.store.awaiting_score(None, terms)]

    def log_stale_runs(self) -> None:
        """Tell the operator of runs whose data set has changed."""
        datasets = self._runs.catalog.datasets
        for name, dataset in datasets.items() if datasets and self._runs.store.database.exists() else ():
            if count := self._runs.store.stale_count(dataset.terms):
                fix = f"run `vosmeter runs rescore {name}`" if dataset.terms.hidden else "submit them anew"
                logger.warning(
                    f"{name} has {counted(count, 'stale run')}, made under other truth or rules; {fix}",
                    extra={"dataset": name, "stale_runs": count},
                )

    def _summary(self, plan: ScoringPlan) -> Result:
        results = self._runs.store.results(plan.run.id, plan.dataset.terms)
        return summary_of(results, plan.dataset.spec.decimals)


def check_organiser(caller: Caller, action: str) -> None:
    """Refuse a participant."""
    if not caller.is_organiser:
        raise refusal(Reason.PERMISSION_DENIED, f"only an organiser {action}")
