"""The pixel forms of docs/mask-files.md, from files to scores."""

from functools import partial

import cv2
import numpy as np
import pytest

from tests.files.boxes import (
    CLEAN,
    ONE_CLEAN,
    ONE_PREDICTION,
    ONE_TRUTH,
    PREDICTION,
    TRUTH,
    clip,
    doubled,
    plain_j,
)
from tests.files.outcomes import j_of, problem, problems, scores
from tests.files.writing import (
    COLOURS,
    encoded,
    palette_image,
    palette_png,
    raw_png,
    rgb,
    save,
    with_alpha,
    zipped,
)
from vosmeter import Reason, evaluate


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(("depth", "palette"), [(d, p) for d in (1, 2, 4, 8, 16) for p in (False, True)][:-1])
def test_ids_are_the_stored_values_in_every_png_form(tmp_path, depth, palette, interlaced):
    truth, prediction = (ONE_TRUTH, ONE_PREDICTION) if depth == 1 else (TRUTH, PREDICTION)
    clean = scores(evaluate(truth, prediction))
    for row_filter in range(5):
        options = {"row_filter": row_filter, "interlaced": interlaced, "transparent": row_filter % 2 == 1}
        form = partial(raw_png, depth=depth, palette=palette, **options)
        assert scores(evaluate(save(tmp_path / "t", truth), save(tmp_path / "p", prediction, form))) == clean
        assert scores(evaluate(save(tmp_path / "t", truth, form), save(tmp_path / "p", prediction))) == clean


@pytest.mark.parametrize("ids", [(1, 3, 7), (60000,), (256, 257, 1)])
def test_ids_are_names(tmp_path, ids):
    truth, prediction = clip(ids), clip(ids, lag=1)
    result = evaluate(save(tmp_path / "t", truth, encoded), save(tmp_path / "p", prediction, encoded))
    assert [each.id for each in result.objects] == sorted(ids)
    assert j_of(result) == plain_j(truth, prediction, sorted(ids))


@pytest.mark.parametrize("protocol", [None, "davis2016", "davis2017", "sav", "vost"])
@pytest.mark.parametrize(("true_value", "predicted_value"), [(1, 255), (255, 1), (255, 255)])
def test_one_object_may_be_1_or_255(tmp_path, true_value, predicted_value, protocol):
    truth = save(tmp_path / "t", ONE_TRUTH * np.uint8(true_value), encoded)
    prediction = save(tmp_path / "p", ONE_PREDICTION * np.uint8(predicted_value), encoded)
    assert j_of(evaluate(truth, prediction, protocol)) == ONE_CLEAN


@pytest.mark.parametrize(
    "form",
    [
        rgb,
        lambda labels: rgb(labels, COLOURS | {9: (191, 0, 0)}),
        lambda labels: np.dstack([labels] * 3),
        lambda labels: with_alpha(rgb(labels)),
        lambda labels: with_alpha(np.dstack([labels] * 3)),
        with_alpha,
    ],
    ids=["pascal", "davis", "equal-channels", "opaque-colours", "opaque-equal-channels", "opaque-grey"],
)
def test_rgb_and_opaque_alpha_give_the_ids(tmp_path, form):
    truth, prediction = clip((1, 7, 9)), clip((1, 7, 9), lag=1)
    result = evaluate(
        save(tmp_path / "t", truth), save(tmp_path / "p", prediction, lambda m: encoded(form(m)))
    )
    assert j_of(result) == plain_j(truth, prediction, (1, 7, 9))


def test_one_coloured_frame_makes_the_grey_of_the_others_id_7(tmp_path):
    truth, prediction = clip((1, 7)), clip((1, 7), lag=1)
    prediction[:4][prediction[:4] == 1] = 0
    result = evaluate(
        save(tmp_path / "t", truth), save(tmp_path / "p", prediction, lambda m: encoded(rgb(m)))
    )
    assert j_of(result) == plain_j(truth, prediction, (1, 7))


@pytest.mark.parametrize("depth", [2, 4, 8, 16])
def test_another_size_is_refused_with_both_and_resized_on_request(tmp_path, truth, depth):
    prediction = save(tmp_path / "p", {"bear": doubled(PREDICTION)}, partial(raw_png, depth=depth))
    first = problems(truth, prediction)[0]
    assert (first.reason, first.path) == (Reason.SIZE_MISMATCH, f"{prediction}/bear/00001.png")
    assert "122×74" in first.cause and "61×37" in first.cause and "resize=True" in first.fix
    result = evaluate(truth, prediction, resize=True)
    assert j_of(result) == CLEAN
    assert result.provenance.conversions == ("prediction: resized from 122×74 to 61×37 (nearest neighbour)",)


def test_resizing_keeps_the_rules_for_pixels(tmp_path, truth):
    wide = {"bear": PREDICTION.repeat(2, axis=2)}
    for form in (palette_png, lambda labels: encoded(rgb(labels))):
        assert j_of(evaluate(truth, save(tmp_path / "p", wide, form), resize=True)) == plain_j(
            TRUTH, PREDICTION
        )
    greyed = save(tmp_path / "p", wide, lambda labels: encoded(palette_image(labels).convert("L")))
    assert problem(truth, greyed, resize=True).reason is Reason.PALETTE_AS_GREY


def test_a_conversion_that_changes_nothing_is_not_recorded(truth, prediction):
    assert evaluate(truth, prediction, resize=True, channel="alpha").provenance.conversions == ()


def _soft(labels):
    return (np.where(labels, 190, 20) + np.arange(labels.shape[1]) % 40).astype(np.uint8)


def _jpeg(labels):
    return encoded(labels * np.uint8(255), "JPEG", quality=95)


@pytest.mark.parametrize("threshold", [0.5, 127])
@pytest.mark.parametrize(
    ("form", "name"),
    [
        (_jpeg, "{:05d}.jpg"),
        (_jpeg, "{:05d}.png"),
        (lambda labels: encoded(_soft(labels)), "{:05d}.png"),
        (lambda labels: encoded(np.dstack([_soft(labels)] * 3)), "{:05d}.png"),
        (lambda labels: encoded(_soft(labels).astype(np.uint16) * 257), "{:05d}.png"),
    ],
    ids=["jpeg", "jpeg-called-png", "grey", "rgb", "16-bit"],
)
def test_soft_masks_are_no_labels_until_a_threshold_is_given(tmp_path, form, name, threshold):
    truth = save(tmp_path / "t", ONE_TRUTH * np.uint8(255), encoded)
    prediction = save(tmp_path / "p", ONE_PREDICTION, form, name)
    found = problems(truth, prediction)
    assert [(each.reason, each.path) for each in found] == [
        (Reason.NOT_LABELS, f"{prediction}/{name.format(number)}") for number in range(1, 5)
    ]
    assert "threshold=0.5" in found[0].fix
    result = evaluate(truth, prediction, threshold=threshold)
    assert j_of(result) == ONE_CLEAN
    assert result.provenance.conversions == (f"prediction: made binary at the threshold {threshold}",)


def test_the_threshold_also_serves_jpeg_truth_and_leaves_palette_ids_set(tmp_path):
    truth, prediction = save(tmp_path / "t", ONE_TRUTH, _jpeg, "{}.jpg"), save(tmp_path / "p", ONE_PREDICTION)
    result = evaluate(truth, prediction, threshold=0.5)
    assert j_of(result) == ONE_CLEAN
    assert result.protocol == "davis2016"
    assert "truth: made binary at the threshold 0.5" in result.provenance.conversions


def test_a_threshold_leaves_the_ids_of_a_palette(truth, prediction):
    result = evaluate(truth, prediction, "sav", threshold=0.5)
    assert (j_of(result), result.provenance.conversions) == (CLEAN, ())
    assert not result.warnings


def test_a_threshold_that_cannot_be_meant_is_warned_of(tmp_path, truth):
    prediction = save(tmp_path / "bright", {"bear": (PREDICTION > 0) * np.uint8(200)}, encoded)
    assert problems(truth, prediction, threshold=0.5)[0].reason is Reason.MERGED_OBJECTS
    assert problem(truth, prediction, "vost", threshold=0.5).reason is Reason.MERGED_OBJECTS
    zeros_and_ones = save(tmp_path / "p", ONE_PREDICTION, encoded)
    assert (
        "masks of 0 and 1"
        in evaluate(save(tmp_path / "t", ONE_TRUTH), zeros_and_ones, threshold=0.5).warnings[0]
    )


@pytest.mark.parametrize(
    "options", [{"threshold": 255}, {"threshold": -1}, {"threshold": np.nan}, {"channel": "red"}]
)
def test_impossible_conversions_are_refused(truth, prediction, options):
    assert problem(truth, prediction, **options).reason is Reason.BAD_OPTION


def test_a_palette_saved_as_grey_is_named(tmp_path):
    greyed = save(
        tmp_path / "p", clip((1, 2, 3), lag=1), lambda labels: encoded(palette_image(labels).convert("L"))
    )
    found = problem(save(tmp_path / "t", clip((1, 2, 3))), greyed)
    assert (found.reason, found.path) == (Reason.PALETTE_AS_GREY, str(greyed))
    assert "38, 75, 113" in found.cause and "Image.fromarray" in found.fix


def test_other_colours_are_listed(tmp_path, truth):
    colours = {1: (255, 0, 0), 2: (12, 200, 7)}
    first = problems(truth, save(tmp_path / "p", {"bear": PREDICTION}, lambda m: encoded(rgb(m, colours))))[0]
    assert first.reason is Reason.UNKNOWN_COLOURS
    assert "(255, 0, 0)" in first.cause and "(12, 200, 7)" in first.cause


@pytest.mark.parametrize("channels", [1, 3])
def test_a_varying_alpha_is_the_mask_on_request(tmp_path, channels):
    def cut_out(labels):
        return encoded(with_alpha(np.full((*labels.shape, channels), 90, np.uint8), labels * np.uint8(255)))

    truth, prediction = save(tmp_path / "t", ONE_TRUTH), save(tmp_path / "p", ONE_PREDICTION, cut_out)
    first = problems(truth, prediction)[0]
    assert first.reason is Reason.VARYING_ALPHA and 'channel="alpha"' in first.fix
    assert problems(truth, prediction, threshold=0.5)[0].reason is Reason.VARYING_ALPHA
    for each in (truth, save(tmp_path / "cut", ONE_TRUTH, cut_out)):
        result = evaluate(each, prediction, channel="alpha")
        assert j_of(result) == ONE_CLEAN
        assert result.provenance.conversions[0] == "prediction: the alpha channel is the mask"


def test_a_soft_alpha_needs_a_threshold_too(tmp_path):
    truth = save(tmp_path / "t", ONE_TRUTH * np.uint8(255), encoded)
    prediction = save(tmp_path / "p", ONE_PREDICTION, lambda m: encoded(with_alpha(rgb(m), _soft(m))))
    assert problems(truth, prediction, channel="alpha")[0].reason is Reason.NOT_LABELS
    result = evaluate(truth, prediction, channel="alpha", threshold=0.5)
    assert j_of(result) == ONE_CLEAN


@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}, {"resize": True}, {"channel": "alpha"}])
@pytest.mark.parametrize("side", ["truth", "prediction"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-20], lambda data: b"", lambda data: data[:-30] + b"\xff" + data[-29:]],
    ids=["truncated", "empty", "flipped"],
)
def test_a_corrupt_file_is_named(tmp_path, truth, prediction, side, damage, options):
    file = tmp_path / side / "bear" / "00002.png"
    file.write_bytes(damage(file.read_bytes()))
    found = problem(truth, prediction, **options)
    assert (found.reason, found.path, found.frame, found.side) == (Reason.CORRUPT_MASK, str(file), 2, side)


def test_the_whole_sequence_decides_whether_it_is_binary(tmp_path, client):
    truth, prediction = clip((255, 2)), clip((255, 2), lag=1)
    truth[:2][truth[:2] == 2] = prediction[:2][prediction[:2] == 2] = 0
    result = evaluate(save(tmp_path / "t", truth), save(tmp_path / "p", prediction), "sav", client=client)
    assert j_of(result) == plain_j(truth, prediction, [2], slice(2, -1)) + plain_j(truth, prediction, [255])


def test_permuted_ids_are_scored_with_a_warning(tmp_path, truth):
    swapped = clip((2, 1), lag=1)
    result = evaluate(truth, save(tmp_path / "p", {"bear": swapped}))
    assert j_of(result) == plain_j(TRUTH, swapped)
    assert "permuted" in result.warnings[0]


def test_the_same_files_are_scored_with_a_warning(tmp_path, truth, prediction):
    for same in (truth, zipped(truth)):
        result = evaluate(truth, same)
        assert (result.j_and_f, result.warnings) == (1, ("the truth and the prediction are the same files",))
    assert evaluate(truth, prediction).warnings == ()


@pytest.mark.parametrize("protocol", [None, "davis2016", "sav"])
@pytest.mark.parametrize("blur", [3, 9])
def test_feathered_truth_is_not_many_objects(tmp_path, protocol, blur):
    discs = [cv2.circle(np.zeros((90, 120), np.uint8), (40 + at, 45), 30, 255, -1) for at in range(4)]
    feathered = [0 * discs[0], *(cv2.GaussianBlur(each, (blur, blur), 0) for each in discs)]
    truth = save(tmp_path / "t", feathered, encoded)
    prediction = save(tmp_path / "p", [(each > 127).astype(np.uint8) for each in feathered])
    found = problems(truth, prediction, protocol=protocol)[0]
    assert (found.reason, found.path) == (Reason.NOT_LABELS, f"{truth}/00001.png")
    assert evaluate(truth, prediction, protocol or "davis2016", threshold=0.5).j.mean == 1


@pytest.mark.parametrize(
    ("ids", "width", "gap"),
    [(range(1, 21), 2, 0), (range(200, 220), 1, 0), (range(10, 250, 12), 1, 1), (range(10, 250, 12), 4, 0)],
    ids=["poles", "bright", "particles", "wide"],
)
def test_many_thin_or_spread_ids_beside_a_void_in_grey_truth_are_objects(tmp_path, ids, width, gap):
    row = [value for each in ids for value in [each] * width + [0] * gap] + [255] * 50
    truth = save(tmp_path / "t", [np.array([row] * 8, np.uint8)] * 3, encoded)
    assert len(evaluate(truth, truth, "vost").objects) == 20
