"""The fix that an error names is followed, through the interface that raised it, and gives a score."""

import ast
import re
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import vosmeter
from tests.files.boxes import CLEAN, ONE_PREDICTION, ONE_TRUTH, PREDICTION, TRUTH, clip, doubled
from tests.files.outcomes import j_of, problem, problems
from tests.files.writing import (
    encoded,
    npy,
    palette_image,
    rgb,
    save,
    save_objects,
    with_alpha,
    write,
    zipped,
)
from tests.protocols.layouts import mevis_v2
from tests.support.cli import run_here
from tests.support.servers import Server
from tests.support.streams import scored
from vosmeter import Reason

OPTION = re.compile(r"--([a-z-]+)(?: (-?\d[\d.]*\d|-?\d|alpha|[a-z]+\d[\w-]*|sav|vost))?")
ARGUMENT = re.compile(r'\b([a-z_]+)=("[^"]*"|-?[\d.]*\d|True|\[\d+\])?')
SOFT = (np.where(ONE_PREDICTION, 190, 20) + np.arange(61) % 40).astype(np.uint8)
LATE = np.where((np.arange(6) < 2)[:, None, None] & (TRUTH == 2), 0, TRUTH).astype(np.uint8)
# What the user must fill in, where a fix names an option without a value.
CHOSEN = {"sequences": "bear", "protocol": "davis2017"}


def cut_out(labels):
    return encoded(with_alpha(np.full_like(labels, 90), labels * np.uint8(255)))


# By reason: the truth, the prediction, and how the prediction is saved.
WITH_AN_OPTION = {
    Reason.NOT_LABELS: ({"bear": ONE_TRUTH}, SOFT, {"encode": encoded}),
    Reason.TOO_MANY_OBJECTS: (
        {"bear": ONE_TRUTH},
        (ONE_PREDICTION * np.uint16(50_000) + np.arange(37 * 61).reshape(37, 61)).astype(np.uint16),
        {"encode": encoded},
    ),
    Reason.VARYING_ALPHA: ({"bear": ONE_TRUTH}, ONE_PREDICTION, {"encode": cut_out}),
    Reason.SIZE_MISMATCH: ({"bear": TRUTH}, doubled(PREDICTION), {}),
    Reason.FRAME_OFFSET: ({"bear": TRUTH}, PREDICTION, {"numbers": range(1, 7)}),
    Reason.MERGED_OBJECTS: ({"bear": TRUTH}, (PREDICTION > 0) * np.uint8(255), {}),
    Reason.UNKNOWN_ID: ({"bear": TRUTH}, clip((5, 4), lag=1), {}),
    Reason.LATE_OBJECT: ({"bear": LATE}, PREDICTION, {}),
    Reason.MISSING_SEQUENCE: ({"bear": TRUTH, "cows": TRUTH}, PREDICTION, {}),
    Reason.NOTHING_TO_SCORE: ({"bear": TRUTH, "cows": 0 * TRUTH}, PREDICTION, {}),
    Reason.UNKNOWN_BENCHMARK: ({"bear": TRUTH}, PREDICTION, {}),
}
WITHOUT_THE_TRUTH_AT_HAND = [
    Reason.NOT_LABELS,
    Reason.VARYING_ALPHA,
    Reason.SIZE_MISMATCH,
    Reason.FRAME_OFFSET,
]


def inputs_for(reason, folder):
    truth, prediction, options = WITH_AN_OPTION[reason]
    names = ["bear", "cows"] if reason is Reason.NOTHING_TO_SCORE else ["bear"]
    if reason is Reason.UNKNOWN_BENCHMARK:
        write(folder / "truth/clips.json", '{"videos": {"bear": {"camera": 1}}}')
    return save(folder / "truth", truth), save(
        folder / "prediction", dict.fromkeys(names, prediction), **options
    )


def followed_on_the_command_line(*arguments):
    refused = run_here(*arguments)
    assert refused.exit_code == 1 and not ARGUMENT.search(refused.output), refused.output
    name, value = OPTION.search(refused.output).groups()
    done = run_here(*arguments, f"--{name}", *filter(None, [value or CHOSEN.get(name)]))
    assert done.exit_code == 0, done.output
    return done.output


def followed_in_python(call, reason):
    with pytest.raises(vosmeter.VosmeterError) as caught:
        call()
    assert caught.value.reason is reason and "--" not in str(caught.value)
    name, value = ARGUMENT.search(caught.value.problems[0].fix).groups()
    return call(**{name: ast.literal_eval(value) if value else CHOSEN[name]})


@pytest.mark.parametrize("reason", WITH_AN_OPTION)
def test_the_option_that_eval_check_or_evaluate_names_gives_a_score(tmp_path, client, reason):
    paths = inputs_for(reason, tmp_path)
    result = followed_in_python(lambda **fix: vosmeter.evaluate(*paths, client=client, **fix), reason)
    assert result.j.mean > 0.5
    assert f"{result.j.mean:.3f}" in followed_on_the_command_line("eval", *paths)
    assert "No problems" in followed_on_the_command_line("check", *paths)


def test_submit_names_only_its_own_options(tmp_path):
    paths = {reason: inputs_for(reason, tmp_path / reason.value) for reason in WITH_AN_OPTION}
    hosted = [*WITHOUT_THE_TRUTH_AT_HAND, Reason.MERGED_OBJECTS, Reason.UNKNOWN_ID, Reason.MISSING_SEQUENCE]
    with Server(*(f"--dataset={each.value}={paths[each][0]}" for each in hosted)) as server:
        for reason in hosted:
            arguments = paths[reason][1], "--dataset", reason.value, "--server", server.address
            if reason in WITHOUT_THE_TRUTH_AT_HAND:
                assert "J&F" in followed_on_the_command_line("submit", *arguments, "--run", reason.value)
                continue
            for refused in (
                run_here("submit", *arguments, "--run", reason.value),
                run_here("check", *arguments),
            ):
                assert refused.exit_code == 1 and not OPTION.search(refused.output), refused.output


@pytest.mark.parametrize("reason", [Reason.NOT_LABELS, Reason.VARYING_ALPHA])
def test_the_option_that_flicker_names_gives_t(tmp_path, reason):
    _, masks = inputs_for(reason, tmp_path)
    assert followed_in_python(lambda **fix: vosmeter.flicker(masks, **fix), reason).sequences[0].t.mean < 0.1
    assert "bear" in followed_on_the_command_line("flicker", masks)


def test_a_file_with_a_negative_label_is_advised_the_void_and_no_threshold(tmp_path, client):
    labels = np.where(np.arange(61) == 60, -100, PREDICTION.astype(int))
    paths = save(tmp_path / "t", TRUTH), save(tmp_path / "p", labels, encode=npy, name="{}.npy")
    result = followed_in_python(
        lambda **fix: vosmeter.evaluate(*paths, client=client, **fix), Reason.NOT_LABELS
    )
    assert result.provenance.conversions == ("the value -100 is void",)
    assert f"{result.j.mean:.3f}" in followed_on_the_command_line("eval", *paths)
    assert "T" in followed_on_the_command_line("flicker", paths[1])


def test_the_cut_that_flicker_names_explains_a_gap(tmp_path):
    masks = save(tmp_path / "bear", PREDICTION, numbers=[0, 1, 2, 3, 10, 11])
    assert followed_in_python(lambda **fix: vosmeter.flicker(masks, **fix), Reason.MISSING_FRAME).sequences
    assert "bear" in followed_on_the_command_line("flicker", masks)


VOID_FIRST = np.where((np.arange(6) == 0)[:, None, None], 255 * ONE_TRUTH, ONE_TRUTH).astype(np.uint8)


@pytest.mark.parametrize(
    ("reason", "truth", "prediction", "options"),
    [
        (Reason.SIZE_MISMATCH, TRUTH, doubled(PREDICTION), {}),
        (Reason.MERGED_OBJECTS, TRUTH, (PREDICTION > 0) * np.uint8(255), {}),
        (Reason.UNKNOWN_ID, TRUTH, clip((5, 4), lag=1), {}),
        (Reason.LATE_OBJECT, LATE, PREDICTION, {}),
        (Reason.BAD_ARRAY, np.where(np.arange(61) == 60, -100, TRUTH.astype(int)), PREDICTION, {}),
        (Reason.BINARY_CONTRADICTED, VOID_FIRST, ONE_PREDICTION, {"protocol": "all-frames"}),
    ],
    ids=lambda each: getattr(each, "value", ""),
)
def test_the_option_that_a_stream_names_gives_a_score(client, reason, truth, prediction, options):
    frames = list(zip(prediction, truth, strict=True))
    assert followed_in_python(lambda **fix: scored(client, frames, **options, **fix), reason).j.mean > 0.5


def test_a_stream_is_not_advised_an_option_for_files(client):
    with pytest.raises(vosmeter.InvalidInputError, match=r"without smoothing\.$"):
        scored(client, list(zip(SOFT, ONE_TRUTH * np.uint8(255), strict=True)))


def test_an_option_that_was_given_is_not_advised_again(tmp_path):
    truth = save(tmp_path / "t", dict.fromkeys("abc", TRUTH))
    prediction = save(tmp_path / "p", {"a": PREDICTION})
    assert "sequences" not in problem(truth, prediction, sequences="a,b").fix.replace("every sequence", "")
    for given in (["--sequences", "a,b"], ["--sequences=a,b"]):
        assert "--" not in run_here("eval", truth, prediction, *given).output
    shifted = save(tmp_path / "s", {"a": PREDICTION}, numbers=range(1001, 1007))
    assert "--frame-offset 1001" in run_here("eval", truth, shifted, "--frame-offset", 1000).output


def test_resizing_is_not_advised_for_the_truth(tmp_path, truth, prediction):
    write(truth / "bear/00003.png", encoded(doubled(TRUTH)[3]))
    assert "resize" not in problem(truth, prediction).fix


def test_folders_of_ids_are_not_advised_to_be_proposals(tmp_path, truth):
    save_objects(tmp_path / "p/bear", clip((1, 3), lag=1), ids=(1, 3))
    found = [each for each in problems(truth, tmp_path / "p") if each.reason is Reason.UNKNOWN_ID]
    assert found and "protocol" not in found[0].fix


def reordered(labels):
    image = palette_image(np.where(labels, 3 - labels, 0).astype(np.uint8) if labels[2, 7] else labels)
    image.putpalette([0, 0, 0, 9, 99, 9, 200, 9, 9] if labels[2, 7] else [0, 0, 0, 200, 9, 9, 9, 99, 9])
    return encoded(image)


@pytest.mark.parametrize(
    ("reason", "form", "words"),
    [
        (
            Reason.PALETTE_AS_GREY,
            lambda each: encoded(palette_image(each).convert("L")),
            "Image.fromarray(ids)",
        ),
        (
            Reason.UNKNOWN_COLOURS,
            lambda each: encoded(rgb(each, {1: (9, 99, 9), 2: (200, 9, 9)})),
            "grey PNG",
        ),
        (Reason.PALETTE_REORDERED, reordered, "save the ids as grey"),
        (Reason.CORRUPT_MASK, lambda each: encoded(each)[:-9], "Write or copy the mask again"),
    ],
    ids=lambda each: getattr(each, "value", ""),
)
def test_saving_the_ids_again_as_an_error_says_gives_the_score(tmp_path, truth, reason, form, words):
    first = problems(truth, save(tmp_path / "p", {"bear": PREDICTION}, form))[0]
    assert first.reason is reason and words in first.fix
    assert j_of(vosmeter.evaluate(truth, save(tmp_path / "p", {"bear": PREDICTION}, encoded))) == CLEAN


def test_a_mask_at_the_path_that_an_error_names_gives_a_score(truth, prediction):
    (prediction / "bear/00002.png").unlink()
    missing = problem(truth, prediction)
    assert "even an empty one" in missing.fix
    write(Path(missing.path), encoded(0 * TRUTH[0]))
    assert vosmeter.evaluate(truth, prediction).objects[0].j.values[1] == 0


def test_other_json_is_named_in_plain_words(tmp_path, truth):
    for text, words in [('{"images": []}', "it has no key"), ("[1]", "another structure"), ("{", "line 1")]:
        path = write(tmp_path / "other.json", text)
        for output in (problem(truth, path).cause, run_here("table", path).output):
            assert words in output and "Error(" not in output


@pytest.mark.parametrize(("true_form", "predicted_form"), [("NFC", "NFD"), ("NFD", "NFC"), ("NFD", "NFD")])
def test_a_name_is_the_same_with_its_accents_composed_or_not(tmp_path, true_form, predicted_form):
    truth = save(tmp_path / "t", {unicodedata.normalize(true_form, "café"): TRUTH, "bear": TRUTH})
    prediction = save(tmp_path / "p", {unicodedata.normalize(predicted_form, "café"): PREDICTION})
    for each in (prediction, zipped(prediction)):
        result = vosmeter.evaluate(truth, each, sequences=unicodedata.normalize(predicted_form, "café"))
        assert (result.sequences[0].name, j_of(result)) == ("café", CLEAN)


def test_an_attribute_row_that_matches_no_sequence_is_named(tmp_path, truth, prediction):
    shutil.copytree(truth / "bear", truth / "cows")
    sheet = write(tmp_path / "tags.csv", "My tags\nsequence,attributes\nbear,FM\ncows,OCC\nbaer,DEF\n")
    result = vosmeter.evaluate(truth, prediction, sequences="bear", attributes=sheet)
    (warning,) = result.warnings
    assert "baer" in warning and "cows" not in warning and result.tags == {"bear": ("FM",)}


def test_an_attribute_row_that_names_a_video_tags_each_of_its_expressions(tmp_path):
    sheet = write(tmp_path / "tags.csv", "a,FM\na/0,OCC\nb,DEF\n")
    result = vosmeter.evaluate(*mevis_v2(tmp_path / "mevis"), sequences="a", attributes=sheet)
    assert result.tags == {each.name: ("FM",) for each in result.sequences} | {"a/0": ("FM", "OCC")}
    assert len(result.tags) > 1 and not result.warnings
