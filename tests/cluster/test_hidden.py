"""Teams, organisers and the quota, on two replicas."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import vosmeter
from tests.cluster.clips import clips, config_file, fill, scores, send
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli
from vosmeter_common.stream import RunBinding, SequenceConfig

PREDICTIONS = clips(seed=2)


@pytest.fixture(scope="module")
def address(tmp_path_factory, postgres, truth, tokens):
    hidden = {"path": truth, "protocol": "davis2017", "hidden": True}
    small = hidden | {"sequences": ["clip-00"], "quota": 2}
    datasets = {
        "test": hidden | {"prompts": "first-frame", "quota": 100},
        "race": small,
        "spend": small,
        "public": small | {"public_leaderboard": True, "decimals": 0},
        "val": {"path": truth, "sequences": ["clip-00"]},
    }
    folder = tmp_path_factory.mktemp("hidden")
    config = config_file(folder, datasets=datasets, tokens=tokens["path"], store=postgres.new_database())
    with ForkedServer("--config", config) as one, ForkedServer("--config", config) as two:
        yield f"{one.address},{two.address}"


@pytest.fixture(scope="module")
def teams(address, tokens):
    with contextlib.ExitStack() as stack:
        names = ("red", "blue", "staff")
        yield [stack.enter_context(vosmeter.connect(address, token=tokens[name])) for name in names]


def small_run(client, name, dataset, frames=PREDICTIONS["clip-00"]):
    return fill(client.run(name, dataset=dataset), {"clip-00": frames})


def test_a_participant_gets_rounded_means_and_an_organiser_everything(teams, expected):
    red, _, staff = teams
    run = red.run("rounded", dataset="test")
    assert send(run, "clip-00", PREDICTIONS["clip-00"]).objects == ()
    with pytest.raises(vosmeter.IncompleteError):
        run.result()
    fill(run, PREDICTIONS)
    left = run.status().releases_left
    assert scores(staff.run("rounded", team="red").result().to_dict()) == expected
    assert (run.status().run.summary, run.status().releases_left) == (None, left)

    result = run.result()
    exact, document = expected["summary"], result.to_dict()
    means = {name: {"mean": round(exact[name]["mean"], 3)} for name in "JFT"}
    assert document["summary"] == {"J&F": round(exact["J&F"], 3), **means}
    assert not any(
        document.get(key) for key in ("objects", "sequences", "truth_digest", "tags", "attributes")
    )
    assert vosmeter.Result.from_json(result.to_json()) == result == run.result()
    assert run.status().releases_left == left - 1


def test_only_what_is_declared_is_public(teams):
    red = teams[0]
    declared, undeclared = (red.manifest(name) for name in ("test", "race"))
    assert (declared.sequences["clip-00"].ids, undeclared.sequences["clip-00"].ids) == ((1, 2), ())
    assert (list(red.prompts("test", "clip-00")), red.prompts("race", "clip-00")) == ([0], {})
    assert declared.dataset.truth_digest is None


def test_a_participant_chooses_no_protocol_and_sends_no_truth(teams):
    red, labels = teams[0], PREDICTIONS["clip-00"][1]
    for options, truth in [({"protocol": "all-frames"}, None), ({"tolerance": 9}, None), ({}, labels)]:
        with pytest.raises(vosmeter.PermissionDeniedError):  # noqa: SIM117
            with red.sequence("clip-00", dataset="test", **options) as sequence:
                sequence.add(1, labels, truth=truth)


def test_the_quota_holds_under_racing_submissions(teams):
    red, blue, _ = teams
    runs = [small_run(red, f"race-{index}", "race") for index in range(8)]

    def release(run):
        with contextlib.suppress(vosmeter.LimitError):
            run.result()
            return run.name

    with ThreadPoolExecutor(16) as pool:
        released = set(pool.map(release, runs * 2)) - {None}
    assert len(released) == 2
    assert {run.name for run in red.runs("race") if run.summary} == released
    assert {run.name for run in red.leaderboard("race")} == released
    assert small_run(blue, "race-0", "race").result().j_and_f > 0


def test_only_a_release_is_charged_and_deleting_refunds_nothing(teams, address, tokens):
    red = teams[0]
    options = ("spent", "--server", address, "--token", tokens["red"])
    run = small_run(red, "spent", "spend")
    assert "complete, not released" in run_cli("runs", "show", *options).stdout
    assert "runs release" in run_cli("runs", "export", *options).stderr
    assert run.status().releases_left == 2
    assert "J&F" in run_cli("runs", "release", *options).stdout
    assert json.loads(run_cli("runs", "export", *options).stdout)["summary"]["J&F"] == run.result().j_and_f
    run.delete()
    run = small_run(red, "spent", "spend")
    run.result()
    run.delete()
    with pytest.raises(vosmeter.LimitError, match="quota of 2"):
        small_run(red, "spent", "spend").result()


def test_submit_and_check_work_from_the_manifest(address, tokens, prediction, expected):
    options = (prediction, "--server", address, "--token", tokens["blue"], "--dataset", "test")
    assert run_cli("check", *options).returncode == 0
    done = run_cli("submit", *options, "--run", "files", "--json", "-")
    assert json.loads(done.stdout)["summary"]["J&F"] == round(expected["summary"]["J&F"], 3)


def test_a_team_sees_only_its_own_runs(teams):
    red, blue, staff = teams
    info = small_run(red, "private", "val").status().run
    assert blue.runs("val") == blue.leaderboard("val") == []
    assert staff.runs("val") == staff.leaderboard("val") == red.leaderboard("val") == [info]
    with pytest.raises(vosmeter.NotFoundError):
        blue.run("private")
    for name in ("private", "absent"):
        with pytest.raises(vosmeter.PermissionDeniedError):
            blue.run(name, team="red")
    binding = SequenceConfig("clip-00", run=RunBinding(info.id, info.store_id))
    for client, error in [(blue, vosmeter.NotFoundError), (staff, vosmeter.PermissionDeniedError)]:
        with pytest.raises(error), client.open(binding):
            pass
    assert blue.run("private", dataset="val").status().run.stored_count == 0
    staff.run("private", team="red").delete()
    assert red.runs("val") == []


def test_a_public_leaderboard_ranks_released_runs_by_the_rounded_score(teams):
    red, blue, staff = teams
    perfect = clips(seed=1)["clip-00"]
    good = perfect.copy()
    good[1] = 0
    small_run(red, "good", "public", good).result()
    small_run(staff, "perfect", "public", perfect).result()
    small_run(red, "unreleased", "public")
    board = [(run.team, run.name, run.headline) for run in blue.leaderboard("public")]
    assert board == [("red", "good", {"J&F": 1.0}), ("staff", "perfect", {"J&F": 1.0})]
