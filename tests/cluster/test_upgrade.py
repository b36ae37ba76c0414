"""A store that vosmeter 0.1.0 wrote, on the truth `clips(1, 3)` with the predictions `clips(2, 3)`."""

import shutil
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command, config

import vosmeter
from tests.cluster.clips import clips, config_file, fill, write
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli

RELEASE = Path(__file__).parent / "release-0.1.0"
PREDICTIONS = clips(2, 3)


def copied_to_postgres(url):
    """The release's own migration makes the tables, and they get the file's rows."""
    source = sa.create_engine(f"sqlite:///{RELEASE}/runs.db", poolclass=sa.NullPool)
    target = sa.create_engine(url.replace("://", "+psycopg://"), poolclass=sa.NullPool)
    tables, settings = sa.MetaData(), config.Config()
    with source.connect() as old, target.begin() as new:
        settings.set_main_option("script_location", "vosmeter_server.store:migrations")
        settings.attributes["connection"] = new
        command.upgrade(settings, "0001")
        tables.reflect(old)
        for table in tables.sorted_tables:
            new.execute(table.delete())
            new.execute(table.insert(), old.execute(table.select()).mappings().all())
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def hosting(request, tmp_path, tokens):
    """Starts a server on the old store."""
    if request.param == "sqlite":
        store = f"sqlite:///{shutil.copy(RELEASE / 'runs.db', tmp_path)}"
    else:
        store = copied_to_postgres(request.getfixturevalue("postgres").new_database())
    truth = write(tmp_path / "truth", clips(1, 3))
    hidden = {"path": truth, "protocol": "davis2017", "hidden": True, "quota": 4}
    settings = {
        "store": store,
        "tokens": tokens["path"],
        "datasets": {"val": {"path": truth}, "test": hidden},
    }
    return lambda: ForkedServer("--config", config_file(tmp_path, **settings))


def test_nothing_is_lost_and_every_run_goes_on(hosting, tokens, tmp_path):
    written = vosmeter.Result.load(RELEASE / "visible.json")
    with (
        hosting() as server,
        vosmeter.connect(server.address, token=tokens["red"]) as red,
        vosmeter.connect(server.address, token=tokens["staff"]) as staff,
    ):
        assert not any(run.stale for run in staff.runs())
        assert red.run("visible").result() == written  # with its conversions and its dropped repeat
        assert fill(red.run("visible-half"), PREDICTIONS).result().j_and_f == written.j_and_f
        assert [run.name for run in staff.leaderboard("test")] == ["released", "released-later"]
        assert red.run("released").result().j_and_f == round(written.j_and_f, 3) == 0.466
        assert red.run("released").status().releases_left == 2  # one went on a run that was deleted
        assert staff.run("unreleased", team="red").result().objects == written.objects
        assert red.run("unreleased").result().j_and_f == 0.466
        assert fill(red.run("half"), PREDICTIONS).result().j_and_f == 0.466
        assert red.run("half").status().releases_left == 0
        staff.refund("released", team="red")
        assert red.run("half").status().releases_left == 1

    write(tmp_path / "truth", PREDICTIONS)
    with hosting() as server, vosmeter.connect(server.address, token=tokens["staff"]) as staff:
        done = run_cli("runs", "rescore", "test", "--server", server.address, "--token", tokens["staff"])
        assert done.returncode == 0
        assert "'released' cannot be re-scored: it keeps no masks of clip-00" in done.stderr
        # That run's first sequence was sent again, and so has masks like the others.
        assert [(run.name, run.headline) for run in staff.leaderboard("test")] == [("half", {"J&F": 1.0})]
        assert staff.run("released", team="red").result().objects == written.objects
