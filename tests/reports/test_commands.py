"""compare, table and report as real processes, on files and on stored runs."""

import json
from dataclasses import replace

import pytest

import vosmeter
from tests.support.cli import run_cli
from tests.support.servers import Server
from vosmeter.clips import Clip

CLIPS = [Clip(name, seed, frames=6, height=96, width=128) for seed, name in enumerate(["ant", "bee", "cod"])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for name, errors in {"good": {}, "spoiled": {"bee": 0.8}}.items():
        for clip in CLIPS:
            replace(clip, error=errors.get(clip.name, 0.1)).save(folder / "truth", folder / name)
        (folder / f"{name}.json").write_text(vosmeter.evaluate(folder / "truth", folder / name).to_json())
    return folder


def test_a_result_compared_with_itself_shows_no_difference(folder):
    done = run_cli("compare", "good.json", "good.json", "--max-drop", "0", cwd=folder)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "No difference.")


def test_the_spoiled_sequence_is_named_and_only_a_gate_fails(folder):
    done = run_cli("compare", "good.json", "spoiled.json", cwd=folder)
    assert done.returncode == 0
    assert [name for name in ("ant", "bee", "cod") if name in done.stdout] == ["bee"]
    gated = run_cli(
        "compare",
        "good.json",
        "spoiled.json",
        "--max-drop",
        "0.01",
        "--max-drop",
        "J=0.9",
        "--json",
        "-",
        cwd=folder,
    )
    document = json.loads(gated.stdout)
    assert (gated.returncode, list(document["regressions"])) == (3, ["J&F"])
    assert document["objects"][0]["sequence"] == "bee"


def test_errors_have_other_exit_codes_than_a_regression(folder):
    (folder / "sav.json").write_text(vosmeter.evaluate(folder / "truth", folder / "good", "sav").to_json())
    refused = run_cli("compare", "good.json", "sav.json", "--max-drop", "0", cwd=folder)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "different protocols" in refused.stderr
    assert run_cli("compare", "good.json", "good.json", "--max-drop", "5%", cwd=folder).returncode == 2


def test_the_table_names_its_columns_after_the_files(folder):
    done = run_cli("table", folder / "good.json", folder / "spoiled.json", "--format", "markdown")
    assert done.stdout.splitlines()[0] == "| davis2017 |  | good | spoiled |"


def test_eval_takes_a_sheet_of_tags(folder):
    (folder / "tags.csv").write_text("video;tags\nant;OCC\nbee;\n")
    done = run_cli("eval", "truth", "good", "--attributes", "tags.csv", "--json", "-", cwd=folder)
    ant, bee, _ = vosmeter.Result.load(folder / "good.json").sequences
    occlusion = json.loads(done.stdout)["attributes"]["OCC"]
    assert (occlusion["J"], occlusion["gain"]) == (ant.j.mean, bee.j.mean - ant.j.mean)
    assert "Tags are known for 2 of the 3 sequences." in done.stderr


def test_stored_runs_are_compared_and_reported_like_files(folder):
    with Server("--dataset", f"val={folder / 'truth'}") as server:

        def on_server(*arguments):
            done = run_cli(*arguments, "--server", server.address, cwd=folder)
            assert done.returncode == 0, done.stderr
            return done

        on_server("submit", "spoiled", "--dataset", "val", "--run", "exp/2")
        stored = json.loads(on_server("compare", "good.json", "exp/2", "--json", "-").stdout)
        bare = on_server("report", "exp/2", "--html", "bare.html")
        on_server("report", "exp/2", "--html", "full.html", "--truth", "truth", "--prediction", "spoiled")
    from_files = vosmeter.compare(folder / "good.json", folder / "spoiled.json").to_dict()
    assert stored == json.loads(json.dumps(from_files)) | {"regressions": {}}
    assert "No pictures" in bare.stderr
    assert [(folder / f"{name}.html").read_text().count('id="masks-0"') for name in ("bare", "full")] == [
        0,
        1,
    ]
