"""A run's way from kept masks to a summary: the quota's charge, the scoring's lease, and the results."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict

import sqlalchemy as sa

from vosmeter_common.errors import Problem, Reason, VosmeterError, refusal
from vosmeter_common.results import Result, SequenceResult
from vosmeter_server.store import rows
from vosmeter_server.store.database import Database
from vosmeter_server.store.records import Quota, RunRecord, Terms
from vosmeter_server.store.schema import identity, releases, results, runs, sequences


class ReleaseStore:
    """The store's operations on releases. Each is one transaction, which any replica may repeat."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def release(self, run_id: str, quota: Quota | None) -> bool:
        """Mark the run as released and charge the quota, both or neither. False if that was done before."""
        with self._database.transaction() as connection:
            run = rows.record_of(connection, run_id, lock=True)
            if run.released is not None:
                return False
            connection.execute(sa.select(identity).with_for_update())
            now = time.time()
            if quota is not None:
                if not _releases_left(connection, run, quota):
                    raise _quota_used_up(run, quota)
                charge = {"team": run.team, "dataset": run.terms.dataset, "run_name": run.name}
                connection.execute(releases.insert().values(run_id=run_id, released=now, **charge))
            rows.update(connection, run_id, released=now)
        return True

    def releases_left(self, run: RunRecord, quota: Quota) -> int:
        """How many more runs this one's team may release on its data set now."""
        with self._database.transaction() as connection:
            return _releases_left(connection, run, quota)

    def refund(self, team: str, run_name: str) -> str:
        """Take back the latest charge for a run of this name, even a deleted one. Returns its data set."""
        query = sa.select(releases).filter_by(team=team, run_name=run_name)
        with self._database.transaction() as connection:
            charge = connection.execute(query.order_by(releases.c.released.desc()).limit(1)).first()
            if charge is None:
                raise refusal(Reason.NOT_FOUND, f"team {team!r} was not charged for a run {run_name!r}")
            connection.execute(releases.update().filter_by(run_id=charge.run_id).values(refunded=True))
        return str(charge.dataset)

    def lease(self, run_id: str, holder: str, seconds: float) -> bool:
        """Become or stay the one who scores the run for so long. False while another is.

        A lease only spares work: two replicas that score at once store the same results.
        """
        with self._database.transaction() as connection:
            rows.record_of(connection, run_id, lock=True)
            now = time.time()
            is_free = sa.or_(runs.c.lease_end < now, runs.c.lease_holder == holder)
            taking = runs.update().where(runs.c.id == run_id, is_free)
            return bool(
                connection.execute(taking.values(lease_holder=holder, lease_end=now + seconds)).rowcount
            )

    def unscored(self, run_id: str, terms: Terms, names: Collection[str] | None = None) -> dict[str, int]:
        """The stored sequences without a result under these terms, each with the count of its masks' parts.

        `names` are those that count. By default they are the run's own, without any that were withdrawn.
        """
        scored = sa.select(results.c.name).filter_by(run_id=run_id, terms=terms.key)
        query = sa.select(sequences.c.name, sequences.c.part_count).filter_by(run_id=run_id)
        with self._database.transaction() as connection:
            names = names or set(
                connection.scalar(sa.select(runs.c.sequence_names).filter_by(id=run_id)) or ()
            )
            found = connection.execute(query.where(sequences.c.name.not_in(scored)))
            return {row.name: row.part_count for row in found if row.name in names}

    def scored_count(self, run_id: str, terms: Terms) -> int:
        """How many of the run's sequences have a result under these terms."""
        with self._database.transaction() as connection:
            return rows.count(connection, results, results.c.run_id == run_id, results.c.terms == terms.key)

    def put_result(self, run_id: str, terms: Terms, result: SequenceResult) -> None:
        """Store the result of kept masks, unless they have one under these terms."""
        document = rows.result_document(result)
        key = {"run_id": run_id, "terms": terms.key, "name": result.name}
        with self._database.transaction() as connection:
            rows.record_of(connection, run_id, lock=True)
            if connection.scalar(sa.select(results.c.name).filter_by(**key)) is None:
                connection.execute(results.insert(), {**key, "result": document})

    def publish(self, run_id: str, terms: Terms, outcome: Result | Problem) -> RunRecord:
        """Give a released run its summary or its failure, unless it has a summary, or other terms by now."""
        with self._database.transaction() as connection:
            run = rows.record_of(connection, run_id, lock=True)
            if run.released is not None and run.summary is None and run.terms == terms:
                rows.update(connection, run_id, **rows.outcome_columns(outcome))
            return rows.record_of(connection, run_id)

    def change_terms(
        self,
        run_id: str,
        terms: Terms,
        measures: Sequence[str],
        names: Collection[str],
        summary: Result | None,
    ) -> None:
        """Put a run under new terms, which have these measures and sequences. Its earlier results stay."""
        with self._database.transaction() as connection:
            rows.record_of(connection, run_id, lock=True)
            stored = connection.scalars(sa.select(sequences.c.name).filter_by(run_id=run_id))
            counts = {"sequence_count": len(names), "stored_count": sum(each in names for each in stored)}
            columns = asdict(terms) | counts | rows.outcome_columns(summary)
            rows.update(connection, run_id, measures=measures, sequence_names=list(names), **columns)


def _releases_left(connection: sa.Connection, run: RunRecord, quota: Quota) -> int:
    since = 0 if quota.period_seconds is None else time.time() - quota.period_seconds
    charged = releases.c.team == run.team, releases.c.dataset == run.terms.dataset, ~releases.c.refunded
    return max(0, quota.releases - rows.count(connection, releases, *charged, releases.c.released > since))


def _quota_used_up(run: RunRecord, quota: Quota) -> VosmeterError:
    period = "" if quota.period_seconds is None else f" in any {quota.period_seconds / 3600:g} hours"
    cause = f"team {run.team!r} has used its quota of {quota.releases} on {run.terms.dataset!r}{period}"
    return refusal(Reason.QUOTA, f"{cause}; run {run.name!r} is kept, without a score")
