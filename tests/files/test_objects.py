"""A mask for each object: folders, COCO strings and masklet JSON."""

import json
import shutil

import numpy as np
import pytest
from pycocotools import mask as coco

from tests.files.boxes import CLEAN, PREDICTION, TRUTH, plain_j
from tests.files.outcomes import j_of, problem, problems
from tests.files.writing import encoded, save, save_objects, write, zipped
from vosmeter import InvalidInputError, Reason, compare, evaluate

# Object 0 is both boxes, so it overlaps object 1.
OVERLAPPING = plain_j(TRUTH > 0, PREDICTION > 0, [True]) + CLEAN[:1]
EVERY_FOURTH = range(0, 24, 4)


def overlapping(labels):
    return [labels > 0, labels == 1]


def save_overlapping(folder, labels, **options):
    return save(folder, dict(zip(["000", "001"], overlapping(labels), strict=True)), encoded, **options)


def coco_masks(labels):
    found = (coco.encode(np.asfortranarray(mask, np.uint8)) for mask in overlapping(labels))
    return [{"size": each["size"], "counts": each["counts"].decode()} for each in found]


def masklets(path, labels, **changes):
    document = {"video_id": "bear", "video_frame_count": 23.0, "masklet_id": [0, 1]}
    return write(path, json.dumps(document | {"masklet": list(map(coco_masks, labels))} | changes))


@pytest.fixture
def object_folders(tmp_path):
    return save_objects(tmp_path / "t/bear", TRUTH), save_objects(tmp_path / "p/bear", PREDICTION)


def test_objects_in_folders_may_overlap(tmp_path, client):
    truth, prediction = (
        save_overlapping(tmp_path / "t/bear", TRUTH),
        save_overlapping(tmp_path / "p/bear", PREDICTION),
    )
    for pair in [(truth, prediction), (truth.parent, prediction.parent), (zipped(truth.parent), prediction)]:
        result = evaluate(*pair, client=client)
        assert (result.protocol, j_of(result)) == ("sav", OVERLAPPING)
        assert [(each.sequence, each.id) for each in result.objects] == [("bear", 0), ("bear", 1)]


@pytest.mark.parametrize("protocol", ["sav", "davis2017"])
@pytest.mark.parametrize("number", [3, 5])
def test_an_empty_frame_and_an_absent_one_are_not_comparable(object_folders, protocol, number):
    file = write(object_folders[0] / f"002/{number:05}.png", encoded(np.zeros_like(TRUTH[0])))
    roots = [each.parent for each in object_folders]
    with_empty = evaluate(*roots, protocol)
    file.unlink()
    with pytest.raises(InvalidInputError, match="an object on different frames in bear"):
        compare(with_empty, evaluate(*roots, protocol))


def test_a_prediction_that_shows_an_object_early_is_comparable():
    late = TRUTH.copy()
    late[:3][late[:3] == 2] = 0
    exact, early = evaluate(late, late, "sav"), evaluate(late, TRUTH, "sav")
    assert (exact.objects[1].frames, early.objects[1].frames) == ((3, 4), (1, 2, 3, 4))
    assert compare(exact, early).differences["J"].change == -0.25


def test_each_objects_own_files_are_its_frames(object_folders):
    truth, prediction = object_folders
    for file in [
        truth / "002/00000.png",
        truth / "002/00001.png",
        *(prediction / "002").glob("0000[0-2].png"),
    ]:
        file.unlink()
    assert j_of(evaluate(truth.parent, prediction.parent)) == [CLEAN[0], CLEAN[1][2:]]


def test_label_maps_and_object_folders_meet(tmp_path, truth, prediction):
    assert j_of(evaluate(save_objects(tmp_path / "t/bear", TRUTH).parent, prediction)) == CLEAN
    objects = save_objects(tmp_path / "p/bear", PREDICTION)
    assert j_of(evaluate(truth, objects.parent)) == CLEAN
    (objects / "002/00003.png").unlink()
    assert problem(truth, objects.parent).path == f"{objects}/002/00003.png"
    assert "object 0" in problem(save_overlapping(tmp_path / "zero/bear", TRUTH).parent, prediction).cause


def test_missing_and_corrupt_files_of_an_object_are_named(object_folders):
    truth, prediction = object_folders
    broken = write(prediction / "002/00003.png", b"broken")
    assert problem(truth.parent, prediction.parent).path == str(broken)
    shutil.rmtree(prediction / "002")
    found = [(each.reason, each.path) for each in problems(truth.parent, prediction.parent)]
    assert found == [(Reason.MISSING_FRAME, f"{prediction}/002/0000{number}.png") for number in range(1, 5)]


@pytest.mark.parametrize("wrapper", ["", "wrapper"])
def test_numbered_sequences_are_not_taken_for_objects(tmp_path, wrapper):
    save(tmp_path / "t" / wrapper, {"000": TRUTH, "001": TRUTH})
    save(tmp_path / "p" / wrapper, {"000": PREDICTION, "001": PREDICTION})
    result = evaluate(tmp_path / "t", tmp_path / "p")
    assert (result.protocol, j_of(result)) == ("davis2017", CLEAN * 2)


def test_masklet_json_as_truth_and_as_prediction(tmp_path, client):
    truth = masklets(tmp_path / "t/bear_manual.json", TRUTH)
    masklets(tmp_path / "t/bear_auto.json", PREDICTION)
    predictions = [
        masklets(tmp_path / "p.json", PREDICTION),
        save_overlapping(tmp_path / "video-frames/bear", PREDICTION, numbers=EVERY_FOURTH).parent,
        save_overlapping(tmp_path / "rows/bear", PREDICTION).parent,
    ]
    for pair in [*((truth, each) for each in predictions), (zipped(truth.parent), predictions[0])]:
        result = evaluate(*pair, client=client)
        assert (result.protocol, j_of(result), result.objects[0].frames) == (
            "sav",
            OVERLAPPING,
            (4, 8, 12, 16),
        )


def test_masklets_can_be_resized(tmp_path):
    prediction = masklets(tmp_path / "p.json", PREDICTION.repeat(2, axis=1))
    assert j_of(evaluate(masklets(tmp_path / "t.json", TRUTH), prediction, resize=True)) == OVERLAPPING


@pytest.mark.parametrize(
    "changes",
    [
        {"masklet_id": [0]},
        {"masklet_id": [3, 3]},
        {"masklet": [[{"size": [2, 2], "counts": [1, 3]}] * 2]},
        {"masklet": [[{"size": [-2, 2], "counts": "04"}] * 2]},
        {"masklet": [[{"size": [37, 61], "counts": "04"}] * 2] * 6},
    ],
)
def test_broken_masklets_are_named(tmp_path, changes):
    prediction = masklets(tmp_path / "p.json", PREDICTION, **changes)
    assert problems(masklets(tmp_path / "t.json", TRUTH), prediction)[0].path == str(prediction)


def test_coco_strings_in_memory():
    truth, prediction = ([dict(enumerate(coco_masks(each))) for each in side] for side in (TRUTH, PREDICTION))
    assert j_of(evaluate(truth, prediction, "sav")) == OVERLAPPING


def test_davis2016_does_not_merge_numbered_sequences(tmp_path):
    truth, prediction = save_overlapping(tmp_path / "t", TRUTH), save_overlapping(tmp_path / "p", PREDICTION)
    result = evaluate(zipped(truth, prefix="masks/"), prediction, "davis2016")
    assert ([each.sequence for each in result.objects], j_of(result)) == (["000", "001"], OVERLAPPING)


def test_masklets_and_files_pair_under_either_numbering(tmp_path):
    by_rows = save_overlapping(tmp_path / "rows/bear", TRUTH)
    assert j_of(evaluate(by_rows, masklets(tmp_path / "p.json", PREDICTION))) == OVERLAPPING
    by_frames = save_overlapping(tmp_path / "frames/bear", PREDICTION, numbers=EVERY_FOURTH)
    without_count = masklets(tmp_path / "t.json", TRUTH, video_frame_count=None)
    assert j_of(evaluate(without_count, by_frames)) == OVERLAPPING


def test_an_object_of_the_first_frame_needs_all_its_files(tmp_path, truth):
    prediction = save_objects(tmp_path / "p/bear", PREDICTION, ids=[1])
    paths = [f"{prediction}/002/{number:05d}.png" for number in range(1, 5)]
    assert [each.path for each in problems(truth, prediction)] == paths
    save_objects(prediction, PREDICTION[3:], ids=[2], numbers=range(3, 6))
    assert [each.path for each in problems(truth, prediction)] == paths[:2]
