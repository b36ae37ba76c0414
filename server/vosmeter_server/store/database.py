"""Connections, migrations and outages: all that differs between SQLite and PostgreSQL."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from pathlib import Path

import platformdirs
import sqlalchemy as sa

from vosmeter_common.errors import Reason, refusal
from vosmeter_server.store.schema import REVISION

logger = logging.getLogger("vosmeter.store")

CONNECTIONS = 8
_WAIT_SECONDS = 10
_MIGRATION_LOCK = int.from_bytes(b"vosmeter", "big")
# libpq's own default is to wait for a vanished host for as long as the kernel does.
_POSTGRES_DEFAULTS = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
# A replica that freezes must not hold a lock for ever, nor make the others wait for ever.
_POSTGRES_BEGIN = (
    "SELECT set_config('idle_in_transaction_session_timeout', '30s', true),"
    f" set_config('lock_timeout', '{_WAIT_SECONDS}s', true)"
)
_REVISION_OF_EACH_ID = "SELECT version_num FROM alembic_version, identity"
_RESTORED_OVER_ANOTHER = (
    "a backup was restored into a store that was not empty, so it has two ids;"
    " restore it again with pg_restore --clean --if-exists --single-transaction"
)
# Alembic keeps the migration in progress in module globals.
_migrating = threading.Lock()


class Database:
    """The store's database. Its URL is checked at once, and nothing is touched until the first use."""

    def __init__(self, url: str | None) -> None:
        self._url = _default_url() if url is None else _parsed(url)
        self._is_sqlite = self._url.get_backend_name() == "sqlite"
        self._engine = _sqlite_engine(self._url) if self._is_sqlite else _postgres_engine(self._url)

    def __str__(self) -> str:
        return self._url.set(query={}).render_as_string(hide_password=True)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """A connection to the store, which is first created or migrated if need be. It commits at the end.

        A broken constraint raises IntegrityError, and an outage UnavailableError.
        """
        with self._outages_refused():
            if self._is_sqlite:
                _create_privately(Path(str(self._url.database)))
            with self._engine.connect() as connection:
                # Asked each time, since a backup may be restored, or a newer replica migrate, at any moment.
                if not _is_current(connection):
                    connection.rollback()
                    self._migrate(connection)
                yield connection
                connection.commit()

    def exists(self) -> bool:
        """Whether the store has been created. Asking does not create it."""
        if self._is_sqlite:
            return Path(str(self._url.database)).is_file()
        with self._outages_refused(), self._engine.connect() as connection:
            return sa.inspect(connection).has_table("identity")

    def close(self) -> None:
        """Close the idle connections."""
        self._engine.dispose()

    @contextlib.contextmanager
    def _outages_refused(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError:
            raise
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
            logger.error("the store %s failed: %s", self, getattr(error, "orig", error))
            cause = "the server's store is out of reach; the server's log says why"
            raise refusal(Reason.UNAVAILABLE, cause) from None

    def _migrate(self, connection: sa.Connection) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", f"{__package__}:migrations")
        settings.attributes["connection"] = connection
        with connection.begin(), _migrating:
            if not self._is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            try:
                command.upgrade(settings, "head")
            except util.CommandError as error:
                cause = f"the store was written by a newer vosmeter, or by another program ({error})"
                raise refusal(Reason.MISCONFIGURED, cause) from None


def _is_current(connection: sa.Connection) -> bool:
    try:
        revisions = connection.exec_driver_sql(_REVISION_OF_EACH_ID).scalars().all()
    except sa.exc.DBAPIError:
        if not connection.in_transaction():  # it could not even begin
            raise
        return False  # there are no tables yet; any other fault comes again in the migration
    if len(revisions) > 1:
        logger.error(_RESTORED_OVER_ANOTHER)
        raise refusal(Reason.MISCONFIGURED, _RESTORED_OVER_ANOTHER)
    return revisions == [REVISION]


def _create_privately(path: Path) -> None:
    """Results on hidden data sets are in this file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)


def _default_url() -> sa.URL:
    return sa.URL.create("sqlite", database=str(platformdirs.user_data_path("vosmeter") / "runs.db"))


def _parsed(text: str) -> sa.URL:
    with contextlib.suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite")
        # After a second @, the rest of a password would be taken for the host, and be logged.
        if url.get_backend_name() in ("postgres", "postgresql") and text.count("@") <= 1:
            return url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
    raise refusal(
        Reason.MISCONFIGURED,
        "the store is sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE, with any other @ as %40",
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    # The default journal, unlike WAL, also works in a home folder on a network file system.
    # Each transaction opens the file anew, so one that has been replaced by a backup is the one used.
    engine = _engine(url, 1, pool_recycle=0, connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None})
    # SQLite has no row locks; taking its one write lock at the start stands in for FOR UPDATE.
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    try:
        # Whatever the database's default, a count made under a lock must see what its last holder wrote.
        # Behind PgBouncer each transaction may get another session, which lacks prepared statements.
        options = {"isolation_level": "READ COMMITTED", "connect_args": {"prepare_threshold": None}}
        engine = _engine(url, CONNECTIONS, pool_pre_ping=True, **options)
    except ImportError:
        raise refusal(Reason.MISCONFIGURED, "PostgreSQL needs: pip install 'vosmeter[postgres]'") from None
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(_POSTGRES_BEGIN))
    return engine


def _engine(url: sa.URL, connections: int, **options: object) -> sa.Engine:
    return sa.create_engine(
        url,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        hide_parameters=True,
        **options,
    )
