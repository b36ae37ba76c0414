"""No command loses a file: inputs are never written over, and outputs are replaced whole or not at all."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest

import vosmeter
from tests.protocols.layouts import youtube_vos
from tests.support.cli import VOSMETER, run_cli, run_here
from vosmeter.clips import Clip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Clip("ant", frames=30, height=48, width=64).save("truth", "masks")
    Path("r.json").write_text(vosmeter.evaluate("truth", "masks").to_json())
    Path("tags.csv").write_text("ant,OCC\n")
    Path("names.txt").write_text("ant\n")
    Path("link.json").symlink_to("r.json")
    os.link("r.json", "twin.json")


def invoke(line):
    return run_here(*line.split())


def files():
    return {str(each): each.read_bytes() for each in Path().rglob("*") if each.is_file()}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("report r.json --html r.json", "replace the input"),
        ("report r.json --html truth/ant/00001.png", "a file of the input"),
        ("compare r.json r.json --html link.json", "replace the input"),
        ("render truth masks --out masks/ant/00001.png", "a file of the input masks"),
        ("compare r.json r.json --json r.json", "replace the input"),
        ("compare r.json r.json --json truth/../link.json", "replace the input"),
        ("compare r.json r.json --json twin.json", "replace the input"),
        ("eval truth masks --attributes tags.csv --json tags.csv", "replace the input"),
        ("eval truth masks --sequences names.txt --html names.txt", "replace the input"),
        ("eval truth masks --json truth/ant/00001.png", "a file of the input truth"),
        ("flicker masks --json masks/ant/00001.png", "a file of the input masks"),
        ("eval truth masks --json out --html ./out", "another output"),
        ("eval truth masks --json out --csv out", "another output"),
        ("eval truth masks --json out --html out/report.html", "another output"),
        ("eval truth masks --csv tags.csv/out", "not a folder"),
    ],
)
def test_a_path_that_would_lose_a_file_is_refused_before_the_work(line, cause):
    before = files()
    done = invoke(line)
    assert (done.exit_code, files()) == (2, before)
    assert cause in done.output and "J&F" not in done.output


def test_metadata_beside_the_truth_is_an_input_too():
    youtube_vos(Path("set"))
    before = files()
    done = invoke("eval set/truth/Annotations set/prediction --json set/truth/meta.json")
    assert (done.exit_code, files()) == (2, before) and "replace the input" in done.output


@pytest.mark.parametrize(
    "write",
    [
        lambda: vosmeter.write_report("r.json", "link.json"),
        lambda: vosmeter.write_report(vosmeter.Result.load("r.json"), "masks/ant/00001.png"),
        lambda: vosmeter.render("truth", "masks", out="truth/ant/00001.png"),
    ],
)
def test_the_python_api_writes_over_no_input_either(write):
    before = files()
    with pytest.raises(vosmeter.InvalidInputError, match="would replace"):
        write()
    assert files() == before


def test_outputs_may_lie_in_an_inputs_folder_and_be_written_again():
    for _ in range(2):
        assert invoke("eval truth masks --json masks/r.json --html masks/r.html --csv masks").exit_code == 0
    assert vosmeter.Result.load("masks/r.json").means == vosmeter.Result.load("r.json").means


def test_a_benchmarks_own_file_replaces_neither_an_input_nor_another_output():
    Path("scores.txt").write_text("ant\n")
    done = invoke("eval truth masks --sequences scores.txt --csv . --json global_results-val.csv")
    assert (done.exit_code, Path("scores.txt").read_text()) == (1, "ant\n")
    assert vosmeter.Result.load("global_results-val.csv").j.mean > 0


def on_a_full_disk(line, room=1000):
    resource = pytest.importorskip("resource")
    return run_cli(
        *line.split(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )


def test_a_clip_that_a_full_disk_cuts_short_replaces_nothing():
    Path("clip.webm").write_text("earlier")
    done = on_a_full_disk("render truth masks --frames 1,2,3,4 --size 200 --out clip.webm", room=2000)
    assert (done.returncode, Path("clip.webm").read_text()) == (1, "earlier")
    assert "clip.webm could not be written" in done.stderr


def test_a_full_disk_keeps_the_old_file_the_other_outputs_and_the_scores():
    before = files()
    done = on_a_full_disk("eval truth masks --json r.json --html r.html --csv out")
    assert done.returncode == 1
    assert f"J&F {vosmeter.Result.load('r.json').j_and_f:.3f}" in done.stdout
    assert [line.split()[1] for line in done.stderr.splitlines()] == ["r.json", "r.html"]
    assert {name: data for name, data in files().items() if not name.startswith("out")} == before
    assert len(list(Path("out").iterdir())) == 3


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's full device")
def test_a_full_disk_behind_standard_output_is_a_plain_error():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*VOSMETER, "table", "r.json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device\n")


def test_links_permissions_and_pipes_are_kept():
    Path("r.json").chmod(0o640)
    assert invoke("eval truth masks --measures J --json link.json").exit_code == 0
    assert Path("link.json").is_symlink() and stat.S_IMODE(Path("r.json").stat().st_mode) == 0o640
    assert list(vosmeter.Result.load("r.json").measures) == ["J"]
    piped = run_cli("compare", "r.json", "r.json", "--json", "/dev/stderr")
    assert json.loads(piped.stderr)["objects"] == []
