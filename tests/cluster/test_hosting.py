"""Loading data sets, and serving them."""

import asyncio
import contextlib
import json
import os
import shutil
import signal

import numpy as np
import pytest

import vosmeter
from tests.cluster.catalogs import hosted
from tests.cluster.clips import boxes, clips, config_file, fill, scores, send, write
from tests.cluster.forks import ForkedServer
from tests.support.cli import run_cli
from tests.support.data import DATA, needs_data
from tests.support.masks import painted
from tests.support.servers import Server
from vosmeter_server.service import backend, runs
from vosmeter_server.service.server import running
from vosmeter_server.service.settings import load_settings


def test_bad_truth_stops_the_start_up_with_every_problem(tmp_path):
    late = boxes(1, 5, [1])
    late[3, :2, :2] = 2
    write(tmp_path, {"corrupt": boxes(1, 5), "first": boxes(1, 5), "late": late, "short": boxes(1, 2)})
    (tmp_path / "corrupt/00003.png").write_bytes(b"\x89PNG")
    (tmp_path / "first/00000.png").write_bytes(b"")
    with pytest.raises(vosmeter.VosmeterError) as refused:
        hosted(path=tmp_path)
    found = [(each.sequence, each.frame, each.reason.value) for each in refused.value.problems]
    assert found == [
        ("corrupt", 3, "corrupt-mask"),
        ("first", 0, "corrupt-mask"),
        ("late", 3, "late-object"),
        ("short", None, "nothing-to-score"),
    ]
    assert refused.value.problems[0].path.endswith("corrupt/00003.png")


@pytest.mark.parametrize(
    ("options", "prompted", "ids"),
    [
        ({}, {0: 1, 2: 2}, {1, 2}),
        ({"hidden": True}, {}, None),
        ({"hidden": True, "ids": "all"}, {}, {1, 2}),
        ({"hidden": True, "prompts": "first-frame"}, {0: 1}, {1}),
        ({"hidden": True, "prompts": "first-appearance"}, {0: 1, 2: 2}, {1, 2}),
    ],
)
def test_a_prompt_shows_its_own_object_alone(tmp_path, options, prompted, ids):
    frames = boxes(1, 5)
    frames[:2][frames[:2] == 2] = 0
    frames[:, -1] = 255
    sequence = hosted(path=write(tmp_path, {"late": frames}), protocol="mosev2", **options).sequence("late")
    assert (sequence.prompts.keys(), set(sequence.public_ids)) == (prompted.keys(), ids or set())
    for frame, each in prompted.items():
        assert np.array_equal(painted(sequence.prompts[frame]), each * (frames[frame] == each))


def test_the_cache_is_bounded_and_a_changed_file_is_never_scored(tmp_path):
    dataset = hosted(cache_bytes=3000, path=write(tmp_path, {"clip": boxes(1, 5)}))
    read = dataset.sequence("clip").truth.read
    assert read(0) is read(0)
    assert read(4) is not read(4)
    assert np.array_equal(painted(read(4).shapes), boxes(1, 5)[4])
    write(tmp_path, {"clip": boxes(2, 5)})
    with pytest.raises(vosmeter.MisconfiguredError, match="changed"):
        read(4)


def test_a_run_outlives_its_truth_but_takes_no_scores_from_another(tmp_path, truth, expected):
    folder = shutil.copytree(truth, tmp_path / "truth")
    config = config_file(tmp_path, datasets={"val": {"path": "truth"}}, cache_mib=0)
    with ForkedServer("--config", config) as server, vosmeter.connect(server.address) as client:
        fill(client.run("whole", dataset="val"), clips(seed=2))
        client.run("begun", dataset="val")
    write(folder, {"clip-05": clips(seed=3)["clip-05"]})
    with ForkedServer("--config", config) as server, vosmeter.connect(server.address) as client:
        assert scores(client.run("whole").result().to_dict()) == expected
        assert client.leaderboard("val") == []
        with pytest.raises(vosmeter.ConflictError, match="changed"):
            client.run("begun", dataset="val")
        with pytest.raises(vosmeter.ConflictError, match="changed"):
            send(client.run("begun"), "clip-00", clips(seed=2)["clip-00"])


def test_a_large_manifest_result_and_list_of_runs_come_in_pages(tmp_path, truth, expected, monkeypatch):
    monkeypatch.setattr(backend, "_PAGE_BYTES", 100)
    monkeypatch.setattr(runs, "_RUNS_A_PAGE", 2)
    config = config_file(tmp_path, datasets={"val": {"path": truth}}, listen="127.0.0.1:0", metrics="off")

    def submit(address):
        with vosmeter.connect(address) as client:
            run = fill(client.run("paged", dataset="val"), clips(seed=2))
            for name in ("d", "a/b", "c", "a"):
                client.run(name, dataset="val")
            return run.todo(), scores(run.result().to_dict()), [each.name for each in client.runs()]

    async def main():
        async with running(load_settings(config=config)) as address:
            return await asyncio.to_thread(submit, address)

    assert asyncio.run(main()) == (list(clips(seed=2)), expected, ["a", "a/b", "c", "d", "paged"])


@needs_data
def test_real_data_gives_the_bits_of_eval_under_every_protocol(tmp_path):
    davis, late = DATA / "davis2017-val.zip", DATA / "late-objects.zip/late-objects"
    two = ["bike-packing", "blackswan"]
    cases = {
        "davis2016": (DATA / "davis2016-val.zip", next((DATA / "submissions").glob("osvos*")), ["blackswan"]),
        "davis2017": (davis, DATA / "osvos-davis2017.zip", two),
        "davis2017-unsupervised": (davis, DATA / "rvos-davis2017-unsupervised.zip", two),
        "vost": (davis, DATA / "osvos-davis2017.zip", two),
        **dict.fromkeys(["sav", "mosev2", "all-frames"], (late / "truth", late / "prediction", None)),
    }
    datasets = {
        protocol: {"path": truth, "protocol": protocol} | ({"sequences": names} if names else {})
        for protocol, (truth, _, names) in cases.items()
    }
    with ForkedServer("--config", config_file(tmp_path, datasets=datasets)) as server:
        for protocol, (truth, prediction, names) in cases.items():
            target = ("--server", server.address, "--dataset", protocol, "--run", protocol)
            submitted = run_cli("submit", prediction, *target, "--json", "-")
            assert submitted.returncode == 0, submitted.stderr
            evaluated = vosmeter.evaluate(truth, prediction, protocol, sequences=names)
            assert scores(json.loads(submitted.stdout)) == scores(evaluated.to_dict()), protocol


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_during_start_up_is_handled(tmp_path, number):
    """Process 1 gets no other signals. The server stays in its start-up, reading a pipe."""
    os.mkfifo(tmp_path / "vosmeter.yaml")
    with contextlib.ExitStack() as stack:
        server = Server("--config", tmp_path / "vosmeter.yaml")
        stack.push(server)
        stack.enter_context((tmp_path / "vosmeter.yaml").open("w"))
        server.process.send_signal(number)
        assert (server.process.wait(60), server.log) == (0, "")


def test_a_data_set_has_a_bounded_number_of_sequences(truth, monkeypatch):
    count = len(clips(seed=2))
    monkeypatch.setattr("vosmeter_server.hosting.loading.MAX_SEQUENCES", count)
    assert len(hosted(path=truth).sequences) == count
    monkeypatch.setattr("vosmeter_server.hosting.loading.MAX_SEQUENCES", count - 1)
    with pytest.raises(vosmeter.MisconfiguredError, match="at most"):
        hosted(path=truth)
