"""`make test-platforms`: each wheel that this machine can run, ARM's under QEMU and Windows' under Wine."""

import json
import os
import subprocess
import zipfile

import pytest

import vosmeter
from tests.support.data import DATA
from tests.support.programs import ROOT, output_of
from vosmeter.clips import Clip
from vosmeter_common.native.library import X86_BUILDS, usable_builds

pytestmark = pytest.mark.timeout(900)
PLATFORMS = ("linux", "arm", "windows")


def command(platform, *arguments):
    return [ROOT / f".venv-{platform}/run", "-m", "vosmeter", *arguments]


def scores_in(document):
    """All of a result's JSON but the paths of its inputs. Its numbers are written to the last bit."""
    return json.loads(document) | {"provenance": None}


def scored(platform, *arguments, **variables):
    return scores_in(
        output_of(*command(platform, "eval", *arguments, "--json", "-"), env=os.environ | variables)
    )


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The truth and the prediction: OSVOS on DAVIS, or generated clips."""
    folder = tmp_path_factory.mktemp("masks")
    if not DATA.is_dir():
        for seed in range(3):
            Clip(f"clip-{seed}", seed, speckle=0.001 * seed).save(folder / "truth", folder / "prediction")
        return folder / "truth", folder / "prediction"
    for name in ("davis2017-val", "osvos-davis2017"):
        with zipfile.ZipFile(DATA / f"{name}.zip") as archive:
            archive.extractall(folder)
    return folder / "DAVIS/Annotations/480p", folder / "osvos"


@pytest.fixture(scope="module")
def three_sequences(folders):
    return *folders, "--sequences", ",".join(sorted(each.name for each in folders[0].iterdir())[:3])


@pytest.mark.parametrize("build", X86_BUILDS)
def test_each_build_for_x86_gives_the_same_bits(build, folders):
    if build not in usable_builds():
        pytest.skip(f"this processor cannot run {build}")
    expected = scores_in(json.dumps(vosmeter.evaluate(*folders).to_dict()))
    assert scored("linux", *folders, VOSMETER_KERNELS=build) == expected


@pytest.mark.parametrize("processor", ["SandyBridge", "Haswell"])
def test_an_older_processor_gets_a_build_that_it_can_run(processor, three_sequences):
    emulated = "qemu-x86_64-static", "-cpu", processor, ROOT / ".venv-linux/bin/python3.11"
    printed = output_of(*emulated, "-m", "vosmeter", "eval", *three_sequences, "--json", "-")
    assert scores_in(printed) == scored("linux", *three_sequences)


@pytest.mark.parametrize("platform", ["arm", "windows"])
def test_another_platform_gives_the_same_bits(platform, three_sequences):
    assert scored(platform, *three_sequences) == scored("linux", *three_sequences)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_demo_runs(platform):
    assert output_of(*command(platform, "demo")).endswith(output_of(*command("linux", "demo"))[-200:])


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_server_gives_the_same_bits(platform, three_sequences):
    serve = command(platform, "serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0")
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            lines = [server.stdout.readline()]
            while '"serving"' not in lines[-1]:
                lines.append(server.stdout.readline())
                assert lines[-1], "".join(lines)
            remote = scored("linux", *three_sequences, "--server", json.loads(lines[-1])["address"])
        finally:
            server.kill()
    assert remote == scored("linux", *three_sequences)
