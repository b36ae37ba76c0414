"""YouTube-VOS and LVOS: each object's own frames, and the two groups."""

import shutil

import numpy as np
import pytest

from tests.files.outcomes import problem, problems
from tests.files.writing import save, write
from tests.protocols.layouts import PREDICTION, TRUTH, edit_json, j_values, lvos, youtube_vos
from vosmeter import Reason, evaluate


def edit_objects(truth, edit):
    edit_json(next(truth.glob("*.json")), lambda meta: edit(meta["videos"]["a"]["objects"]))


def test_youtube_vos_scores_listed_frames_but_the_first_and_balances_the_groups(tmp_path):
    truth, prediction = youtube_vos(tmp_path)
    edit_objects(truth, lambda objects: objects["1"].update(category="kite", frames=["00010", "00020"]))
    result = evaluate(truth, prediction)
    first, second = result.objects[:2]
    assert (first.j.values, second.j.values) == (j_values([1])[2:3], j_values([2])[2:])
    assert result.figures["J_seen"] == 1
    assert result.figures["J_unseen"] == pytest.approx((first.j.mean + second.j.mean + 1) / 3)
    four = [result.figures[f"{name}_{group}"] for name in "JF" for group in ("seen", "unseen")]
    assert result.headline == {"G": pytest.approx(np.mean(four))}


def test_a_list_of_categories_wins_and_an_empty_group_leaves_no_headline(tmp_path):
    truth, prediction = youtube_vos(tmp_path)
    edit_objects(truth, lambda objects: objects["2"].update(category="others"))
    assert "'others' counts as unseen" in evaluate(truth, prediction).warnings[0]
    write(truth / "categories_list_seen.txt", "dog\r\nkite\r\nothers\r\n")
    result = evaluate(truth, prediction)
    assert (result.headline, result.j_and_f, result.warnings) == ({"G": None}, None, ())
    assert result.figures["J_seen"] == pytest.approx(np.mean([each.j.mean for each in result.objects]))
    assert "no object is in the group unseen" in str(result)


def test_lvos_leaves_out_both_ends_of_a_range_and_gives_the_spread(tmp_path):
    result = evaluate(*lvos(tmp_path))
    first, second = result.objects[:2]
    assert (first.j.values, second.j.values) == (j_values([1])[1:-1], j_values([2])[2:-1])
    assert second.figures["V"] == np.sqrt(np.var(np.add(second.j.values, second.f.values) / 2).round(4))
    assert [each.groups for each in result.objects] == [("seen",)] * 2 + [("unseen",)] * 2


@pytest.mark.parametrize(
    ("layout", "edit", "text"),
    [
        (youtube_vos, lambda objects: objects["1"]["frames"].append("00035"), "has no mask"),
        (youtube_vos, lambda objects: objects["1"].update(frames=["00010"]), "but its prompt"),
        (youtube_vos, lambda objects: objects["1"].update(frames=["a", "b"]), "a number belongs"),
        (youtube_vos, lambda objects: objects.update({"7": objects["1"]}), "no mask shows it"),
        (youtube_vos, lambda objects: objects.clear(), "one or more objects"),
        (lvos, lambda objects: objects["1"]["frame_range"].update(end=16), "do not end at 16"),
        (lvos, lambda objects: objects["1"]["frame_range"].update(end=31), "do not end at 31"),
        (lvos, lambda objects: objects["1"]["frame_range"].update(end=6, frame_nums=2), "needs 3"),
        (lvos, lambda objects: objects["1"]["frame_range"].pop("end"), "`end`"),
    ],
)
def test_metadata_that_disagrees_with_the_masks_is_refused(tmp_path, layout, edit, text):
    truth, prediction = layout(tmp_path)
    edit_objects(truth, edit)
    found = problem(truth, prediction)
    assert (found.reason, found.sequence) == (Reason.BAD_METADATA, "a")
    assert text in found.cause


def test_a_video_that_only_the_metadata_or_only_the_masks_have_is_named(tmp_path):
    truth, prediction = youtube_vos(tmp_path)
    shutil.copytree(truth / "Annotations/b", truth / "Annotations/c")
    assert problem(truth, prediction).sequence == "c"
    shutil.rmtree(truth / "Annotations/c")
    shutil.rmtree(truth / "Annotations/b")
    assert problem(truth, prediction).sequence == "b"


def test_truth_that_holds_only_the_prompts_is_refused_as_such(tmp_path):
    truth, prediction = youtube_vos(tmp_path)
    for file in truth.glob("Annotations/*/000[23]?.png"):
        file.unlink()
    assert all("only the prompts" in each.cause for each in problems(truth, prediction))


@pytest.mark.parametrize(
    ("video", "name", "numbers", "needed"),
    [
        ("0a1b2c3d4e", "{:05d}.png", range(0, 25, 5), "meta.json"),
        ("dtHbJvYy", "{:08d}.png", range(1, 25, 5), "valid_meta.json"),
    ],
)
def test_masks_without_their_metadata_are_not_taken_for_davis(tmp_path, video, name, numbers, needed):
    truth = save(tmp_path / "Annotations", {video: np.minimum(TRUTH, 1)}, name=name, numbers=numbers)
    assert problem(truth, truth).cause.startswith(needed)
    assert evaluate(truth, truth, "davis2017").j_and_f == 1


def test_arrays_need_no_metadata_unless_an_object_enters_late():
    assert evaluate(TRUTH[1:], PREDICTION[1:], "youtube-vos").objects[1].j.values == j_values([2])[2:]
    assert problem(TRUTH, PREDICTION, "youtube-vos").reason is Reason.LATE_OBJECT


def test_a_stream_that_is_told_the_metadata_gives_the_result_of_the_files(tmp_path, client):
    numbers = range(10, 35, 5)
    options = {"object_frames": {1: numbers, 2: numbers[1:]}, "groups": {1: "seen", 2: "unseen"}}
    with client.sequence("a", protocol="youtube-vos", **options) as sequence:
        for number, prediction, truth in zip(numbers, PREDICTION, TRUTH, strict=True):
            sequence.add(number, prediction, truth=truth)
    assert sequence.result.objects == evaluate(*youtube_vos(tmp_path))["a"].objects
