"""Runs and their sequences. Each operation may be repeated, and is safe beside other replicas."""

import contextlib
import json
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import msgspec
import sqlalchemy as sa

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import higher_is_better, protocol_named
from vosmeter_common.results import Result, SequenceResult
from vosmeter_server.store import rows
from vosmeter_server.store.database import Database
from vosmeter_server.store.records import KeptMasks, RunProgress, RunRecord, Terms
from vosmeter_server.store.releases import ReleaseStore
from vosmeter_server.store.schema import identity, masks, results, runs, sequences

MAX_RUNS_OF_A_TEAM = 100_000
MAX_CONVERSIONS = 2_000
_RESULTS_AT_ONCE = 16
_PART_BYTES = 2**20


class RunStore:
    """The store's operations on runs. It is blocking and thread-safe, and does not ask who may do what."""

    def __init__(self, url: str | None, team_bytes: int = 2**62) -> None:
        self.database = Database(url)
        self.releases = ReleaseStore(self.database)
        self._team_bytes = team_bytes

    def id(self) -> str:
        """The id that the store got when it was created."""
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
            if not rows.count(connection, runs, named):
                if rows.count(connection, runs, runs.c.team == team) >= MAX_RUNS_OF_A_TEAM:
                    raise refusal(
                        Reason.QUOTA, f"a team keeps at most {MAX_RUNS_OF_A_TEAM} runs; delete some"
                    )
                run_id = uuid.uuid4().hex
                connection.execute(runs.insert().values(id=run_id, created=time.time(), **row))
                self._count_bytes(connection, team, run_id, len(json.dumps(sequence_names)))
        return self.named(team, name)

    def named(self, team: str, name: str) -> RunRecord:
        """The team's run of this name."""
        for record in self._records(_matching(team=team, name=name)):
            return record
        raise refusal(Reason.NOT_FOUND, f"team {team!r} has no run {name!r}")

    def get(self, run_id: str) -> RunRecord:
        """The run with this id."""
        with self.database.transaction() as connection:
            return rows.record_of(connection, run_id)

    def progress(self, run_id: str) -> RunProgress:
        """The run, with what it has and lacks."""
        lists = sa.select(runs.c.sequence_names, runs.c.conversions).where(runs.c.id == run_id)
        with self.database.transaction() as connection:
            record = rows.record_of(connection, run_id, lock=True)
            names, conversions = connection.execute(lists).one()
            query = sa.select(sequences.c.name, sequences.c.kept_first).where(sequences.c.run_id == run_id)
            stored = {row.name: row.kept_first for row in connection.execute(query)}
        missing = tuple(name for name in names if name not in stored)
        kept_first = tuple(name for name in names if stored.get(name))
        return RunProgress(record, missing, kept_first, tuple(conversions))

    def missing(self, run_id: str, names: Iterable[str]) -> list[str]:
        """Those of these sequences that the run has not stored."""
        with self.database.transaction() as connection:
            stored = set(connection.scalars(sa.select(sequences.c.name).filter_by(run_id=run_id)))
        return [name for name in names if name not in stored]

    def add_conversions(self, run_id: str, conversions: Sequence[str]) -> None:
        """Record those that the run lacks."""
        with self.database.transaction() as connection:
            team = rows.record_of(connection, run_id, lock=True).team
            known = connection.scalars(sa.select(runs.c.conversions).where(runs.c.id == run_id)).one()
            joined = list(dict.fromkeys((*known, *conversions)))
            if len(joined) > MAX_CONVERSIONS:
                raise refusal(Reason.BAD_OPTION, f"a run records at most {MAX_CONVERSIONS} conversions")
            if joined != known:
                self._count_bytes(connection, team, run_id, len(json.dumps(joined[len(known) :])))
                rows.update(connection, run_id, conversions=joined)

    def put(self, run: RunRecord, sequence: SequenceResult | KeptMasks, *, keep_first: bool) -> bool:
        """Store a sequence's result or its masks, durably. False if the run kept other masks instead."""
        document = rows.result_document(sequence) if isinstance(sequence, SequenceResult) else b""
        own = {"run_id": run.id, "name": sequence.name}
        with self.database.transaction() as connection:
            now = rows.record_of(connection, run.id, lock=True)
            if now.terms != run.terms:
                raise refusal(Reason.UNAVAILABLE, f"run {run.name!r} was re-scored meanwhile")
            stored = connection.execute(sa.select(sequences).filter_by(**own)).first()
            if stored is not None and stored.prediction_digest != sequence.prediction_digest:
                if not keep_first:
                    cause = f"run {run.name!r} already has other masks for it; new masks need a new run name"
                    raise refusal(Reason.CONFLICT, cause, sequence=sequence.name)
                connection.execute(sequences.update().filter_by(**own).values(kept_first=True))
                return False
            if stored is None:
                row = {"prediction_digest": sequence.prediction_digest, "kept_first": False}
                connection.execute(sequences.insert(), own | row)
                is_scored = now.stored_count + 1 == now.sequence_count and not now.terms.hidden
                released = time.time() if is_scored else now.released
                rows.update(connection, run.id, stored_count=now.stored_count + 1, released=released)
            if isinstance(sequence, KeptMasks):
                if stored is None or not stored.part_count:
                    self._count_bytes(connection, run.team, run.id, sum(map(len, sequence.messages)))
                    _keep(connection, own, sequence.messages)
            elif stored is None:
                self._count_bytes(connection, run.team, run.id, len(document))
                connection.execute(results.insert(), own | {"terms": run.terms.key, "result": document})
        return True

    def kept_messages(self, run_id: str, name: str, part: int) -> list[bytes]:
        """One part of what `KeptMasks.messages` held, about a mebibyte."""
        with self.database.transaction() as connection:
            rows.record_of(connection, run_id, lock=True)
            query = sa.select(masks.c.messages).filter_by(run_id=run_id, name=name, part=part)
            return msgspec.msgpack.decode(connection.scalars(query).one(), type=list[bytes])

    def results(self, run_id: str, terms: Terms, after: str = "") -> Iterator[Result]:
        """A result for each scored sequence whose name follows `after`, fetched a few at a time."""
        query = sa.select(results.c.name, results.c.result).filter_by(run_id=run_id, terms=terms.key)
        while True:
            with self.database.transaction() as connection:
                rows.record_of(connection, run_id, lock=True)
                page = query.where(results.c.name > after).order_by(results.c.name)
                found = connection.execute(page.limit(_RESULTS_AT_ONCE)).all()
            for row in found:
                yield Result.from_json(zlib.decompress(row.result))
            if len(found) < _RESULTS_AT_ONCE:
                return
            after = found[-1].name

    def delete(self, run_id: str) -> None:
        """Remove a run and all that it holds. A charge for its release stays."""
        with self.database.transaction() as connection:
            connection.execute(sa.select(runs.c.id).where(runs.c.id == run_id).with_for_update())
            for table in (masks, results, sequences):
                connection.execute(table.delete().where(table.c.run_id == run_id))
            connection.execute(runs.delete().where(runs.c.id == run_id))

    def page(
        self, team: str | None, dataset: str | None, after: tuple[str, str], limit: int
    ) -> list[RunRecord]:
        """Runs by team and name. None matches all."""
        query = _matching(team=team, dataset=dataset).where(sa.tuple_(runs.c.team, runs.c.name) > after)
        return self._records(query.order_by(runs.c.team, runs.c.name).limit(limit))

    def awaiting_score(self, team: str | None, terms: Terms) -> list[RunRecord]:
        """The runs under these terms for which `RunRecord.awaits_score` holds."""
        waits = runs.c.released.is_not(None), runs.c.summary.is_(None), runs.c.failure.is_(None)
        return self._records(_matching(team=team, **asdict(terms)).where(*waits))

    def stale_count(self, terms: Terms) -> int:
        """How many runs on this data set are under other terms."""
        with self.database.transaction() as connection:
            return rows.count(connection, runs, runs.c.dataset == terms.dataset, ~_has(terms))

    def ranked(
        self, team: str | None, terms: Terms, limit: int, *, best: bool = False, stale: bool = False
    ) -> list[RunRecord]:
        """The runs with a score under these terms or, if `stale`, under others: best first, then earliest.

        `best` leaves each team's first alone.
        """
        rises = higher_is_better(protocol_named(terms.protocol).headline[0])
        order = runs.c.score.desc() if rises else runs.c.score.asc(), runs.c.released, runs.c.id
        query = _matching(team=team, dataset=terms.dataset, hidden=terms.hidden)
        query = query.where(runs.c.score.is_not(None), ~_has(terms) if stale else _has(terms))
        if best:
            place = sa.func.row_number().over(partition_by=runs.c.team, order_by=order).label("place")
            placed = query.with_only_columns(runs.c.id, place).subquery()
            query = query.where(runs.c.id.in_(sa.select(placed.c.id).where(placed.c.place == 1)))
        return self._records(query.order_by(*order).limit(limit))

    def _records(self, query: sa.Select[Any]) -> list[RunRecord]:
        with self.database.transaction() as connection:
            return [rows.record(row) for row in connection.execute(query)]

    def _count_bytes(self, connection: sa.Connection, team: str, run_id: str, nbytes: int) -> None:
        """Scores on hidden truth are never counted, since their size depends on it."""
        used = connection.scalar(sa.select(sa.func.sum(runs.c.stored_bytes)).where(runs.c.team == team))
        if (used or 0) + nbytes > self._team_bytes:
            cause = f"team {team!r} may store {self._team_bytes >> 20:,} MiB; delete some of its runs"
            raise refusal(Reason.QUOTA, cause)
        added = runs.c.stored_bytes + nbytes
        connection.execute(runs.update().where(runs.c.id == run_id).values(stored_bytes=added))


def _matching(**values: object) -> sa.Select[Any]:
    return rows.RECORDS.where(*(runs.c[name] == value for name, value in values.items() if value is not None))


def _has(terms: Terms) -> sa.ColumnElement[bool]:
    return sa.and_(*(runs.c[name] == value for name, value in asdict(terms).items()))


def _keep(connection: sa.Connection, own: dict[str, str], messages: Iterable[bytes]) -> None:
    for number, part in enumerate(_parts(messages)):
        connection.execute(masks.insert(), {**own, "part": number, "messages": msgspec.msgpack.encode(part)})
    connection.execute(sequences.update().filter_by(**own).values(part_count=number + 1))


def _parts(messages: Iterable[bytes]) -> Iterator[list[bytes]]:
    part: list[bytes] = []
    nbytes = 0
    for message in messages:
        if nbytes >= _PART_BYTES:
            yield part
            part, nbytes = [], 0
        part.append(message)
        nbytes += len(message)
    yield part
