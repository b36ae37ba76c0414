"""From rows to records and back, within a transaction that the caller holds."""

import zlib
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from vosmeter_common.errors import Problem, Reason
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import Result, SequenceResult
from vosmeter_server.store.records import RunRecord, Terms, no_such_run
from vosmeter_server.store.schema import identity, runs

RECORDS = sa.select(
    *(column for column in runs.c if column.name not in ("sequence_names", "conversions")),
    sa.select(identity.c.id).scalar_subquery().label("store_id"),
)
_RECORD = RECORDS.where(runs.c.id == sa.bindparam("id"))
_LOCKED_RECORD = _RECORD.with_for_update(of=runs)


def record_of(connection: sa.Connection, run_id: str, *, lock: bool = False) -> RunRecord:
    """The run with this id. A lock keeps other writers from it until the transaction ends."""
    row = connection.execute(_LOCKED_RECORD if lock else _RECORD, {"id": run_id}).first()
    if row is None:
        raise no_such_run()
    return record(row)


def record(row: Any) -> RunRecord:
    """The run in a row of `RECORDS`."""
    published = Result.from_json(row.summary) if row.summary else None
    failure = row.failure and Problem(**row.failure | {"reason": Reason(row.failure["reason"])})
    return RunRecord(
        id=row.id,
        store_id=row.store_id,
        team=row.team,
        name=row.name,
        terms=Terms(*(getattr(row, each.name) for each in fields(Terms))),
        measures=tuple(row.measures),
        created=row.created,
        sequence_count=row.sequence_count,
        stored_count=row.stored_count,
        released=row.released,
        summary=published.summary if published else None,
        scorer_version=published.provenance.scorer_version if published else None,
        failure=failure,
    )


def outcome_columns(outcome: Result | Problem | None) -> dict[str, Any]:
    """A run's columns for its summary, for a failure, or for neither."""
    columns: dict[str, Any] = {"summary": None, "score": None, "failure": None}
    if isinstance(outcome, Problem):
        columns["failure"] = {
            "reason": outcome.reason.value,
            "cause": outcome.cause,
            "sequence": outcome.sequence,
        }
    elif outcome is not None:
        deciding = protocol_named(outcome.protocol).headline[0]
        columns |= {"summary": outcome.to_json(), "score": outcome.means.get(deciding)}
    return columns


def result_document(result: SequenceResult) -> bytes:
    """A sequence's result as it is stored. Its provenance has this server's version."""
    return zlib.compress(Result.of([result]).to_json().encode(), 1)


def update(connection: sa.Connection, run_id: str, **values: object) -> None:
    """Set columns of a run."""
    connection.execute(runs.update().where(runs.c.id == run_id), values)


def count(connection: sa.Connection, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
    """How many rows meet all the conditions."""
    return connection.scalars(sa.select(sa.func.count()).select_from(table).where(*conditions)).one()
