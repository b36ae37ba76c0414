import statistics

import pytest
import yaml

import vosmeter
from tests.reports.contents import Contents
from tests.support.cli import run_cli
from tests.support.data import DATA, needs_data

pytestmark = needs_data


@pytest.fixture(scope="module")
def official():
    entries = yaml.safe_load((DATA / "db_info.yaml").read_text())["sequences"]
    return {each["name"]: each["attributes"] for each in entries if each["year"] == 2016}


@pytest.fixture(scope="module")
def davis2016():
    return vosmeter.evaluate(DATA / "davis2016-val.zip", DATA / "submissions/osvos.zip")


@pytest.fixture(scope="module")
def davis2017(tmp_path_factory):
    folder = tmp_path_factory.mktemp("davis2017")
    files = DATA / "davis2017-val.zip", DATA / "osvos-davis2017.zip"
    done = run_cli("eval", *files, "--json", "result.json", "--html", "report.html", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_attribute_table_equals_a_direct_computation(official, davis2016, davis2017):
    for document in (davis2016.to_dict(), vosmeter.Result.load(davis2017 / "result.json").to_dict()):
        assert document["attributes"].keys() == {tag for tags in official.values() for tag in tags} - {"ROT"}
        for measure, gain in {"J": "gain", "F": "F_gain", "T": "T_gain"}.items():
            objects = {}
            for each in document["objects"]:
                if each["sequence"] in official and each[measure]["mean"] is not None:
                    objects.setdefault(each["sequence"], []).append(each[measure]["mean"])
            means = {name: statistics.mean(values) for name, values in objects.items()}
            for tag, row in document["attributes"].items():
                having = [mean for name, mean in means.items() if tag in official[name]]
                lacking = [mean for name, mean in means.items() if tag not in official[name]]
                expected = statistics.mean(having), statistics.mean(lacking) - statistics.mean(having)
                assert (row[measure], row[gain]) == pytest.approx(expected, abs=1e-12)
                assert (row["sequences"], row["derived"]) == (len(having), False)


@pytest.mark.parametrize(("tag", "of_fifty"), [("LR", 49), ("FM", 44), ("SV", 31), ("OV", 39)])
def test_derived_tags_agree_about_as_often_as_on_all_fifty_sequences(official, davis2016, tag, of_fifty):
    agreed = sum(
        (tag in each.derived_attributes) == (tag in official[each.name]) for each in davis2016.sequences
    )
    share = of_fifty / 50
    # Two standard deviations of a sample of twenty.
    assert agreed == pytest.approx(20 * share, abs=2 * (20 * share * (1 - share)) ** 0.5)


def test_the_report_of_davis_2017_has_every_frame_in_under_twelve_megabytes(davis2017):
    page = Contents(davis2017 / "report.html")
    assert sum(len(page.runs(index)) for index in range(61)) == 3862
    assert len(page.text) < 12e6
