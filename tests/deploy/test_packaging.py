"""A plain install, outside the checkout."""

import os
import sys
import zipfile

import pytest

from tests.support.cli import strangers_folder
from tests.support.programs import ROOT, only_in_ci, output_of
from vosmeter.clips import Clip
from vosmeter_common.native.library import usable_builds

pytestmark = only_in_ci
SHARING_KERNELS = os.environ | {"VOSMETER_BUILD_DIR": str(ROOT / ".kernels")}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # By way of the sdist.
    output_of("uv", "build", "--python", sys.executable, "--out-dir", folder, ROOT, env=SHARING_KERNELS)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)

    def install(requirement):
        arguments = "pip", "install", "--python", folder, "--reinstall-package", "vosmeter", requirement
        output_of("uv", *arguments, cwd=folder, env=SHARING_KERNELS)
        return folder

    return install


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    tracked = output_of("git", "ls-files", "client", "common", "server", cwd=ROOT).split()
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    assert {name.partition("/")[2] for name in tracked} <= packed
    assert {"vosmeter/py.typed", "vosmeter_server/store/migrations/env.py"} <= packed
    assert any(name.startswith("vosmeter/reports/html/") and not name.endswith(".py") for name in packed)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, wheel, install, tmp_path):
    environment = install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}")
    assert not [
        *environment.glob("lib/*/site-packages/numba"),
        *environment.glob("lib/*/site-packages/llvmlite"),
    ]
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
    location = output_of(
        environment / "bin/python", "-c", "import vosmeter; print(vosmeter.__file__)", **outside
    )
    assert location.startswith(str(environment))
    shown = output_of(environment / "bin/vosmeter", "demo", **outside)
    assert "J&F" in shown
    assert shown == output_of(sys.executable, "-m", "vosmeter", "demo")


def test_a_first_run_of_each_build_gives_the_same_bits_and_runs_and_writes_nothing_else(
    wheel, install, tmp_path
):
    for seed in range(3):
        Clip(f"clip-{seed}", seed, frames=10, speckle=0.001 * seed).save(
            tmp_path / "truth", tmp_path / "mine"
        )
    command = install(wheel) / "bin/vosmeter", "eval", tmp_path / "truth", tmp_path / "mine", "--json", "-"
    (home := tmp_path / "home").mkdir()
    submission = strangers_folder(tmp_path / "submission")
    results = {
        output_of(*command, cwd=submission, env={"HOME": str(home), "VOSMETER_KERNELS": build})
        for build in usable_builds()
    }
    assert results == {output_of(sys.executable, "-m", "vosmeter", *command[1:])}
    assert not any(home.iterdir())
