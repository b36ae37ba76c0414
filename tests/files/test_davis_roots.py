"""DAVIS roots, lists of sequences, and the choice of protocol."""

import json
import os
import subprocess

import numpy as np
import pytest

from tests.files.boxes import CLEAN, ONE_TRUTH, PREDICTION, TRUTH, clip, doubled
from tests.files.outcomes import j_of, problem, problems
from tests.files.writing import save, save_objects, write, zipped
from vosmeter import Reason, evaluate
from vosmeter_common.datasets import open_truth

NAMES = ("bear", "cows", "dog")


@pytest.fixture
def davis(tmp_path):
    root = tmp_path / "DAVIS"
    for folder, masks in [("Annotations", TRUTH), ("Annotations_unsupervised", clip((1, 2, 3)))]:
        save(root / folder / "480p", dict.fromkeys(NAMES, masks))
        save(root / folder / "Full-Resolution", dict.fromkeys(NAMES, doubled(masks)))
    write(root / "JPEGImages/480p/bear/00001.jpg", b"a picture")
    for name, text in {"2016/val": "bear\n", "2017/val": "bear\ncows\n", "2017/train": "dog\n"}.items():
        write(root / f"ImageSets/{name}.txt", text)
    return root


@pytest.fixture
def val(tmp_path):
    return save(tmp_path / "val", dict.fromkeys(["bear", "cows"], PREDICTION))


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped])
def test_size_picks_the_resolution_and_protocol_the_annotations(tmp_path, davis, val, pack):
    large = save(tmp_path / "large", dict.fromkeys(["bear", "cows"], doubled(PREDICTION)))
    root = pack(davis)
    for prediction, protocol, folder in [
        (val, None, "Annotations/480p"),
        (large, None, "Annotations/Full-Resolution"),
        (val, "davis2017-unsupervised", "Annotations_unsupervised/480p"),
    ]:
        result = evaluate(root, prediction, protocol)
        assert (result.provenance.truth, result.provenance.set_name) == (f"{root}/{folder}", "2017/val")
        assert protocol or (result.protocol, j_of(result)) == ("davis2017", CLEAN * 2)


def test_two_resolutions_that_both_remain_are_listed(tmp_path, davis):
    odd = save(tmp_path / "odd", {"bear": PREDICTION[:, 1:]})
    paths = f"{davis}/Annotations/480p, {davis}/Annotations/Full-Resolution"
    cause = f"its size is 61×36, but the truth's is 61×37 or 122×74; pass one of {paths}"
    assert problem(davis, odd).cause == cause
    assert paths in problem(davis, save(tmp_path / "other", {"zebra": PREDICTION})).cause


def test_what_is_not_used_is_not_listed(davis, val, monkeypatch):
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    evaluate(davis, val)
    unused = [
        path for path in listed if any(word in path for word in ("JPEG", "unsupervised", "Full-Resolution/"))
    ]
    assert unused == [f"{davis}/Annotations/Full-Resolution/bear"]


def test_the_predicted_sequences_pick_the_set(davis, val, prediction):
    truth = davis / "Annotations/480p"
    assert [evaluate(truth, each).provenance.set_name for each in (val, prediction)] == [
        "2017/val",
        "2016/val",
    ]
    assert evaluate(truth, prediction).protocol == "davis2016"


def test_a_set_that_is_not_complete_is_not_scored(tmp_path, davis):
    found = problem(davis, save(tmp_path / "p", {"cows": PREDICTION}))
    assert (found.reason, found.sequence) == (Reason.MISSING_SEQUENCE, "bear")


def test_a_set_by_its_name(davis, val, prediction):
    assert evaluate(davis, val, set_name="val").provenance.set_name == "2017/val"
    assert evaluate(davis, val, "davis2016", set_name="val").provenance.set_name == "2016/val"
    result = evaluate(davis, val, set_name="2016/val")
    assert (result.protocol, result.provenance.extra_sequences) == ("davis2016", ("cows",))
    assert problem(davis, prediction, "davis2017", set_name="val").sequence == "cows"
    assert "2016/val, 2017/train, 2017/val" in problem(davis, val, set_name="test-dev").cause
    assert "not in the set" in problem(davis, val, set_name="val", sequences="dog").cause


TWO_PATHS = "".join(
    f"/JPEGImages/480p/{name}/0000{n}.jpg /Annotations/480p/{name}/0000{n}.png \n"
    for name in NAMES[:2]
    for n in (0, 1)
)


@pytest.mark.parametrize(
    "text", ["bear\r\ncows\r\n", "\n bear \n\n\ncows", "\ufeffbear\ncows\nbear\n", TWO_PATHS]
)
def test_lists_of_sequences_as_they_are_saved(tmp_path, val, text):
    truth = save(tmp_path / "set/Annotations", dict.fromkeys(NAMES, TRUTH)).parent
    file = write(truth / "ImageSets/480p/val.txt", text)
    for options in ({}, {"set_name": "val"}, {"sequences": file}, {"sequences": str(file)}):
        result = evaluate(truth, val, **options)
        assert [each.name for each in result.sequences] == ["bear", "cows"]
        assert result.protocol == (
            "davis2016" if text == TWO_PATHS and "sequences" not in options else "davis2017"
        )


def test_bad_lists_are_refused_with_the_cause(tmp_path, truth, prediction):
    for sequences, cause in [
        (write(tmp_path / "wide.txt", "bear".encode("utf-16")), "not UTF-8"),
        (write(tmp_path / "blank.txt", "\n"), "empty"),
        ("lists/absent.txt", "No such file"),
        ("bear,baer", "no such sequence"),
    ]:
        assert cause in problem(truth, prediction, sequences=sequences).cause


def test_the_first_rule_that_fits_picks_the_protocol(tmp_path):
    def chosen(truth):
        result = evaluate(truth, truth, measures="J")
        assert result.provenance.protocol_rule and open_truth(truth).protocol == result.protocol
        return result.protocol

    binary = {"bear": ONE_TRUTH * np.uint8(255)}
    assert chosen(save(tmp_path / "a/truth", {"bear": ONE_TRUTH})) == "davis2017"
    assert chosen(save(tmp_path / "b/truth", binary)) == "davis2016"
    truth = save(tmp_path / "c/Annotations_unsupervised", binary)
    assert chosen(truth) == chosen(truth / "bear") == "davis2017-unsupervised"
    write(tmp_path / "c/meta.json", json.dumps({"videos": {"bear": {"objects": [1]}}}))
    assert chosen(truth) == "mosev2"
    save_objects(truth / "dog", TRUTH)
    assert chosen(truth) == "sav"
    assert evaluate(truth, truth, "vost").provenance.protocol_rule is None


def test_truth_that_only_looks_binary_is_scored_as_labels(tmp_path, client):
    masks = ONE_TRUTH * np.uint8(255)
    masks[2] = TRUTH[2]
    truth = save(tmp_path / "t", {"bear": masks})
    assert open_truth(truth).protocol == "davis2017"
    reasons = {
        each.reason for each in problems(truth, save(tmp_path / "p", {"bear": masks * 0}), client=client)
    }
    assert reasons & {Reason.LATE_OBJECT, Reason.NOTHING_TO_SCORE}


@pytest.mark.parametrize(
    "text", ['{"videos": {"bear": {"objects": [2]}}}', '\ufeff{"videos": {"bear": {"objects": ["2"]}}}']
)
def test_meta_json_lists_the_objects(tmp_path, truth, prediction, text):
    write(tmp_path / "meta.json", text)
    result = evaluate(truth, prediction)
    assert (result.protocol, [each.id for each in result.objects]) == ("mosev2", [2])
    assert j_of(evaluate(truth, prediction, "davis2017")) == CLEAN


@pytest.mark.parametrize("text", ['{"videos": {"other": {"objects": [1]}}}', "[]"])
def test_other_meta_files_are_not_this_truths(tmp_path, truth, prediction, text):
    write(tmp_path / "meta.json", text)
    assert evaluate(truth, prediction).protocol == "davis2017"


@pytest.mark.parametrize("name", ["meta.json", "new_benchmark.json"])
def test_metadata_that_no_protocol_claims_is_refused_unless_one_is_given(tmp_path, truth, prediction, name):
    file = write(tmp_path / name, '{"videos": {"bear": {"tracks": [1]}}}')
    found = problem(truth, prediction)
    assert (found.reason, found.path) == (Reason.UNKNOWN_BENCHMARK, str(file))
    assert j_of(evaluate(truth, prediction, "davis2017")) == CLEAN


@pytest.mark.parametrize(
    "text",
    ['{"videos": {"bear": {"obj', '{"videos": {"bear": {"objects": [1.5]}}}', "[" * 100_000],
    ids=range(3),
)
def test_a_broken_meta_json_is_named(tmp_path, truth, prediction, text):
    file = write(tmp_path / "meta.json", text)
    assert problem(truth, prediction).path == str(file)


def test_a_sequence_that_meta_json_lacks_is_named(tmp_path, truth, prediction):
    write(tmp_path / "meta.json", json.dumps({"videos": {"bear": {"objects": [2.0]}}}))
    save(truth / "dog", TRUTH)
    found = problem(truth, prediction)
    assert (found.sequence, found.path) == ("dog", f"{tmp_path}/meta.json")
    assert [each.id for each in evaluate(truth, prediction, sequences="bear").objects] == [2]


def test_the_video_frames_are_found_beside_the_masks(davis):
    dataset = open_truth(davis / "Annotations/480p").dataset
    assert dataset.video_frames("bear").file(1).data == b"a picture"
    assert dataset.video_frames("nobody") is None


def test_a_list_from_a_slow_pipe_is_read_whole(davis, val):
    with subprocess.Popen("echo bear; sleep 0.5; echo cows", shell=True, stdout=subprocess.PIPE) as writer:
        result = evaluate(davis, val, sequences=f"/dev/fd/{writer.stdout.fileno()}")
    assert [each.name for each in result.sequences] == ["bear", "cows"]
