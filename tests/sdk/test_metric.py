"""`VosMetric` against `vosmeter eval`, on one rank and on two."""

import copy
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.protocols import layouts
from tests.protocols.layouts import LAYOUTS
from tests.sdk.test_model_output import tensor_maker
from tests.support.cli import run_cli
from tests.support.programs import ROOT, output_of
from vosmeter.clips import Clip
from vosmeter_common.protocols import PROTOCOLS

torchmetrics = __import__("torchmetrics") if os.environ.get("CI") else pytest.importorskip("torchmetrics")
VosMetric = vosmeter.metric.VosMetric
NAMES = ["ant", "bee", "cod"]
PREDICTION, TRUTH = np.moveaxis(np.array([list(Clip("", seed, 5, 48, 64)) for seed in range(3)]), 2, 0)


def evaluated(protocol="davis2017", names=NAMES, **options):
    masks = (dict(zip(names, side, strict=True)) for side in (TRUTH, PREDICTION))
    return vosmeter.evaluate(*masks, protocol, **options)


def numbers(figures):
    return {name: float(value) for name, value in figures.items() if value is not None}


@pytest.mark.parametrize("loop", ["plain", "lightning"])
def test_two_ranks_with_a_padded_sampler_equal_eval_to_the_bit(loop, tmp_path):
    output_of(sys.executable, "-m", "tests.sdk.ranks", loop, tmp_path, cwd=ROOT)
    measures = "J,F" if loop == "lightning" else "J,F,T"
    done = run_cli("eval", "truth", "prediction", "--measures", measures, "--json", "-", cwd=tmp_path)
    expected = vosmeter.Result.from_json(done.stdout)
    assert len(expected.sequences) == 5 and 0.1 < expected.j_and_f < 1
    for rank in (0, 1):
        found = json.loads((tmp_path / f"rank-{rank}.json").read_text())
        result = vosmeter.Result.from_json(json.dumps(found["result"]))
        assert (result.summary, result.objects) == (expected.summary, expected.objects)
        assert found["figures"] == expected.means
        if loop == "plain":
            assert found["alone"] == ["alone"] and "pass names=" in found["without_names"]


@pytest.mark.filterwarnings("ignore:The headline of")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_any_protocol_gives_the_result_of_evaluate(protocol):
    metric = VosMetric(protocol, measures="J,F", tolerance=2)
    metric.update(PREDICTION[:1], TRUTH[:1], names="ant")
    metric.update(list(PREDICTION[::-1]), list(TRUTH[::-1]), names=NAMES[::-1])
    expected = evaluated(protocol, measures="J,F", tolerance=2)
    assert metric.result() == expected and numbers(metric.compute()) == numbers(expected.all_means)


@pytest.mark.parametrize("protocol", LAYOUTS)
def test_a_benchmarks_files_give_its_groups_and_its_headline(protocol, tmp_path):
    truth, prediction = LAYOUTS[protocol](tmp_path)
    expected = vosmeter.evaluate(truth, prediction, measures="J,F")
    metric = pickle.loads(pickle.dumps(VosMetric(protocol, truth=truth, measures="J,F")))
    for each in expected.sequences:
        metric.update(
            {each.name: [np.array(Image.open(path)) for path in sorted((prediction / each.name).iterdir())]}
        )
    assert (metric.result().summary, metric.result().objects) == (expected.summary, expected.objects)
    assert numbers(metric.compute()) == numbers(expected.all_means)


def test_with_files_what_is_left_out_is_recorded_and_what_does_not_fit_is_refused(tmp_path):
    metric, clip = VosMetric(truth=LAYOUTS["youtube-vos"](tmp_path)[0]), layouts.PREDICTION
    metric.update(clip[None], names=["a"])
    assert (metric.result().protocol, metric.result().provenance.left_out) == ("youtube-vos", ("b",))
    for arguments, text in [
        (({"c": clip},), "names= such as a, b"),
        (({"b": clip[1:]},), "has 4 frames.*10, 15, 20, 25, 30"),
        (({"b": clip}, {"b": clip}), "either"),
    ]:
        with pytest.raises(vosmeter.VosmeterError, match=text):
            metric.update(*arguments)


def test_with_files_frames_may_come_by_number_and_those_without_truth_are_ignored(tmp_path):
    truth = LAYOUTS["youtube-vos"](tmp_path)[0]
    in_order, by_number = VosMetric(truth=truth), VosMetric(truth=truth)
    in_order.update({"b": layouts.PREDICTION})
    by_number.update({"b": {number: layouts.PREDICTION[number // 5 - 2] for number in range(10, 35)}})
    assert by_number.result() == in_order.result()
    with pytest.raises(vosmeter.VosmeterError, match="frame 15"):
        by_number.update({"b": dict.fromkeys((10, 20, 25, 30), layouts.PREDICTION[0])})


def test_a_headline_that_needs_the_benchmarks_files_says_so():
    metric = VosMetric("revos", measures="J,F")
    metric.update(PREDICTION, TRUTH)
    with pytest.warns(UserWarning, match=r"VosMetric\(truth=path\)"):
        assert "J&F" not in metric.compute()


def test_void_is_as_in_evaluate():
    metric, truth = VosMetric("all-frames", void=-100), np.where(np.arange(64) % 3, TRUTH, np.int64(-100))
    metric.update(PREDICTION, truth, names=NAMES)
    assert [each.j.mean for each in metric.result().sequences] == vosmeter.score(
        truth, PREDICTION, void=-100
    ).j.tolist()


@pytest.mark.parametrize("place", ["torch", "device"])
def test_tensors_in_a_collection_with_numbers_for_names(place, monkeypatch):
    as_tensor = tensor_maker(place, monkeypatch)
    prediction, truth, names = (as_tensor(each, "int64") for each in (PREDICTION, TRUTH, [7, 8, 9]))
    metrics = torchmetrics.MetricCollection([VosMetric()], prefix="val/").to(truth.device)
    expected = evaluated(names="789")
    for index, sequence in enumerate(expected.sequences):
        batch = slice(index, index + 1)
        assert metrics(prediction[batch], truth[batch], names=names[batch])["val/J&F"] == sequence.j_and_f
    assert metrics.compute()["val/J&F"] == expected.j_and_f and metrics["VosMetric"].result() == expected


def test_a_copy_goes_on_from_where_it_was_and_reset_forgets():
    metric = VosMetric()
    metric.update({"ant": PREDICTION[0]}, {"ant": TRUTH[0]})
    for other in pickle.loads(pickle.dumps(metric)), copy.deepcopy(metric):
        other.update(PREDICTION[1:], TRUTH[1:], names=NAMES[1:])
        assert other.result() == evaluated()
    metric.reset()
    with pytest.warns(UserWarning, match="before the ``update``"):
        assert metric.compute() == {}
    metric.update(TRUTH, TRUTH, names=NAMES)
    assert metric.compute()["J&F"] == 1


def test_without_names_every_clip_counts():
    metric = VosMetric()
    metric(PREDICTION[[0, 1]], TRUTH[[0, 1]])
    metric(PREDICTION[[0]], TRUTH[[0]])
    ant, bee, _ = (each.j.mean for each in evaluated().sequences)
    assert [each.j.mean for each in metric.result().sequences] == [ant, bee, ant]


def test_a_name_that_comes_again_with_other_masks_is_an_error_unless_the_first_is_kept():
    strict, lenient = VosMetric(), VosMetric(on_conflict="keep-first")
    for metric in strict, lenient:
        metric.update(PREDICTION, TRUTH, names=NAMES)
        metric.update(TRUTH[:1], TRUTH[:1], names=NAMES[:1])
    with pytest.raises(vosmeter.ConflictError, match="keep-first"):
        strict.compute()
    assert lenient.result().summary == evaluated().summary and "ant" in lenient.result().warnings[0]


def test_a_batch_that_is_refused_adds_nothing():
    metric = VosMetric()
    for prediction, names, text in [
        (PREDICTION, NAMES[:2], "2 names for 3 videos"),
        (PREDICTION[0], NAMES, r"clip\[None\]"),
        ([*PREDICTION[:2], PREDICTION[2] * 0.5], NAMES, "'cod'.*not float64"),
    ]:
        with pytest.raises(vosmeter.InvalidInputError, match=text):
            metric.update(prediction, TRUTH, names=names)
    assert metric.compute() == {}


def test_the_rest_of_the_sdk_imports_no_torch_and_the_metric_names_its_extra():
    code = (
        "import sys, vosmeter; vosmeter.score([[[[1]]]], [[[[1]]]]);"
        "print({'torch', 'pandas'} & set(sys.modules));"
        "sys.modules['torch'] = None; import vosmeter.metric"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "set()\n" and "pip install 'vosmeter[metric]'" in done.stderr
