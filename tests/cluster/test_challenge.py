"""A whole challenge, from its opening to a restored backup, on SQLite and on PostgreSQL behind PgBouncer."""

import contextlib
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest

import vosmeter
from tests.cluster.clips import clips, config_file, fill, send, write
from tests.cluster.forks import ForkedServer, hang_on_the_last_clip
from tests.support.backups import back_up, restore
from tests.support.cli import run_cli
from tests.support.servers import eventually

TRUTH = clips(1, 4)
GOOD = clips(2, 4) | {"clip-00": TRUTH["clip-00"]}
CORRECTED = TRUTH | {"clip-00": clips(3, 4)["clip-00"]}
BETTER_LATER = GOOD | {"clip-00": CORRECTED["clip-00"]}
MARKUP = "<script>alert(1)</script>"


class Challenge(contextlib.ExitStack):
    """Replicas that are started anew with each change of the truth or the calendar."""

    def __init__(self, folder, store, tokens):
        super().__init__()
        self.folder, self.store, self.tokens, self.servers = folder, store, tokens, []

    def host(self, truth, replicas=1, **calendar):
        self.close()
        self.servers = []
        for number in range(replicas):
            path = write(self.folder / "truth", truth)
            dataset = {"path": path, "protocol": "davis2017", "hidden": True, "quota": 3, "decimals": 4}
            dataset |= {"public_leaderboard": True, "prompts": "first-frame"}
            dataset |= {name: datetime.now(timezone.utc) + timedelta(days) for name, days in calendar.items()}
            settings = {"store": self.store, "tokens": self.tokens["path"]}
            config = config_file(self.folder, datasets={"test": dataset}, **settings)
            doomed = {"prepare": hang_on_the_last_clip} if number < replicas - 1 else {}
            self.servers.append(self.enter_context(ForkedServer("--config", config, **doomed)))
        return [self.client(team) for team in ("red", "blue", "staff")]

    def client(self, team, servers=None):
        addresses = [each.address for each in servers or self.servers]
        return self.enter_context(vosmeter.connect(addresses, token=self.tokens[team]))

    def command(self, team, *arguments):
        return run_cli(*arguments, "--server", self.servers[-1].address, "--token", self.tokens[team])

    def logged(self, message):
        lines = (
            json.loads(line) for each in self.servers for line in each.log.splitlines() if line[0] == "{"
        )
        return [each for each in lines if message in each["message"]]


@pytest.fixture(params=["sqlite", "pgbouncer"])
def stores(request, tmp_path):
    """The store's URL for servers, and its URL for backups."""
    if request.param == "sqlite":
        yield (f"sqlite:///{tmp_path}/runs.db",) * 2
        return
    postgres = request.getfixturevalue("postgres")
    direct = postgres.new_database()
    with postgres.behind_pgbouncer(direct) as pooled:
        yield pooled, direct


def official(truth, prediction):
    sides = ({name: list(frames) for name, frames in each.items()} for each in (truth, prediction))
    return round(vosmeter.evaluate(*sides, "davis2017", measures="J,F").j_and_f, 4)


def board(client, **options):
    return [(run.name, run.headline["J&F"], run.stale) for run in client.leaderboard("test", **options)]


def begin_a_release_that_hangs(challenge, name):
    """On the first replica, at the last sequence."""
    run = challenge.client("red", challenge.servers[:1]).run(name)
    steps = run._calls.scoring(run._info, release=True)
    eventually(lambda: next(steps) == (3, 4))


def release_while_a_replica_dies(challenge, name):
    begin_a_release_that_hangs(challenge, name)
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(challenge.client("red").run(name).result)
        challenge.servers[0].process.kill()
        return waiting.result()


def test_a_release_is_finished_though_its_replica_and_its_team_are_gone(tokens, tmp_path):
    with Challenge(tmp_path, f"sqlite:///{tmp_path}/runs.db", tokens) as challenge:
        fill(challenge.host(TRUTH, replicas=2)[0].run("left", dataset="test"), GOOD)
        begin_a_release_that_hangs(challenge, "left")
        blue = challenge.host(TRUTH, closes=-1)[1]
        assert eventually(lambda: board(blue)) == [("left", official(TRUTH, GOOD), False)]


def test_a_sequence_can_be_withdrawn_and_a_run_that_lacks_a_new_one_stays_stale(tokens, tmp_path):
    fewer = {name: frames for name, frames in TRUTH.items() if name != "clip-01"}
    with Challenge(tmp_path, f"sqlite:///{tmp_path}/runs.db", tokens) as challenge:
        fill(challenge.host(TRUTH)[0].run("all", dataset="test"), GOOD).result()
        shutil.rmtree(tmp_path / "truth")
        red, _, staff = challenge.host(fewer)
        assert staff.run("all", team="red").rescore().headline == {"J&F": official(fewer, GOOD)}
        assert len(staff.run("all", team="red").result().sequences) == 3
        fill(red.run("three", dataset="test"), {name: GOOD[name] for name in fewer}).result()
        staff = challenge.host(TRUTH)[2]
        assert staff.run("all", team="red").rescore().headline == {"J&F": official(TRUTH, GOOD)}
        with pytest.raises(vosmeter.ConflictError, match="keeps no masks of clip-01"):
            staff.run("three", team="red").rescore()
        assert [run.stale for run in staff.runs()] == [False, True]


def test_a_whole_challenge(stores, tokens, tmp_path):
    before, after = official(TRUTH, GOOD), official(CORRECTED, GOOD)
    with Challenge(tmp_path, stores[0], tokens) as challenge:
        red, blue, staff = challenge.host(TRUTH, opens=1)
        for call in (
            lambda: red.run("early", dataset="test"),
            lambda: red.manifest("test"),
            lambda: red.prompts("test", "clip-00"),
        ):
            with pytest.raises(vosmeter.PermissionDeniedError, match="opens at"):
                call()
        assert list(staff.prompts("test", "clip-00")) == [0]

        red, blue, staff = challenge.host(TRUTH, replicas=2, opens=-1, closes=1)
        tied = fill(blue.run(MARKUP, dataset="test"), GOOD)  # created first, and released second
        fill(red.run("first", dataset="test"), GOOD)
        assert release_while_a_replica_dies(challenge, "first").j_and_f == before == tied.result().j_and_f
        assert red.run("first").status().releases_left == 2
        assert [each["team"] for each in challenge.logged("run released")] == ["red", "blue"]
        last = fill(blue.run("last", dataset="test"), BETTER_LATER).result().j_and_f
        fill(red.run("unreleased", dataset="test"), GOOD)
        fill(red.run("also-unreleased", dataset="test"), GOOD)
        send(red.run("begun", dataset="test"), "clip-00", GOOD["clip-00"])
        assert board(blue) == [("first", before, False), (MARKUP, before, False), ("last", last, False)]

        red, blue, staff = challenge.host(CORRECTED, opens=-1, closes=1)
        assert "runs rescore test" in eventually(lambda: challenge.logged("6 stale runs"))[0]["message"]
        assert (board(blue), board(blue, stale=True)[0]) == ([], ("first", before, True))
        assert "stale" in red.run("first").result().warnings[0]
        with pytest.raises(vosmeter.ConflictError, match="runs rescore"):
            red.run("unreleased").result()
        with pytest.raises(vosmeter.PermissionDeniedError):
            red.run("first").rescore()
        done = challenge.command("staff", "runs", "rescore", "test")
        assert (done.returncode, done.stderr) == (0, "Re-scored 6 runs.\n")
        best = ("last", official(CORRECTED, BETTER_LATER), False)
        assert board(blue, stale=True) == [best, ("first", after, False), (MARKUP, after, False)]
        assert red.run("unreleased").status().run.summary is None
        assert red.run("unreleased").result().j_and_f == after
        assert red.run("first").status().releases_left == 1

        red, blue, staff = challenge.host(CORRECTED, opens=-2, closes=-1)
        for call in (
            lambda: red.run("late", dataset="test"),
            lambda: send(red.run("begun"), "clip-01", GOOD["clip-01"]),
            red.run("also-unreleased").result,
            red.run("first").delete,
        ):
            with pytest.raises(vosmeter.PermissionDeniedError, match="closed at"):
                call()
        assert [(each["team"], each["reason"]) for each in challenge.logged("refused")] == [
            ("red", "closed")
        ] * 4
        assert red.run("first", dataset="test").result().j_and_f == after
        page = tmp_path / "board.html"
        done = challenge.command("staff", "leaderboard", "test", "--html", page, "--json", "-")
        assert [each["run"] for each in json.loads(done.stdout)["runs"]] == [
            "last",
            "first",
            MARKUP,
            "unreleased",
        ]
        assert re.findall(r'"deciding">(.*?)<', page.read_text()) == [f"{best[1]:.4f}", *[f"{after:.4f}"] * 3]
        assert "<script" not in page.read_text()
        assert board(blue, best=True) == [best, ("first", after, False)]

        runs, details = staff.runs(), staff.run("first", team="red").result()
        back_up(stores[1], tmp_path)
        staff.run("first", team="red").delete()
        assert [(each["team"], each["by"]) for each in challenge.logged("run deleted")] == [("red", "staff")]
        restore(stores[1], tmp_path)
        assert (staff.runs(), staff.run("first", team="red").result()) == (runs, details)
        assert red.run("first").status().releases_left == 1
        assert staff.run("also-unreleased", team="red").result().objects == details.objects  # from its masks
        assert "Traceback" not in challenge.servers[0].log
