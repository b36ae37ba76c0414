"""YouTube-VOS, LVOS and the referring benchmarks, from their zips, against their scorers' figures."""

import csv
import io
import json

import pytest
from pytest import approx

import vosmeter
from tests.support.data import DATA, needs_data
from tests.support.servers import Server
from vosmeter.files.conversions import Conversions
from vosmeter.files.exports import benchmark_files
from vosmeter.files.submitting import submit

pytestmark = needs_data
PROTOCOLS = {
    "youtube-vos": "youtube-vos",
    "lvos": "lvos",
    "mevis": "referring",
    "mevis-v2": "mevis-v2",
    "revos": "revos",
    "ref-davis": "ref-davis",
    "ref-davis-expressions": "referring",
    "reasonvos": "referring",
}
PREDICTIONS = {"png": "prediction", "sa2va": "sa2va/results.json"}


def path_of(name, part):
    return DATA / "benchmarks" / f"{name}.zip" / part


def official(name):
    return json.loads((DATA / "benchmarks" / f"{name}.json").read_text())


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    datasets = {name: {"path": str(path_of(name, "truth"))} for name in PROTOCOLS}
    datasets["ref-davis"]["protocol"] = "ref-davis"  # only a prediction shows it
    config = tmp_path_factory.mktemp("host") / "vosmeter.yaml"
    config.write_text(json.dumps({"datasets": datasets}))
    with Server("--config", config) as server, vosmeter.connect(server.address) as client:
        yield client


@pytest.fixture(params=["embedded", "server", "hosted"])
def scored(request):
    def score(name, form="png"):
        prediction = path_of(name, PREDICTIONS[form])
        client = None if request.param == "embedded" else request.getfixturevalue("host")
        if request.param == "hosted":
            options = {"dataset": name, "name": f"{name}-{form}", "resume": False, "progress": None}
            result = submit(client, str(prediction), Conversions(), measures="J,F", **options)
        else:
            result = vosmeter.evaluate(path_of(name, "truth"), prediction, measures="J,F", client=client)
        assert result.protocol == PROTOCOLS[name]
        assert vosmeter.Result.from_json(result.to_json()) == result
        return result

    return score


def exact(expected, *names):
    return approx({name: expected[name] for name in names or expected}, abs=1e-9)


def means(scores, *names):
    return {name: scores.means[name] for name in names}


def assert_objects_agree(result, expected, *names):
    found = {(each.sequence, str(each.id)): each for each in result.objects}
    assert found.keys() == {(video, each) for video, objects in expected.items() for each in objects}
    for (video, object_id), each in found.items():
        assert means(each, *names) == exact(expected[video][object_id], *names)
        assert each.groups == ("seen" if expected[video][object_id]["seen"] else "unseen",)


def expression_rows(result):
    return {"_".join(each.sequence.rsplit("/", 1)): means(each, "J", "F") for each in result.objects}


def test_youtube_vos(scored):
    result, expected = scored("youtube-vos"), official("youtube-vos")
    assert means(result, *expected["global"]) == exact(expected["global"])
    assert result.headline == exact(expected["global"], "G")
    assert_objects_agree(result, expected["objects"], "J", "F")
    assert "not checked against the official program" in str(result)


def test_lvos(scored):
    result, expected = scored("lvos"), official("lvos")
    overall = {key.removesuffix("-Mean").replace("-", "_"): v for key, v in expected["global"].items()}
    assert means(result, *overall) == exact(overall)
    assert_objects_agree(result, expected["objects"], "J", "F", "V")
    assert benchmark_files(result) == expected["files"]


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("reasonvos", "png"),
        *((name, form) for name in ("mevis", "ref-davis-expressions") for form in PREDICTIONS),
    ],
)
def test_the_common_rule(scored, name, form):
    result, expected = scored(name, form), official(name)[form]
    assert means(result, "J", "F", "J&F") == exact(expected["global"])
    assert expression_rows(result) == {key: exact(row) for key, row in expected["expressions"].items()}
    assert all(each.text for each in result.objects)
    if "written" in expected:
        assert json.loads(benchmark_files(result)["mevis_valu.json"]) == expected["written"]


@pytest.mark.parametrize("form", PREDICTIONS)
def test_mevis_v2(scored, form):
    result, expected = scored("mevis-v2", form), official("mevis-v2")[form]
    names = "Final", "J&F", "J", "F", "N-acc", "T-acc"
    assert means(result, *names) == exact(expected["derived"], *names)
    assert result.groups["target"].j_and_f == approx(expected["derived"]["J&F, targets only"], abs=1e-9)
    for each, (key, row) in zip(result.objects, expression_rows(result).items(), strict=True):
        by_v1 = expected["expressions"][key]
        assert row == (exact(by_v1) if each.groups == ("target",) else dict.fromkeys("JF", by_v1["J"] == 1))


@pytest.mark.parametrize("form", PREDICTIONS)
def test_revos(scored, form):
    result, expected = scored("revos", form), official("revos")[form]
    assert expression_rows(result) == {
        key: exact(row, "J", "F") for key, row in expected["expressions"].items()
    }
    files = benchmark_files(result)
    for group, written in expected["written"].items():
        ours = result if group == "overall" else result.groups[group]
        in_percent = [written[name] for name in ("J", "F", "JF")]
        assert [100 * each for each in means(ours, "J", "F", "J&F").values()] == approx(in_percent, abs=5e-3)
        assert json.loads(files["revos_valid.json"])[group] == exact(written, "J", "F", "JF")

    def table(text):
        rows = csv.DictReader(io.StringIO(text))
        return {row["videxp"]: {key: row[key] for key in row.keys() - {"A", "R"}} for row in rows}

    assert table(files["revos_valid.csv"]) == table(expected["csv"])


def test_ref_davis_by_annotator(scored):
    result, expected = scored("ref-davis"), official("ref-davis")

    def columns(summary):
        parts = ("Mean", "Recall", "Decay")
        found = {f"{m}-{part}": getattr(summary.measures[m], part.lower()) for m in "JF" for part in parts}
        return found | {"J&F-Mean": summary.j_and_f}

    assert columns(result) == exact(expected["mean"])
    files = benchmark_files(result)
    for annotator, own in expected["annotators"].items():
        assert columns(result.groups[annotator]) == exact(own["global"])
        assert files[f"{annotator}/global_results-val.csv"] == own["global_csv"]
        # The tool's rows of a video are in the order of its proposals.
        members = [each for each in result.objects if annotator in each.groups]
        ours = sorted((each.sequence.partition("/")[2], each.j.mean, each.f.mean) for each in members)
        theirs = sorted((key.rpartition("_")[0], row["J"], row["F"]) for key, row in own["rows"].items())
        assert ours == [approx(row, abs=1e-9) for row in theirs]
