"""Runs on a visible data set, through the SDK and the command line."""

import asyncio
import json
import threading

import numpy as np
import pytest

import vosmeter
from tests.cluster.clips import HEIGHT, WIDTH, clips, config_file, fill, scores, send, write
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli

TRUTH, PREDICTIONS, OTHERS = (clips(seed) for seed in (1, 2, 3))


@pytest.fixture(scope="module")
def address(tmp_path_factory, truth):
    folder = tmp_path_factory.mktemp("visible")
    (folder / "tags.csv").write_text("sequence,tags\nclip-00,OCC\nclip-01,FM\n")
    one = {"path": truth, "sequences": ["clip-00"]}
    datasets = {"one": one, "board": one, "tagged": {"path": truth, "attributes": "tags.csv"}}
    datasets["overlaps"] = one | {"protocol": "sav"}
    with ForkedServer(
        "--config", config_file(folder, datasets=datasets), "--dataset", f"val={truth}"
    ) as server:
        yield server.address


@pytest.fixture(scope="module")
def scorer(address):
    with vosmeter.connect(address) as client:
        yield client


def test_the_manifest_and_the_prompts(scorer, expected):
    manifest = scorer.manifest("val")
    assert manifest.dataset in scorer.datasets()
    assert (manifest.dataset.protocol, manifest.dataset.truth_digest) == (
        "davis2017",
        expected["truth_digest"],
    )
    clip = manifest.sequences["clip-01"]
    assert (clip.frames, clip.height, clip.width, clip.ids) == (tuple(range(6)), HEIGHT, WIDTH, (1, 2))
    ((frame, masks),) = scorer.prompts("val", "clip-01").items()
    assert (frame, list(masks)) == (0, [1, 2])
    assert all(np.array_equal(mask, TRUTH["clip-01"][0] == each) for each, mask in masks.items())


def test_a_stream_uses_hosted_truth_without_a_run(scorer, expected):
    with scorer.sequence("clip-00", dataset="val") as sequence:
        answers = [sequence.add(number, labels) for number, labels in enumerate(PREDICTIONS["clip-00"])]
    assert answers[1].result().objects[1].j == expected["objects"][0]["J"]["values"][0]
    assert vosmeter.Result.of([sequence.result]).to_dict()["objects"] == expected["objects"][:2]


@pytest.mark.parametrize(("dataset", "j"), [("one", 0), ("overlaps", 1)])
def test_logits_follow_the_data_sets_protocol_unasked(scorer, address, dataset, j):
    """Object 1 wins every pixel, so object 2 is left only where overlaps are kept."""
    logits = [np.stack([np.full(each.shape, 9.0), (each == 2) - 0.5]) for each in TRUTH["clip-00"]]
    with scorer.sequence("clip-00", dataset=dataset) as sequence:
        for number, each in enumerate(logits):
            sequence.add_logits(number, each, ids=[1, 2])
    assert sequence.result.objects[1].j.mean == j

    async def main():
        async with vosmeter.aio.connect(address) as client:
            async with client.sequence("clip-00", dataset=dataset) as awaited:
                for number, each in enumerate(logits):
                    await awaited.add_logits(number, each, ids=[1, 2])
            return awaited.result

    assert asyncio.run(main()) == sequence.result


@pytest.mark.parametrize(
    ("options", "sent_truth", "error"),
    [
        ({"dataset": "absent"}, None, vosmeter.NotFoundError),
        ({"dataset": "one"}, None, vosmeter.NotFoundError),
        ({"dataset": "val", "protocol": "vost"}, None, vosmeter.InvalidInputError),
        ({"dataset": "val"}, TRUTH["clip-01"][1], vosmeter.PermissionDeniedError),
        ({"dataset": "val"}, None, vosmeter.IncompleteError),
    ],
)
def test_a_stream_must_keep_to_its_data_set(scorer, options, sent_truth, error):
    with pytest.raises(error), scorer.sequence("clip-01", **options) as sequence:
        sequence.add(1, PREDICTIONS["clip-01"][1], truth=sent_truth)


@pytest.mark.parametrize("world_size", [1, 5, 12, 20])
def test_todo_splits_the_whole_manifest_whatever_is_stored(scorer, world_size):
    run = scorer.run(f"split-{world_size}", dataset="val")
    shares = [run.todo(rank=rank, world_size=world_size) for rank in range(world_size)]
    assert sorted(name for share in shares for name in share) == list(TRUTH)
    assert max(map(len, shares)) - min(map(len, shares)) <= 1
    send(run, shares[0][0], PREDICTIONS[shares[0][0]])
    assert run.todo(rank=0, world_size=world_size) == shares[0]
    assert run.todo(rank=0, world_size=world_size, resume=True) == shares[0][1:]
    with pytest.raises(vosmeter.InvalidInputError):
        run.todo(rank=world_size, world_size=world_size)


def test_an_incomplete_run_has_no_headline_until_the_last_sequence(scorer, address, expected):
    run = fill(scorer.run("late", dataset="val"), dict(list(PREDICTIONS.items())[2:]))
    with pytest.raises(KeyError), run.sequence("clip-00") as abandoned:
        for number, labels in enumerate(PREDICTIONS["clip-00"]):
            abandoned.add(number, labels)
        raise KeyError
    with pytest.raises(vosmeter.IncompleteError) as refused:
        run.result(timeout=0.1)
    assert [problem.sequence for problem in refused.value.problems] == ["clip-00", "clip-01"]
    shown = run_cli("runs", "show", "late", "--server", address).stdout
    assert "clip-00, clip-01" in shown
    assert "J&F" not in shown
    threading.Timer(0.2, fill, (run, PREDICTIONS)).start()
    assert scores(run.result(timeout=60).to_dict()) == expected
    assert run.status().run.summary == run.result().summary


def test_a_name_is_never_reused_for_other_masks(scorer):
    run = scorer.run("checkpoint", dataset="one")
    first = send(run, "clip-00", PREDICTIONS["clip-00"])
    assert send(run, "clip-00", PREDICTIONS["clip-00"].astype(np.int64)) == first
    with pytest.raises(vosmeter.ConflictError, match="new run name"):
        send(run, "clip-00", OTHERS["clip-00"])
    assert (run.result().sequences, run.result().warnings) == ((first,), ())

    padded = scorer.run("checkpoint", dataset="one", on_conflict="keep-first")
    assert send(padded, "clip-00", OTHERS["clip-00"]).j != first.j
    assert run.result().sequences == (first,)
    assert "clip-00" in run.result().warnings[0]


def test_a_run_is_tied_to_its_data_set_and_measures(scorer):
    scorer.run("tied", dataset="one", measures="J")
    joined = fill(scorer.run("tied", dataset="one"), {"clip-00": PREDICTIONS["clip-00"]})
    assert list(joined.result().measures) == ["J"]
    for options in ({"dataset": "val"}, {"dataset": "one", "measures": "J,F"}):
        with pytest.raises(vosmeter.ConflictError):
            scorer.run("tied", **options)


@pytest.mark.parametrize("name", ["", "a\0b", "two\nlines", "x" * 257, "\udc80"])
def test_a_bad_name_is_refused(scorer, name):
    with pytest.raises(vosmeter.InvalidInputError):
        scorer.run(name, dataset="val")


def test_attributes_come_with_the_result(scorer):
    result = fill(scorer.run("tags", dataset="tagged"), PREDICTIONS).result()
    assert result.tags == {"clip-00": ("OCC",), "clip-01": ("FM",)}


def test_asyncio_gives_the_same(address, expected):
    async def send_one(run, name):
        async with run.sequence(name) as sequence:
            for number, labels in enumerate(PREDICTIONS[name]):
                await sequence.add(number, labels)

    async def main():
        async with vosmeter.aio.connect(address) as client:
            run = await client.run("asyncio", dataset="val")
            result, *_ = await asyncio.gather(
                run.result(timeout=60), *(send_one(run, name) for name in await run.todo())
            )
            await run.delete()
            return result, await client.runs()

    result, runs = asyncio.run(main())
    assert scores(result.to_dict()) == expected
    assert "asyncio" not in [run.name for run in runs]


def test_runs_need_a_server():
    with vosmeter.embedded() as client, pytest.raises(vosmeter.MisconfiguredError, match="server"):
        client.run("local", dataset="val")


def test_submit_export_list_and_delete(address, prediction, expected):
    name, server = "exp7/step 1; DROP TABLE runs--", ("--server", address)
    submitted = run_cli("submit", prediction, *server, "--dataset", "val", "--run", name, "--json", "-")
    assert scores(json.loads(submitted.stdout)) == expected
    assert scores(json.loads(run_cli("runs", "export", name, *server).stdout)) == expected
    assert name in run_cli("runs", "list", *server).stdout
    assert run_cli("runs", "delete", name, *server).returncode == 0
    assert run_cli("runs", "show", name, *server).returncode == 1


def test_submit_adds_nothing_to_another_checkpoints_run(scorer, address, prediction):
    run = fill(scorer.run("half", dataset="val"), {"clip-11": OTHERS["clip-11"]})
    done = run_cli("submit", prediction, "--server", address, "--dataset", "val", "--run", "half")
    assert (done.returncode, done.stdout) == (1, "")
    assert "new run name" in done.stderr
    assert run.status().run.stored_count == 1


def test_check_lists_every_problem_and_a_bad_submission_leaves_no_run(scorer, address, tmp_path):
    faulty = PREDICTIONS | {"clip-01": PREDICTIONS["clip-01"] * 3, "clip-02": PREDICTIONS["clip-02"][:, 1:]}
    del faulty["clip-03"]
    options = (write(tmp_path, faulty), "--server", address, "--dataset", "val")
    checked = run_cli("check", *options)
    assert checked.returncode == 1
    assert all(f"clip-0{index}" in checked.stdout + checked.stderr for index in (1, 2, 3))
    assert run_cli("submit", *options, "--run", "faulty").returncode == 1
    assert "faulty" not in [run.name for run in scorer.runs()]


def test_submit_records_its_conversions(scorer, address, tmp_path):
    doubled = write(tmp_path, {"clip-00": PREDICTIONS["clip-00"].repeat(2, 1).repeat(2, 2)})
    done = run_cli("submit", doubled, "--server", address, "--dataset", "one", "--run", "big", "--resize")
    assert done.returncode == 0, done.stderr
    assert scorer.run("big").result().provenance.conversions


def test_the_leaderboard_ranks_complete_runs(scorer, address):
    for name, source in [("guess", PREDICTIONS), ("perfect", TRUTH)]:
        send(scorer.run(name, dataset="board"), "clip-00", source["clip-00"])
    scorer.run("unfinished", dataset="board")
    board = json.loads(run_cli("leaderboard", "board", "--server", address, "--json", "-").stdout)["runs"]
    assert [(each["rank"], each["run"]) for each in board] == [(1, "perfect"), (2, "guess")]
    assert board[1]["scores"]["J&F"] == scorer.run("guess").result().j_and_f
