"""A benchmark that one file registers works in every command, with no other code touched."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from check_benchmark_names import named_strings
from tests.files.writing import save
from tests.protocols.layouts import PREDICTION, TRUTH, j_values, write_json
from tests.support.cli import run_cli
from tests.support.servers import Server

WITH_TOY = {"PYTHONPATH": str(Path(__file__).with_name("toy"))}


def test_a_toy_benchmark_gets_eval_a_hosted_run_compare_and_the_report(tmp_path):
    def vosmeter(*arguments):
        done = run_cli(*arguments, cwd=tmp_path, env=os.environ | WITH_TOY)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def document(name):
        return json.loads((tmp_path / name).read_text())

    weather = {"a": "rain", "b": "sun", "c": "sun"}
    videos = {name: {"weather": each, "key_frames": ["00001", "00004"]} for name, each in weather.items()}
    write_json(tmp_path / "truth/toy.json", {"videos": videos})
    save(tmp_path / "truth/Annotations", dict.fromkeys(weather, TRUTH))
    save(tmp_path / "worse", {"a": PREDICTION, "b": TRUTH, "c": TRUTH})
    save(tmp_path / "better", dict.fromkeys(weather, TRUTH))
    in_rain = np.mean([1 - min(j_values([each])[1::3]) for each in (1, 2)])

    printed = vosmeter("eval", "truth", "worse", "better", "--json", "{name}.json", "--csv", "csv/{name}")
    result = document("worse.json")
    assert (result["protocol"], result["summary"]["Miss"]) == ("toy", pytest.approx(in_rain / 2))
    assert [each["Miss"] for each in result["groups"].values()] == pytest.approx([in_rain, 0])
    assert result["objects"][0]["frames"] == ["00001", "00004"]
    assert (tmp_path / "csv/worse/toy.txt").read_text() == f"{in_rain / 2:.6f} of 6\n"
    assert "Miss" in printed

    with Server("--dataset", f"toys={tmp_path / 'truth'}", env=WITH_TOY) as server:
        for name in ("worse", "better"):
            vosmeter(
                "submit",
                name,
                "--dataset",
                "toys",
                "--run",
                name,
                "--server",
                server.address,
                "--json",
                "run.json",
            )
            assert document("run.json")["summary"] == document(f"{name}.json")["summary"]
        board = vosmeter("leaderboard", "toys", "--server", server.address)
    assert board.index("better") < board.index("worse")

    assert "rain" in vosmeter("compare", "worse.json", "better.json", "--json", "change.json")
    assert json.dumps(-result["summary"]["Miss"]) in json.dumps(document("change.json"))
    assert f"{in_rain / 2:.3f}" in vosmeter("table", "worse.json", "better.json", "--columns", "Miss")
    vosmeter("report", "worse.json", "--html", "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in page for text in ("Miss", "rain", f"{in_rain / 2:.3f}"))


def test_lint_finds_a_benchmarks_name_in_a_string_but_not_in_a_docstring():
    source = '"""As DAVIS does."""\nif name == "mosev2":\n    print(f"{name} is not SA-V", "saved")'
    assert [each.lineno for each in named_strings(source)] == [2, 3]
