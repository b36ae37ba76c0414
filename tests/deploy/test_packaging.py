"""A plain install, outside the checkout."""

import os
import sys
import zipfile

import pytest

from tests.support.programs import ROOT, only_in_ci, output_of

pytestmark = only_in_ci


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    output_of("uv", "build", "--python", sys.executable, "--out-dir", folder, ROOT)  # by way of the sdist
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    tracked = output_of("git", "ls-files", "client", "common", "server", cwd=ROOT).split()
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    assert {name.partition("/")[2] for name in tracked} <= packed
    assert {"vosmeter/py.typed", "vosmeter_server/store/migrations/env.py"} <= packed
    assert any(name.startswith("vosmeter/reports/html/") and not name.endswith(".py") for name in packed)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, wheel, environment, tmp_path):
    requirement = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    install = ("pip", "install", "--python", environment, "--reinstall-package", "vosmeter", requirement)
    output_of("uv", *install, cwd=tmp_path)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
    location = output_of(
        environment / "bin/python", "-c", "import vosmeter; print(vosmeter.__file__)", **outside
    )
    assert location.startswith(str(environment))
    shown = output_of(environment / "bin/vosmeter", "demo", **outside)
    assert "J&F" in shown
    assert shown == output_of(sys.executable, "-m", "vosmeter", "demo")
