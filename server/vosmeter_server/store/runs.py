"""The store's operations. Each is one transaction, may be repeated, and is safe beside other replicas."""

import contextlib
import time
import uuid
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import Result, SequenceResult
from vosmeter_server.store.database import Database
from vosmeter_server.store.records import Quota, RunProgress, RunRecord, Terms, no_such_run
from vosmeter_server.store.schema import identity, releases, runs, sequences

MAX_RUNS_OF_A_TEAM = 100_000
MAX_CONVERSIONS = 2_000
_RESULTS_AT_ONCE = 16

_RECORDS = sa.select(
    *(column for column in runs.c if column is not runs.c.sequence_names),
    sa.select(identity.c.id).scalar_subquery().label("store_id"),
)
_RECORD = _RECORDS.where(runs.c.id == sa.bindparam("id"))
_LOCKED_RECORD = _RECORD.with_for_update(of=runs)


class RunStore:
    """Blocking and thread-safe. It does not ask who may do what."""

    def __init__(self, url: str | None) -> None:
        self.database = Database(url)

    def id(self) -> str:
        with self.database.transaction() as connection:
            return str(connection.execute(sa.select(identity.c.id)).scalar_one())

    def open(
        self, team: str, name: str, terms: Terms, measures: Sequence[str], sequence_names: Sequence[str]
    ) -> RunRecord:
        """The team's run of this name, which is created if there is none. An existing one keeps its terms."""
        named = (runs.c.team == team) & (runs.c.name == name)
        row = {"team": team, "name": name, **asdict(terms), "measures": measures, "conversions": []}
        row |= {"sequence_names": sequence_names, "sequence_count": len(sequence_names), "stored_count": 0}
        with contextlib.suppress(sa.exc.IntegrityError), self.database.transaction() as connection:
            if not _count(connection, runs, named):
                if _count(connection, runs, runs.c.team == team) >= MAX_RUNS_OF_A_TEAM:
                    raise refusal(
                        Reason.QUOTA, f"a team keeps at most {MAX_RUNS_OF_A_TEAM} runs; delete some"
                    )
                connection.execute(runs.insert().values(id=uuid.uuid4().hex, created=time.time(), **row))
        return self.named(team, name)

    def named(self, team: str, name: str) -> RunRecord:
        for record in self._records(_RECORDS.where(runs.c.team == team, runs.c.name == name)):
            return record
        raise refusal(Reason.NOT_FOUND, f"team {team!r} has no run {name!r}")

    def get(self, run_id: str) -> RunRecord:
        with self.database.transaction() as connection:
            return _record_of(connection, run_id)

    def progress(self, run_id: str) -> RunProgress:
        with self.database.transaction() as connection:
            record = _record_of(connection, run_id, lock=True)
            names = connection.scalars(sa.select(runs.c.sequence_names).where(runs.c.id == run_id)).one()
            query = sa.select(sequences.c.name, sequences.c.kept_first).where(sequences.c.run_id == run_id)
            stored = {row.name: row.kept_first for row in connection.execute(query)}
        missing = tuple(name for name in names if name not in stored)
        return RunProgress(record, missing, tuple(name for name in names if stored.get(name)))

    def add_conversions(self, run_id: str, conversions: Sequence[str]) -> None:
        with self.database.transaction() as connection:
            known = _record_of(connection, run_id, lock=True).conversions
            joined = list(dict.fromkeys((*known, *conversions)))
            if len(joined) > MAX_CONVERSIONS:
                raise refusal(Reason.BAD_OPTION, f"a run records at most {MAX_CONVERSIONS} conversions")
            _update(connection, run_id, conversions=joined)

    def put(self, run_id: str, result: SequenceResult, *, keep_first: bool) -> bool:
        """Store a sequence, durably. False if the run kept other masks instead."""
        document = zlib.compress(Result.of([result]).to_json().encode(), 1)
        key = (sequences.c.run_id == run_id) & (sequences.c.name == result.name)
        with self.database.transaction() as connection:
            record = _record_of(connection, run_id, lock=True)
            stored_digest = connection.scalar(sa.select(sequences.c.prediction_digest).where(key))
            if stored_digest is None:
                row = {"prediction_digest": result.prediction_digest, "kept_first": False, "result": document}
                connection.execute(sequences.insert(), {"run_id": run_id, "name": result.name, **row})
                _update(connection, run_id, stored_count=record.stored_count + 1)
            elif stored_digest != result.prediction_digest:
                if not keep_first:
                    cause = (
                        f"run {record.name!r} already has other masks for it; new masks need a new run name"
                    )
                    raise refusal(Reason.CONFLICT, cause, sequence=result.name)
                connection.execute(sequences.update().where(key).values(kept_first=True))
                return False
        return True

    def results(self, run_id: str, after: str = "") -> Iterator[SequenceResult]:
        """The stored sequences whose names follow `after`, fetched a few at a time."""
        query = sa.select(sequences.c.name, sequences.c.result).where(sequences.c.run_id == run_id)
        while True:
            with self.database.transaction() as connection:
                _record_of(connection, run_id, lock=True)
                page = query.where(sequences.c.name > after).order_by(sequences.c.name)
                rows = connection.execute(page.limit(_RESULTS_AT_ONCE)).all()
            for row in rows:
                yield Result.from_json(zlib.decompress(row.result)).sequences[0]
            if len(rows) < _RESULTS_AT_ONCE:
                return
            after = rows[-1].name

    def publish(self, run_id: str, summary: Result, quota: Quota | None = None) -> RunRecord:
        """Give the run its summary and charge the quota, both or neither, unless it has one already."""
        with self.database.transaction() as connection:
            record = _record_of(connection, run_id, lock=True)
            if record.summary is not None:
                return record
            if quota is not None:
                connection.execute(sa.select(identity).with_for_update())
                if not _releases_left(connection, record, quota):
                    raise _quota_used_up(record, quota)
                charge = {"team": record.team, "dataset": record.terms.dataset, "released": time.time()}
                connection.execute(releases.insert().values(run_id=run_id, **charge))
            score = next(iter(summary.headline.values()), None)
            _update(connection, run_id, summary=summary.to_json(), score=score)
            return _record_of(connection, run_id)

    def releases_left(self, record: RunRecord, quota: Quota) -> int:
        with self.database.transaction() as connection:
            return _releases_left(connection, record, quota)

    def delete(self, run_id: str) -> None:
        with self.database.transaction() as connection:
            connection.execute(sa.select(runs.c.id).where(runs.c.id == run_id).with_for_update())
            connection.execute(sequences.delete().where(sequences.c.run_id == run_id))
            connection.execute(runs.delete().where(runs.c.id == run_id))

    def page(
        self, team: str | None, dataset: str | None, after: tuple[str, str], limit: int
    ) -> list[RunRecord]:
        """Runs by team and name. None matches all."""
        query = _matching(team=team, dataset=dataset).where(sa.tuple_(runs.c.team, runs.c.name) > after)
        return self._records(query.order_by(runs.c.team, runs.c.name).limit(limit))

    def awaiting_summary(self, team: str | None, terms: Terms) -> list[RunRecord]:
        complete = runs.c.stored_count == runs.c.sequence_count
        return self._records(_matching(team=team, **asdict(terms)).where(complete, runs.c.summary.is_(None)))

    def ranked(self, team: str | None, terms: Terms, limit: int) -> list[RunRecord]:
        query = _matching(team=team, **asdict(terms)).where(runs.c.score.is_not(None))
        return self._records(query.order_by(runs.c.score.desc(), runs.c.created, runs.c.id).limit(limit))

    def _records(self, query: sa.Select[Any]) -> list[RunRecord]:
        with self.database.transaction() as connection:
            return [_record(row) for row in connection.execute(query)]


def _matching(**values: object) -> sa.Select[Any]:
    return _RECORDS.where(*(runs.c[name] == value for name, value in values.items() if value is not None))


def _record_of(connection: sa.Connection, run_id: str, *, lock: bool = False) -> RunRecord:
    row = connection.execute(_LOCKED_RECORD if lock else _RECORD, {"id": run_id}).first()
    if row is None:
        raise no_such_run()
    return _record(row)


def _update(connection: sa.Connection, run_id: str, **values: object) -> None:
    connection.execute(runs.update().where(runs.c.id == run_id), values)


def _record(row: Any) -> RunRecord:
    return RunRecord(
        id=row.id,
        store_id=row.store_id,
        team=row.team,
        name=row.name,
        terms=Terms(*(getattr(row, each.name) for each in fields(Terms))),
        measures=tuple(row.measures),
        conversions=tuple(row.conversions),
        created=row.created,
        sequence_count=row.sequence_count,
        stored_count=row.stored_count,
        summary=None if row.summary is None else Result.from_json(row.summary).summary,
    )


def _count(connection: sa.Connection, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
    return connection.scalars(sa.select(sa.func.count()).select_from(table).where(*conditions)).one()


def _releases_left(connection: sa.Connection, record: RunRecord, quota: Quota) -> int:
    since = 0 if quota.period_seconds is None else time.time() - quota.period_seconds
    charged = releases.c.team == record.team, releases.c.dataset == record.terms.dataset
    return max(0, quota.releases - _count(connection, releases, *charged, releases.c.released > since))


def _quota_used_up(record: RunRecord, quota: Quota) -> VosmeterError:
    period = "" if quota.period_seconds is None else f" in any {quota.period_seconds / 3600:g} hours"
    cause = f"team {record.team!r} has used its quota of {quota.releases} on {record.terms.dataset!r}{period}"
    return refusal(Reason.QUOTA, f"{cause}; run {record.name!r} is kept, without a score")
