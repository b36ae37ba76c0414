"""The Dockerfile's own steps, replayed."""

import json
import os
import shutil
import signal
import tempfile
from importlib.metadata import requires
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import vosmeter
from tests.deploy import replay
from tests.support.programs import DEPLOY, ROOT, only_in_ci
from tests.support.servers import eventually
from vosmeter.clips import Clip

SERVER = ("--server", "127.0.0.1:50051")


def test_the_lock_file_pins_all_that_the_image_needs_and_names_no_source():
    lines = (DEPLOY / "requirements.txt").read_text().splitlines()
    assert not any("/" in line for line in lines)
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for needed in map(Requirement, requires("vosmeter")):
        if not needed.marker or any(
            needed.marker.evaluate({"extra": each}) for each in ("vision", "postgres")
        ):
            assert pins[needed.name] in needed.specifier


@pytest.fixture(scope="module")
def image():
    def spare_the_compile(stage, script):
        if "uv build" in script:
            shutil.copytree(ROOT / ".kernels", stage.path(".kernels"), ignore=shutil.ignore_patterns("zig"))

    # In memory if there is room: a disk can take as long to delete the stages as to build them.
    has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 4 * 2**30
    with tempfile.TemporaryDirectory(dir="/dev/shm" if has_room else None) as folder:
        built = replay.build(Path(folder), spare_the_compile)
        clip = Clip("clip", frames=6, height=96, width=128)
        clip.save(built.path("/data/truth"), built.path("/data/prediction"))
        yield built


def wait_until_healthy(container, log):
    eventually(lambda: container.process.poll() is not None or container.is_healthy(), seconds=180)
    assert container.process.poll() is None, log.read_text()


def scores(container, *command):
    done = container.exec("vosmeter", *command, *SERVER, "--json", "-")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["summary"]


def expected(image):
    return vosmeter.evaluate(image.path("/data/truth"), image.path("/data/prediction")).to_dict()["summary"]


@only_in_ci
def test_it_scores_without_root_and_with_nothing_writable_and_stops_on_sigterm(image, tmp_path):
    with image.started(log := tmp_path / "log") as container:
        wait_until_healthy(container, log)
        assert container.exec("id", "-u").stdout == "10001\n"
        writable = container.exec(
            "find", "/", "-maxdepth", "3", "-type", "d", "-writable", "!", "-path", "/proc/*"
        )
        assert writable.stdout == ""
        assert scores(container, "eval", "/data/truth", "/data/prediction") == expected(image)
        assert container.exec("python", "-c", "import cv2, psycopg").returncode == 0
        assert "No module" in container.exec("python", "-c", "import llvmlite").stderr
        os.kill(container.pid, signal.SIGTERM)
        assert container.process.wait(30) == 0
    messages = [json.loads(line)["message"] for line in log.read_text().splitlines()]
    assert (messages[0], messages[-1]) == ("serving", "stopped")


@only_in_ci
def test_codabench_can_give_its_command_and_keep_the_entry_point(image, tmp_path):
    recipe, output = (
        shutil.copytree(ROOT / "examples/codabench", image.path("/app/program")),
        tmp_path / "output",
    )
    shutil.copytree(image.path("/data/truth"), image.path("/app/input/ref"))
    shutil.copytree(image.path("/data/prediction"), image.path("/app/input/res"))
    output.mkdir()
    output.chmod(0o777)
    command = yaml.safe_load((recipe / "metadata.yaml").read_text())["command"].split()
    with image.started(
        log := tmp_path / "log", "--bind", output, "/app/output", command=command
    ) as container:
        assert container.process.wait(60) == 0, log.read_text()
    assert "GlobalMean" in (output / "scores.txt").read_text()


@only_in_ci
def test_runs_are_kept_in_the_volume(image, tmp_path):
    volume = image.metadata["VOLUME"]
    options = ["--bind", image.path(volume), volume, "--setenv", "VOSMETER_DATASET", "val=/data/truth"]
    options += ["--setenv", "VOSMETER_ALLOW_ANONYMOUS", "true"]
    for command in ("submit /data/prediction --dataset val --run first", "runs export first"):
        with image.started(log := tmp_path / "log", *options) as container:
            wait_until_healthy(container, log)
            assert scores(container, *command.split()) == expected(image)
