"""`vosmeter eval` and `vosmeter check`, their files, and the Codabench recipe."""

import csv
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.files.boxes import CLEAN, ONE_CLEAN, ONE_PREDICTION, ONE_TRUTH, PREDICTION, TRUTH, clip
from tests.files.writing import encoded, save, with_alpha, write
from tests.support.cli import VOSMETER, run_cli, run_here
from vosmeter import evaluate
from vosmeter.files.exports import benchmark_files

RECIPE = Path(__file__).parents[2] / "examples" / "codabench"


def test_json_alone_goes_to_standard_output(truth, prediction, server):
    expected = evaluate(truth, prediction).to_dict()
    for options in ([], ["--server", server.address]):
        done = run_cli("eval", truth, prediction, "--json", "-", *options)
        assert (done.returncode, json.loads(done.stdout)) == (0, expected)
        assert "J&F" in done.stderr and "Scoring" not in done.stderr


def test_the_protocol_and_its_rule_are_printed(tmp_path, truth, prediction):
    done = run_here(
        "eval", truth, prediction, "--measures", "j", "--tolerance", 3, "--json", tmp_path / "new/r.json"
    )
    document = json.loads((tmp_path / "new/r.json").read_text())
    assert f"davis2017 ({document['provenance']['protocol_rule']})" in done.output
    assert (list(document["summary"]), document["sequences"][0]["tolerance"]) == (["J"], 3)


def test_conversions_are_options(tmp_path):
    wide = ONE_PREDICTION.repeat(2, axis=1) * np.uint8(200)
    prediction = save(tmp_path / "p", wide, lambda m: encoded(with_alpha(m * 0, m)), numbers=range(7, 13))
    options = [
        "--threshold",
        "--resize",
        "--channel",
        "alpha",
        "--frame-offset",
        7,
        "--json",
        tmp_path / "r.json",
    ]
    assert run_here("eval", save(tmp_path / "t", ONE_TRUTH), prediction, *options).exit_code == 0
    document = json.loads((tmp_path / "r.json").read_text())
    assert [document["objects"][0]["J"]["values"]] == ONE_CLEAN
    assert len(document["provenance"]["conversions"]) == 4


def test_a_terminal_gets_a_progress_bar(truth, prediction):
    ours, theirs = pty.openpty()
    subprocess.run(
        [*VOSMETER, "eval", truth, prediction], stdout=subprocess.DEVNULL, stderr=theirs, check=True
    )
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"6/6" in terminal.read(4096)


@pytest.mark.parametrize("option", ["--json", "--csv"])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, option):
    done = run_here("eval", "absent", "absent", option, write(tmp_path / "file", "") / "below")
    assert done.exit_code == 2 and "can be written to" in done.output


@pytest.mark.parametrize("command", ["eval", "check"])
def test_problems_are_grouped_with_their_fixes_and_no_headline(tmp_path, command):
    truth = save(tmp_path / "t", {"a": TRUTH, "b\x1b[2J": TRUTH, "c": TRUTH, "long": clip(frames=16)})
    prediction = save(tmp_path / "p", {"a": PREDICTION[:, 1:], "c": PREDICTION, "long": PREDICTION[:2]})
    write(prediction / "c/00002.png", b"broken")
    done = run_cli(command, truth, prediction, *(["--json", tmp_path / "r.json"] * (command == "eval")))
    assert (done.returncode, done.stdout, (tmp_path / "r.json").exists()) == (1, "", False)
    headings = [line for line in done.stderr.splitlines() if line[:1].isalpha()]
    assert headings == [
        "Missing sequence (1)",
        "Size mismatch (4)",
        "Corrupt mask (1)",
        "Missing frame (13)",
        "Error: 19 problems.",
    ]
    assert done.stderr.count("Fix: ") == 4 and "\x1b" not in done.stderr
    assert f"{prediction}/c/00002.png" in done.stderr and "10 more, in frames 5–14" in done.stderr


def test_check_passes_a_good_prediction_without_a_score(truth, prediction):
    save(prediction / "dog", PREDICTION)
    done = run_here("check", truth, prediction)
    assert done.exit_code == 0 and "0." not in done.output
    assert "dog" in done.output and "No problems: 4 frames of 1 sequence" in done.output


def test_the_files_of_davis(tmp_path, truth, prediction):
    write(tmp_path / "ImageSets/2017/test-dev.txt", "bear")
    write(tmp_path / "out/scores.txt", "an old result")
    assert run_here("eval", truth, prediction, "--csv", tmp_path / "out").exit_code == 0
    result = evaluate(truth, prediction)
    values = [
        result.j_and_f,
        *(getattr(m, part) for m in (result.j, result.f) for part in ("mean", "recall", "decay")),
    ]
    keys = ["GlobalMean", "JMean", "JRecall", "JDecay", "FMean", "FRecall", "FDecay"]
    assert {file.name: file.read_text().splitlines() for file in (tmp_path / "out").iterdir()} == {
        "global_results-test-dev.csv": [
            "J&F-Mean,J-Mean,J-Recall,J-Decay,F-Mean,F-Recall,F-Decay",
            ",".join(f"{value:.3f}" for value in values),
        ],
        "per-sequence_results-test-dev.csv": [
            "Sequence,J-Mean,F-Mean",
            *(f"bear_{each.id},{each.j.mean:.3f},{each.f.mean:.3f}" for each in result.objects),
        ],
        "scores.txt": [f"{key}: {value:f}" for key, value in zip(keys, values, strict=True)],
    }
    assert {each.name for each in prediction.rglob("*") if each.suffix != ".png"} == {"bear"}


def test_the_files_of_vost():
    result = evaluate(TRUTH, PREDICTION, "vost", measures="J")
    totals, objects = (text.splitlines() for text in benchmark_files(result).values())
    values = CLEAN[0]
    assert totals[0] == "J-Mean,J-Recall,J-Decay,J_last-Mean,J_last-Recall,J_last-Decay"
    assert objects[:2] == ["Sequence,J-Mean,J_last-Mean", f"sequence_1,{np.mean(values):.3f},{values[3]:.3f}"]


def test_files_that_need_f_are_refused_without_it(tmp_path, truth, prediction):
    done = run_here("eval", truth, prediction, "--measures", "J", "--csv", tmp_path / "out")
    assert done.exit_code == 1 and "need the measures J,F" in done.output


@pytest.mark.parametrize("protocol", ["davis2017", "sav"])
@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a,=1", 'a"\n=1'])
def test_a_name_cannot_become_a_formula(protocol, name):
    files = benchmark_files(evaluate({name: TRUTH}, {name: PREDICTION}, protocol, measures="J,F"))
    rows = list(csv.reader((files.get("results.csv") or files["per-sequence_results-val.csv"]).splitlines()))
    assert len({len(row) for row in rows}) == 1
    assert not any(cell.strip().startswith(("=", "+", "-", "@")) for row in rows for cell in row)


def test_eval_imports_nothing_heavy_for_plain_files(truth, prediction):
    done = run_cli("eval", truth, prediction, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"PIL", "rich", "yaml", "grpc", "scipy"}


@pytest.mark.parametrize(
    "recipe", [RECIPE, Path(__file__).parents[1] / "examples/released/codabench"], ids=["today", "released"]
)
def test_the_codabench_recipe(recipe, tmp_path):
    def run():
        _, *arguments = yaml.safe_load((recipe / "metadata.yaml").read_text())["command"].split()
        paths = [
            each.replace("/app/program", str(recipe)).replace("/app", str(tmp_path)) for each in arguments
        ]
        return subprocess.run([sys.executable, *paths], capture_output=True, text=True, check=False)

    truth = save(tmp_path / "input/ref/Annotations", {"bear": TRUTH, "dog": TRUTH}).parent
    write(truth / "ImageSets/easy.txt", "bear")
    submission = save(tmp_path / "input/res/my-method", {"bear": PREDICTION})
    refused = run()
    assert refused.returncode == 1 and "dog" in refused.stderr and not (tmp_path / "output").exists()
    save(submission / "dog", PREDICTION)
    assert run().returncode == 0
    (scores_file,) = (tmp_path / "output").iterdir()
    leaderboard = yaml.safe_load(scores_file.read_text())
    assert leaderboard["JMean"] == pytest.approx(np.mean(CLEAN), abs=1e-6)
