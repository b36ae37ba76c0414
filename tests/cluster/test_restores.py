"""A backup that is restored while servers use the store."""

import shutil
import subprocess

import pytest

from tests.support.backups import back_up, restore
from tests.support.programs import program
from vosmeter_common import errors
from vosmeter_server.store.records import Terms
from vosmeter_server.store.runs import RunStore

TERMS = Terms("val", "truth", "scoring", "davis2017", 0.008, hidden=False)


def opened(store, name):
    return store.open("red", name, TERMS, ("J",), ["clip"])


def test_a_call_between_createdb_and_pg_restore(postgres, tmp_path):
    old_url, new_url = postgres.new_database(), postgres.new_database()
    old, new = RunStore(old_url), RunStore(new_url)
    run = opened(old, "kept")
    back_up(old_url, tmp_path)
    assert not new.database.exists()
    assert new.id() != old.id()

    subprocess.run([program("pg_restore"), "--dbname", new_url, tmp_path / "runs.dump"], capture_output=True)
    with pytest.raises(errors.MisconfiguredError, match="restore it again with pg_restore --clean"):
        new.named("red", "kept")
    restore(new_url, tmp_path)
    assert new.named("red", "kept") == run
    assert opened(new, "another").store_id == old.id()
    for each in (old, new):
        each.database.close()


@pytest.mark.parametrize("put_back", [shutil.move, shutil.copyfile])
def test_a_sqlite_file_that_is_replaced_is_the_one_used(tmp_path, put_back):
    store = RunStore(f"sqlite:///{tmp_path}/runs.db")
    opened(store, "kept")
    shutil.copyfile(tmp_path / "runs.db", tmp_path / "copy.db")
    opened(store, "lost")
    put_back(tmp_path / "copy.db", tmp_path / "runs.db")
    opened(store, "new")
    for each in (store, RunStore(f"sqlite:///{tmp_path}/runs.db")):
        assert [run.name for run in each.page(None, None, ("", ""), 9)] == ["kept", "new"]


def test_a_backup_from_before_a_migration_is_migrated_under_a_running_server(tmp_path, request):
    store = RunStore(f"sqlite:///{tmp_path}/runs.db")
    opened(store, "lost")
    shutil.copyfile(request.path.parent / "release-0.1.0/runs.db", tmp_path / "runs.db")
    assert store.named("red", "released").summary.j_and_f == 0.466
