"""Real DAVIS results, from their zips as they are, against the official tools and the published tables."""

import numpy as np
import pytest

from tests.support.data import DATA, expected, needs_data
from vosmeter import evaluate

pytestmark = needs_data
DAVIS_2016, DAVIS_2017 = DATA / "davis2016-val.zip", DATA / "davis2017-val.zip"
OSVOS = DATA / "osvos-davis2017.zip"
METHODS = ["andiff", "cinm", "epo+", "fseg", "osmn", "osvos", "pdb", "premvos", "ranet", "stm"]


def by_name(result):
    return {f"{each.sequence}_{each.id}": each for each in result.objects}


def agrees(found, official):
    return all(
        np.shape(ours := getattr(found.measures[name], part)) == np.shape(value)
        and np.allclose(ours, value, rtol=0, atol=1e-9)
        for name in "JF"
        for part, value in official[name].items()
    )


def assert_t_agrees(result, reference):
    found = by_name(result)
    assert found.keys() == reference.keys()
    differences = []
    for name, values in reference.items():
        ours, theirs = np.array(found[name].t.values, float), np.array(values, float)
        assert np.array_equal(np.isnan(ours), np.isnan(theirs)), name
        assert found[name].t.mean == pytest.approx(np.nanmean(theirs), abs=2e-3), name
        differences += list(abs(ours - theirs)[~np.isnan(theirs)])
    assert np.mean(np.array(differences) <= 1e-3) >= 0.95


def test_osvos_on_every_frame(client):
    result = evaluate(DAVIS_2017, OSVOS, measures="J,F", client=client)
    found, official = by_name(result), expected("osvos-davis2017")
    assert (result.protocol, result.provenance.set_name, found.keys()) == (
        "davis2017",
        "2017/val",
        official.keys(),
    )
    assert [name for name in official if not agrees(found[name], official[name])] == []
    assert (round(result.j.mean, 4), round(result.f.mean, 4)) == (0.5665, 0.6390)


def test_t_of_osvos(client):
    reference = expected("t-reference-osvos-davis2017")
    sequences = {name.rpartition("_")[0] for name in reference}
    assert_t_agrees(evaluate(DAVIS_2017, OSVOS, measures="T", sequences=sequences, client=client), reference)


def test_t_of_the_truth_against_itself(client):
    result = evaluate(DAVIS_2016, DAVIS_2016, client=client)
    assert_t_agrees(result, expected("t-reference-davis2016-truth"))
    assert (result.protocol, result.j_and_f) == ("davis2016", 1)
    assert result.t.mean == pytest.approx(expected("published")["truth"]["T"]["mean"], abs=0.003)


@pytest.mark.parametrize("method", METHODS)
def test_a_submission_gives_its_published_row(method):
    result = evaluate(DAVIS_2016, DATA / "submissions" / f"{method}.zip")
    assert (result.protocol, len(result.objects), result.provenance.conversions) == ("davis2016", 20, ())
    for name, parts in expected("published")[method].items():
        found = {part: getattr(result.measures[name], part) for part in parts}
        assert found == pytest.approx(parts, abs=0.003 if name == "T" else 0.0006), name


def test_rvos_under_the_unsupervised_protocol(client):
    proposals = DATA / "rvos-davis2017-unsupervised.zip"
    result = evaluate(DAVIS_2017, proposals, "davis2017-unsupervised", measures="J,F", client=client)
    official = expected("rvos-davis2017-unsupervised")
    assert [each.name for each in result.sequences] == sorted(official)
    for sequence in result.sequences:
        # The official tool lists a sequence's results in no set order.
        unmatched = list(official[sequence.name])
        for found in sequence.objects:
            matches = [each for each in unmatched if agrees(found, each)]
            assert matches, (sequence.name, found.id)
            unmatched.remove(matches[0])
        assert unmatched == []


def test_vost_follows_from_the_frames_of_osvos():
    result = evaluate(DAVIS_2017, OSVOS, "vost", measures="J")
    found, official, last_means = by_name(result), expected("osvos-davis2017"), []
    assert found.keys() == official.keys()
    for name, each in official.items():
        last = np.array(each["J"]["values"][len(each["J"]["values"]) * 3 // 4 :])
        edges = [int(k * (len(last) - 1) / 4 + 0.5) for k in range(5)]
        decay = last[: edges[1] + 1].mean() - last[edges[3] :].mean()
        ours = found[name].measures["J_last"]
        assert (found[name].j.mean, ours.mean, ours.recall, ours.decay) == pytest.approx(
            (each["J"]["mean"], last.mean(), (last > 0.5).mean(), decay), abs=1e-9
        )
        last_means.append(last.mean())
    assert result.headline == pytest.approx({"J": result.j.mean, "J_last": np.mean(last_means)}, abs=1e-9)
