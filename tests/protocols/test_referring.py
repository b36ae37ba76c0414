"""The referring benchmarks: where an expression's masks are, and how expressions are summed."""

import csv
import io
import json
import shutil

import numpy as np
import pytest

import vosmeter
from tests.files.outcomes import problem, problems
from tests.files.writing import save, write
from tests.protocols import layouts
from tests.protocols.layouts import PREDICTION, TARGETS, TRUTH, edit_json, j_values, mevis, write_json
from vosmeter import Reason, evaluate
from vosmeter.reports.bootstrap import intervals
from vosmeter_common.masks import coco, decoding

STEMS = [f"{number:05d}" for number in range(layouts.FRAMES)]


def j_by_name(result):
    return {each.sequence: each.j.values for each in result.objects}


def expected_of(*videos, keys=TARGETS):
    return {f"{video}/{key}": j_values(TARGETS[key]) for video in videos for key in keys}


@pytest.mark.parametrize(
    "stems",
    [STEMS, ["img_7", "img_9", "img_10", "img_40", "img_41"], list("edcba"), ["9", "3", "5", "1", "2"]],
    ids=["usual", "sparse", "no numbers", "not in order"],
)
def test_an_expression_is_the_union_of_its_objects_on_every_listed_frame(tmp_path, stems):
    videos = "UVO/all/-a", "UVO/b", "c"
    truth, prediction = mevis(tmp_path, videos=videos, stems=stems)
    layouts.save_binary(prediction / "UVO/b/9", TRUTH > 0, stems)
    result = evaluate(truth, prediction)
    assert j_by_name(result) == expected_of(*videos)
    assert result.j.mean == pytest.approx(np.mean(list(expected_of("c").values())))
    assert (result.j.recall, result.provenance.extra_sequences) == (None, ("UVO/b/9",))
    assert result.objects[0].text == "=the boxes <b>[1]"
    assert evaluate(truth, tmp_path / "results.json").sequences == result.sequences


def test_an_object_is_decoded_once_for_all_its_expressions(tmp_path, monkeypatch):
    calls, collect = [], coco.collect
    monkeypatch.setattr(coco, "collect", lambda *arguments: calls.append(1) or collect(*arguments))
    truth, prediction = mevis(tmp_path, videos="abcdefgh")
    with vosmeter.embedded(workers=1) as client:
        evaluate(truth, prediction, sequences=[f"{video}/0" for video in "abcdefgh"], client=client)
    assert len(calls) == layouts.FRAMES


def test_objects_are_united_once_for_all_their_expressions(tmp_path, monkeypatch):
    calls, of_objects = [], decoding.of_objects
    monkeypatch.setattr(decoding, "of_objects", lambda *arguments: calls.append(1) or of_objects(*arguments))
    truth, prediction = mevis(tmp_path, videos="abcd")
    with vosmeter.embedded(workers=1) as client:
        result = evaluate(truth, prediction, sequences=[f"{video}/2" for video in "abcd"], client=client)
    assert j_by_name(result) == expected_of(*"abcd", keys="2")
    assert len(calls) == layouts.FRAMES - 1  # the first frame has one object


def test_a_video_without_any_true_mask_has_the_size_of_its_prediction(tmp_path):
    truth, prediction = mevis(tmp_path)
    only_empty = {"3": {"exp": "nothing", "anno_id": []}}
    edit_json(
        truth / "meta_expressions.json", lambda meta: meta["videos"]["a"].update(expressions=only_empty)
    )
    assert j_by_name(evaluate(truth, prediction)) == expected_of("a", keys="3") | expected_of("b")


def by_object(root):
    """Ref-DAVIS17 as ReferFormer converts it, without its masks."""
    _, prediction = mevis(root)
    expressions = {key: {"exp": "a box", "obj_id": str(TARGETS[key][0])} for key in "01"}
    videos = {video: {"frames": STEMS, "expressions": expressions} for video in "ba"}
    write_json(root / "data/meta_expressions/valid/meta_expressions.json", {"videos": videos})
    return root / "data/valid", prediction


def test_truth_in_label_maps_in_implied_keys_or_in_a_folder_for_each_expression(tmp_path):
    split, prediction = by_object(tmp_path)
    write(split / "mask_dict.pkl", b"never opened")
    assert all("pickle" in each.cause for each in problems(split, prediction))
    expected = expected_of("a", "b", keys="01")
    masks = json.loads((tmp_path / "truth/mask_dict.json").read_text())
    write_json(split / "mask_dict.json", {str(key): masks[str(1 + key % 2)] for key in range(4)})
    assert j_by_name(evaluate(split, prediction)) == expected
    (split / "mask_dict.json").unlink()
    save(split / "Annotations", {"a": TRUTH, "b": TRUTH})
    for truth in (split.parent, split, split / "Annotations"):
        result = evaluate(truth, prediction)
        assert (j_by_name(result), result.warnings) == (expected, ())
    save(split / "Annotations/a", np.minimum(TRUTH, 1))
    assert problem(split, prediction).cause == "no mask shows its object, 2"
    for name in expected:
        layouts.save_binary(split / "Annotations" / name, np.isin(TRUTH, TARGETS[name[-1]]), STEMS)
    result = evaluate(split, prediction)
    assert j_by_name(result) == expected
    assert "Ref-YouTube-VOS's rules" in result.warnings[0]


def test_folders_of_expressions_without_metadata_are_not_taken_for_objects(tmp_path):
    video = "0ab4afe7fb46"
    _, prediction = mevis(tmp_path / "all", videos=[video])
    for key, ids in TARGETS.items():
        layouts.save_binary(tmp_path / "truth" / video / key, np.isin(TRUTH, ids), STEMS)
    for protocol in (None, "referring"):
        assert j_by_name(evaluate(tmp_path / "truth", prediction, protocol)) == expected_of(video)


@pytest.mark.parametrize(
    ("edit", "text"),
    [
        (lambda masks: masks.pop("2"), "no masks for the object 2"),
        (lambda masks: masks["2"].pop(), "has 4 masks, but its video has 5"),
        (lambda masks: masks["2"].append(None), "has 6 masks"),
        (lambda masks: masks["2"][1].pop("size"), "`size`"),
        (lambda masks: masks["2"][1].update(counts="12"), "do not fill"),
        (lambda masks: masks["2"][1].update(layouts.rle(np.ones((9, 9)))), "9×9"),
    ],
)
def test_a_mask_dict_that_disagrees_is_named(tmp_path, edit, text):
    truth, prediction = mevis(tmp_path)
    edit_json(truth / "mask_dict.json", edit)
    found = problems(truth, prediction)
    assert {each.path for each in found} == {str(truth / "mask_dict.json")}
    assert {each.sequence for each in found} == {"a/1", "a/2", "b/1", "b/2"}
    assert all(text in each.cause for each in found)


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda video: video.pop("1"), Reason.MISSING_SEQUENCE),
        (lambda video: video["1"]["prediction_masks"].pop(), Reason.MISSING_FRAME),
        (
            lambda video: video["1"].update(prediction_masks=[layouts.rle(TRUTH[0])] * 9, frames=None),
            Reason.BAD_LAYOUT,
        ),
        (lambda video: video["1"]["prediction_masks"].append(None), Reason.BAD_LAYOUT),
        (
            lambda video: video["1"]["prediction_masks"][0].update(layouts.rle(np.ones((9, 9)))),
            Reason.SIZE_MISMATCH,
        ),
    ],
)
def test_a_fault_in_results_json_is_listed(tmp_path, edit, reason):
    truth, _ = mevis(tmp_path)
    edit_json(tmp_path / "results.json", lambda results: edit(results["a"]))
    found = problem(truth, tmp_path / "results.json")
    assert (found.reason, found.sequence) == (reason, "a/1")


def test_results_json_is_found_in_its_folder_and_masks_after_the_listed_frames_are_ignored(tmp_path):
    truth, _ = mevis(tmp_path / "all")
    file = write(tmp_path / "run/out/results.json", (tmp_path / "all/results.json").read_bytes())
    edit_json(file, lambda results: results["a"]["1"]["prediction_masks"].append(layouts.rle(TRUTH[0] > 0)))
    assert j_by_name(evaluate(truth, tmp_path / "run")) == expected_of("a", "b")


def test_a_name_in_the_metadata_cannot_lead_out_of_the_prediction(tmp_path):
    truth, prediction = mevis(tmp_path, videos=["a", "../outside"])
    assert (tmp_path / "outside/0").is_dir()
    assert {each.reason for each in problems(truth, prediction)} == {Reason.MISSING_SEQUENCE}


def test_mevis_v2_gives_an_expression_without_a_target_all_or_nothing(tmp_path):
    truth, prediction = layouts.mevis_v2(tmp_path)
    layouts.save_binary(prediction / "a/3", PREDICTION[:1] == 1, STEMS[:1])
    layouts.save_binary(prediction / "a/0", TRUTH < 0, STEMS)
    result = evaluate(truth, prediction)
    assert [each.j_and_f for each in result.objects if each.groups == ("no-target",)] == [0, 1]
    assert (result.figures["N-acc"], result.figures["T-acc"]) == (1 / 2, 5 / 6)
    assert result.headline == {"Final": pytest.approx((result.j_and_f + 1 / 2 + 5 / 6) / 3)}
    assert evaluate(truth, prediction, sequences="a/1").headline == {"Final": None}


@pytest.mark.parametrize(
    ("name", "groups", "stem"),
    [
        ("meta_expressions_valid_.json", ["referring", "reason"], "revos_valid"),
        ("meta_expressions_valid.json", ["long", "short"], "ref_sav_valid"),
    ],
)
def test_revos_weighs_two_types_alike_and_the_third_not_at_all(tmp_path, name, groups, stem):
    result = evaluate(*mevis(tmp_path, name, typed=True))
    first, second = (np.mean(j_values([1])) + 1) / 2, np.mean(j_values([2]))
    assert list(result.groups) == [*groups, "nonexistent"]
    assert result.j.mean == pytest.approx((first + second) / 2)
    rows = list(csv.DictReader(io.StringIO(vosmeter.benchmark_files(result)[f"{stem}.csv"])))
    assert (rows[0]["exp"], rows[2]["type_id"]) == ("'=the boxes <b>[1]", "2")


def test_the_bootstrap_draws_videos_and_not_expressions(tmp_path):
    result = evaluate(*mevis(tmp_path))  # both videos have the same, very different, expressions
    assert intervals(result)["J"] == pytest.approx((result.j.mean,) * 2)


def test_ref_davis_is_the_mean_of_four_unsupervised_results_and_refuses_the_other_annotations(tmp_path):
    truth, prediction = layouts.ref_davis(tmp_path)
    four = [
        evaluate(truth, folder, "davis2017-unsupervised").j_and_f for folder in sorted(prediction.iterdir())
    ]
    result = evaluate(truth, prediction)
    assert [each.j_and_f for each in result.groups.values()] == four
    assert result.j_and_f == pytest.approx(np.mean(four))
    shutil.move(truth / "Annotations_unsupervised", truth / "Annotations")
    assert all("semi-supervised masks" in each.cause for each in problems(truth, prediction))


def test_a_stream_of_one_expression_gives_the_result_of_the_files(tmp_path, client):
    expected = evaluate(*mevis(tmp_path))["a/1"]
    with client.sequence("a/1", protocol="referring", text=expected.objects[0].text) as sequence:
        for number, (prediction, truth) in enumerate(zip(PREDICTION == 2, TRUTH == 2, strict=True)):
            sequence.add(number, prediction, truth=truth)
    assert (sequence.result.objects, sequence.result.video) == (expected.objects, "a")
