"""One `eval` of several predictions, as of a training's checkpoints."""

import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

import vosmeter
from tests.protocols.layouts import LAYOUTS
from tests.support.cli import run_here
from vosmeter.clips import Clip
from vosmeter.files import inputs, truth_cache
from vosmeter_common.masks import decoding, png
from vosmeter_common.results.wording import headline_text

ERRORS = {"step-10": 0.4, "step-20": 0.05, "step-30": 0.2}
MASKS = [f"{name}/masks" for name in ERRORS]


@pytest.fixture
def alone(tmp_path, monkeypatch):
    """Each checkpoint's result from a call of its own. The masks are in the working folder."""
    monkeypatch.chdir(tmp_path)
    for name, error in ERRORS.items():
        for seed in range(2):
            Clip(f"clip-{seed}", seed, 4, 48, 64, error=error).save("truth", f"{name}/masks")
    return {name: vosmeter.evaluate("truth", f"{name}/masks") for name in ERRORS}


def test_each_gets_its_own_files_and_a_row_with_the_best_marked(alone):
    done = run_here(
        "eval", "truth", *MASKS, "--json", "out/{name}.json", "--csv", "out/{name}", "--html", "{name}.html"
    )
    assert {name: vosmeter.Result.load(f"out/{name}.json") for name in ERRORS} == alone
    assert all(Path(f"out/{name}/scores.txt").exists() and Path(f"{name}.html").exists() for name in ERRORS)
    rows = {
        words[0]: words[2]
        for words in map(str.split, done.stdout.splitlines())
        if words[:1] and words[0] in ERRORS
    }
    assert rows == {name: "*" * (name == "step-20") + f"{each.j_and_f:.3f}" for name, each in alone.items()}


@pytest.mark.parametrize(("room", "true_decodings"), [(2**20, 8), (0, 3 * 8)])
def test_the_truth_is_decoded_once_as_far_as_there_is_room(alone, monkeypatch, room, true_decodings):
    def decode_png(data, **options):
        decoded.append(data)
        return png.decode_png(data, **options)

    decoded, true_files = [], {each.read_bytes() for each in Path("truth").rglob("*.png")}
    monkeypatch.setattr(decoding, "decode_png", decode_png)
    monkeypatch.setattr(truth_cache, "_MOST_BYTES", room)
    done = run_here("eval", "truth", *MASKS, "--protocol", "davis2017", "--json", "-")
    assert [each["objects"] for each in json.loads(done.stdout)] == [
        r.to_dict()["objects"] for r in alone.values()
    ]
    assert sum(each in true_files for each in decoded) == true_decodings


@pytest.mark.parametrize("protocol", LAYOUTS)
def test_a_benchmarks_files_are_opened_once(protocol, tmp_path, monkeypatch):
    truth, prediction = LAYOUTS[protocol](tmp_path)
    other = shutil.copytree(prediction, tmp_path / "other")
    expected = [vosmeter.evaluate(truth, each, measures="J").to_dict() for each in (prediction, other)]
    monkeypatch.setattr(inputs, "find_truths", finder := Mock(wraps=inputs.find_truths))
    done = run_here("eval", *map(str, (truth, prediction, other)), "--measures", "J", "--json", "-")
    assert json.loads(done.stdout) == expected and finder.call_count == 1


def test_each_prediction_gets_the_truth_of_its_own_resolution(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, height in ("480p", 48), ("1080p", 108):
        Clip("ant", 0, 4, height, 64).save(f"DAVIS/Annotations/{name}", f"at-{height}")
    found = json.loads(run_here("eval", "DAVIS", "at-48", "at-108", "--json", "-").stdout)
    assert found == [vosmeter.evaluate("DAVIS", each).to_dict() for each in ("at-48", "at-108")]


def test_one_json_file_holds_the_list_which_the_table_takes(alone):
    assert json.loads(run_here("eval", "truth", *MASKS, "--json", "-").stdout) == [
        r.to_dict() for r in alone.values()
    ]
    run_here("eval", "truth", *MASKS, "--json", "all.json")
    assert run_here("table", "all.json", "--percent").stdout == vosmeter.benchmark_table(alone, percent=True)
    assert "{name}.json" in run_here("compare", "all.json", "all.json").stderr


def test_quiet_gives_the_headlines_alone(alone):
    assert run_here("eval", "truth", MASKS[0], "--quiet").stdout == headline_text(alone["step-10"]) + "\n"
    done = run_here("eval", "truth", MASKS[0], "truth", "--quiet")
    assert done.stdout.splitlines()[0] == "masks  " + headline_text(alone["step-10"])
    assert len(done.stdout.splitlines()) == 2 and "(truth): the truth and the prediction are" in done.stderr


def test_one_that_fails_does_not_lose_the_others(alone):
    Path("step-20/masks/clip-1/00001.png").unlink()
    done = run_here("eval", "truth", *MASKS, "--json", "{name}.json")
    assert done.exit_code == 1 and "step-20/masks could not be scored" in done.stderr
    assert {each.stem: vosmeter.Result.load(each) for each in Path().glob("*.json")} == {
        name: alone[name] for name in ("step-10", "step-30")
    }


def test_a_fault_of_the_truth_is_named_once(alone):
    done = run_here("eval", "truth", *MASKS, "--sequences", "clip-9")
    assert (done.exit_code, done.stdout, done.stderr.count("no such sequence")) == (1, "", 1)


def test_a_prediction_of_one_sequence_is_not_ranked_with_whole_ones(alone):
    done = run_here("eval", "truth", MASKS[0], f"{MASKS[1]}/clip-0")
    assert done.exit_code == 0 and done.stdout.count("Scored:") == 2 and "*" not in done.stdout


@pytest.mark.parametrize(
    ("more", "text"),
    [
        (["--html", "one.html"], "needs {name}"),
        (["--csv", "csv"], "needs {name}"),
        ([MASKS[0]], "twice"),
        (["--json", "{name}/masks/clip-0/00001.png"], "would replace"),
    ],
)
def test_outputs_that_would_collide_are_refused_before_the_work(alone, more, text):
    done = run_here("eval", "truth", *MASKS, *more)
    assert (done.exit_code, done.stdout) == (2, "") and text in done.stderr
