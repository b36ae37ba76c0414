"""The store, on SQLite and on PostgreSQL."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support.postgres import PASSWORD
from vosmeter_common import errors
from vosmeter_common.protocols import PROTOCOLS, Protocol
from vosmeter_common.results import ObjectResult, Result, SequenceResult, Statistics, Summary
from vosmeter_server.store import runs, schema
from vosmeter_server.store.records import KeptMasks, Quota, Terms
from vosmeter_server.store.runs import RunStore

TERMS = Terms("val", "truth", "scoring", "davis2017", 0.008, hidden=False)
NAMES = [f"clip-{number:02d}" for number in range(40)]


@pytest.fixture
def replicas(store_url):
    stores = [RunStore(store_url) for _ in range(4)]
    yield stores
    for each in stores:
        each.database.close()


@pytest.fixture
def store(replicas):
    return replicas[0]


def scored(name, digest="same"):
    measures = {"J": Statistics(1 / 3, 0.5, -1e-17, (0.1 + 0.2, None))}
    objects = (ObjectResult(name, 1, (1, 2**53), measures),)
    return SequenceResult(name, "davis2017", 0.008, 4, 6, objects, "truth", digest)


def summary(score):
    return Result("davis2017", Summary({"J": Statistics(score)}, {"J&F": score}))


def opened(store, name="run", team="a", terms=TERMS):
    return store.open(team, name, terms, ("J",), NAMES)


def released(store, run_id, score, quota=None):
    store.releases.release(run_id, quota)
    return store.releases.publish(run_id, store.get(run_id).terms, summary(score))


def results(store, run_id, after=""):
    return [each.sequences[0] for each in store.results(run_id, TERMS, after)]


def race(replicas, action, times=12):
    """The outcome of each call: its value, or the reason of its refusal."""

    def attempt(index):
        try:
            return action(replicas[index % len(replicas)], index)
        except errors.VosmeterError as error:
            return error.reason

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(attempt, range(times)))


def test_migrations_give_the_schema(store):
    with store.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_processes_that_start_together_get_one_store(store_url):
    code = (
        "import sys, alembic.command; from vosmeter_server.store.runs import RunStore;"
        "store = RunStore(sys.argv[1]); print(flush=True); input(); print(store.id())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", code, store_url], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    ids = {process.communicate()[0].strip() for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert ids == {RunStore(store_url).id()}


def test_a_newer_store_is_refused(replicas):
    with replicas[0].database.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(errors.MisconfiguredError, match="newer vosmeter"):
        replicas[1].id()


def test_racing_workers_share_one_run_and_count_each_sequence_once(replicas):
    def work(store, index):
        run = opened(store)
        for name in NAMES[index % 2 : 20 : 2]:
            store.put(run, scored(name), keep_first=False)
        return run.id

    (run_id,) = set(race(replicas, work, times=8))
    progress = replicas[0].progress(run_id)
    assert (progress.run.stored_count, progress.missing) == (20, tuple(NAMES[20:]))
    assert results(replicas[1], run_id) == [scored(name) for name in NAMES[:20]]
    assert [each.name for each in results(replicas[1], run_id, after=NAMES[17])] == NAMES[18:20]


def test_of_different_masks_one_wins(replicas):
    run = opened(replicas[0])
    outcomes = race(replicas, lambda store, i: store.put(run, scored(NAMES[0], str(i)), keep_first=False))
    assert outcomes.count(errors.Reason.CONFLICT) == len(outcomes) - 1
    assert replicas[0].progress(run.id).kept_first == ()
    assert not replicas[0].put(run, scored(NAMES[0], "late"), keep_first=True)
    assert replicas[0].progress(run.id).kept_first == (NAMES[0],)
    assert [each.prediction_digest for each in results(replicas[0], run.id)] == [str(outcomes.index(True))]


def test_a_deleted_run_takes_no_sequence_and_its_name_starts_afresh(store):
    old = opened(store)
    store.put(old, scored(NAMES[0]), keep_first=False)
    store.delete(old.id)
    store.delete(old.id)
    new = opened(store)
    with pytest.raises(errors.NotFoundError):
        store.put(old, scored(NAMES[1]), keep_first=False)
    assert new.id != old.id
    assert store.progress(new.id).missing == tuple(NAMES)


def test_the_quota_holds_in_a_race_and_deleting_refunds_nothing(replicas):
    store, quota = replicas[0], Quota(3)
    ids = [opened(store, f"run-{index}").id for index in range(8)]
    race(replicas, lambda each, index: released(each, ids[index // 2], 0.5, quota), times=16)
    charged = [each for each in ids if store.get(each).summary]
    assert len(charged) == 3
    assert released(store, charged[0], 0.9, quota).summary.j_and_f == 0.5
    for each in ids:
        store.delete(each)
    with pytest.raises(errors.LimitError, match="quota of 3"):
        released(store, opened(store, "run-0").id, 0.5, quota)
    assert store.releases.releases_left(opened(store, team="b"), quota) == 3
    assert (
        store.releases.releases_left(opened(store, "other", terms=replace(TERMS, dataset="test")), quota) == 3
    )


def test_a_periodic_quota_forgets_old_charges(store, monkeypatch):
    quota = Quota(1, period_seconds=3600)
    run = released(store, opened(store).id, 0.5, quota)
    now = time.time()
    for later, left in [(3500, 0), (3700, 1)]:
        monkeypatch.setattr(time, "time", lambda later=later: now + later)
        assert store.releases.releases_left(run, quota) == left


def test_ranking_keeps_to_the_team_and_the_terms(store):
    opened(store, "second")  # a tie goes by the release, not by the creation
    for team, name, score in [("a", "low", 0.1), ("b", "first", 0.7), ("a", "second", 0.7)]:
        released(store, opened(store, name, team).id, score)
    released(store, opened(store, "old", terms=replace(TERMS, truth_digest="old")).id, 1.0)
    opened(store, "unfinished")
    assert [run.name for run in store.ranked(None, TERMS, 10)] == ["first", "second", "low"]
    assert [run.name for run in store.ranked(None, TERMS, 10, best=True)] == ["first", "second"]
    assert [run.name for run in store.ranked(None, TERMS, 10, stale=True)] == ["old"]
    assert [run.name for run in store.ranked("a", TERMS, 1)] == ["second"]
    assert [run.name for run in store.page(None, "val", ("a", "second"), 5)] == ["unfinished", "first"]


def test_a_headline_that_is_better_when_lower_ranks_that_way(store, monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "errors", Protocol("errors", ("E",), lower_is_better=("E",)))
    terms = replace(TERMS, protocol="errors")
    for name, figures in [("many", {"E": 0.9}), ("few", {"E": 0.1}), ("unmeasured", {"J&F": 0.0})]:
        store.releases.release(run_id := opened(store, name, terms=terms).id, None)
        store.releases.publish(run_id, terms, Result("errors", Summary({}, figures)))
    assert [run.name for run in store.ranked(None, terms, 10)] == ["few", "many"]


def test_a_team_stores_a_bounded_number_of_bytes(store_url):
    store, hidden = RunStore(store_url, team_bytes=3 * 2**20), replace(TERMS, hidden=True)
    run, messages = opened(store, terms=hidden), [bytes([each]) * 2**19 for each in range(5)]
    store.put(run, KeptMasks(NAMES[0], "same", messages), keep_first=False)
    store.put(run, KeptMasks(NAMES[0], "same", messages), keep_first=False)  # a repeat takes no room
    assert [each for part in range(3) for each in store.kept_messages(run.id, NAMES[0], part)] == messages
    with pytest.raises(errors.LimitError, match="3 MiB"):
        store.put(run, KeptMasks(NAMES[1], "same", messages), keep_first=False)
    with pytest.raises(errors.LimitError, match="3 MiB"):
        store.add_conversions(run.id, [f"{number:é>256}" for number in range(1_000)])
    assert store.get(run.id).stored_count == 1
    store.put(opened(store, team="b", terms=hidden), KeptMasks(NAMES[0], "same", messages), keep_first=False)
    store.delete(run.id)
    store.put(opened(store, terms=hidden), KeptMasks(NAMES[1], "same", messages), keep_first=False)
    store.database.close()


def test_a_team_keeps_a_bounded_number_of_runs(store, monkeypatch):
    monkeypatch.setattr(runs, "MAX_RUNS_OF_A_TEAM", 1)
    assert opened(store) == opened(store)
    with pytest.raises(errors.LimitError):
        opened(store, "another")


def test_a_run_records_a_bounded_number_of_conversions(store):
    run = opened(store)
    store.add_conversions(run.id, [str(number) for number in range(runs.MAX_CONVERSIONS)])
    with pytest.raises(errors.InvalidInputError, match="conversions"):
        store.add_conversions(run.id, ["one more"])


def test_an_outage_is_unavailable_and_passes(postgres, caplog):
    store = RunStore(postgres.new_database())
    run = opened(store)
    postgres.crash()
    try:
        with pytest.raises(errors.UnavailableError) as refused:
            store.get(run.id)
    finally:
        postgres.start()
    assert store.get(run.id) == run
    assert "127.0.0.1" in caplog.text
    assert "127.0.0.1" not in str(refused.value)
    assert PASSWORD not in caplog.text
    store.database.close()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PASSWORD, "s3cret"),
        (PASSWORD, "x@s3cret"),
        (PASSWORD, "x@y/s3cret"),
        (f"{PASSWORD}@127.0.0.1", "s3cret"),
        (f"postgresql://vosmeter:{PASSWORD}", "vosmeter:s3cret"),
        (f"postgresql://vosmeter:{PASSWORD}", "mysql://vosmeter:s3cret"),
        ("/runs", "/absent?password=s3cret&application_name="),
    ],
)
def test_no_password_is_shown(postgres, caplog, old, new):
    with pytest.raises(errors.VosmeterError) as refused:
        RunStore(postgres.new_database().replace(old, new)).id()
    assert "s3cret" not in caplog.text + str(refused.getrepr(style="native").reprcrash)


def test_the_default_store_is_made_on_first_use_and_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    store = RunStore(None)
    assert list(tmp_path.iterdir()) == []
    assert store.id() == RunStore(None).id()
    assert (tmp_path / "vosmeter/runs.db").stat().st_mode & 0o777 == 0o600
