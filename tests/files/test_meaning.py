"""What a whole sequence decides about its values: void, white, and images with two readings."""

from functools import partial

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.files.boxes import CLEAN, ONE_CLEAN, ONE_PREDICTION, ONE_TRUTH, PREDICTION, TRUTH, clip, plain_j
from tests.files.outcomes import j_of, problem, problems, scores
from tests.files.writing import encoded, raw_png, rgb, save, with_alpha
from tests.support.masks import painted
from tests.support.servers import Server
from tests.support.streams import scored
from vosmeter import Reason, evaluate
from vosmeter_common.masks.encodings import LabelMap, Png
from vosmeter_common.masks.meaning import IdsFrom, PixelMeaning, TruthKind
from vosmeter_common.native import alone
from vosmeter_common.sequence_masks import scored_masks, settled_meaning
from vosmeter_common.stream import Frame, SequenceConfig


def paletted(*colours, **options):
    def encode(labels):
        image = Image.fromarray(labels)
        image.putpalette(
            [value for each in colours for value in (each if isinstance(each, tuple) else [each] * 3)]
        )
        return encoded(image, **options)

    return encode


def with_void(masks, value):
    masks = masks.astype(np.int32)
    masks[1:, :, 20:24] = value
    return masks


@pytest.mark.parametrize("protocol", ["davis2017", "vost", "mosev2", "davis2017-unsupervised"])
@pytest.mark.parametrize("void", [10_000, -100, 3])
def test_a_named_void_is_what_255_is(client, void, protocol):
    expected = evaluate(with_void(TRUTH, 255), with_void(PREDICTION, 255), protocol, client=client)
    result = evaluate(with_void(TRUTH, void), with_void(PREDICTION, void), protocol, void=void, client=client)
    assert (scores(result), result.truth_digest) == (scores(expected), expected.truth_digest)
    assert result.provenance.conversions == (f"the value {void} is void",)
    frames = list(zip(with_void(PREDICTION, void), with_void(TRUTH, void), strict=True))
    assert scored(client, frames, protocol=protocol, void=void).objects[0].j == expected.objects[0].j


@pytest.mark.parametrize("protocol", ["sav", "davis2016"])
@pytest.mark.parametrize("void", [255, 10_000])
def test_a_named_void_is_background_where_255_would_be_an_object(protocol, void):
    result = evaluate(with_void(TRUTH, void), with_void(PREDICTION, void), protocol, void=void)
    assert scores(result) == scores(evaluate(with_void(TRUTH, 0), with_void(PREDICTION, 0), protocol))


@pytest.mark.parametrize("void", [0, 2**31, 1.5])
def test_an_impossible_void_is_refused(void):
    assert problem(TRUTH, PREDICTION, void=void).reason is Reason.BAD_OPTION


def test_a_hosted_data_set_and_a_run_each_have_their_void(tmp_path):
    truth = save(tmp_path / "t", {"bear": with_void(TRUTH, 10_000).astype(np.uint16)}, encoded)
    (tmp_path / "config.yaml").write_text(f"datasets:\n  mots:\n    path: {truth}\n    void: 10000\n")
    with (
        Server("--config", tmp_path / "config.yaml") as server,
        vosmeter.connect(server.address) as client,
        client.run("run", dataset="mots").sequence("bear", void=-100) as sequence,
    ):
        for number, labels in enumerate(with_void(PREDICTION, -100)):
            sequence.add(number, labels)
    assert j_of(sequence.result) == plain_j(with_void(TRUTH, 0), with_void(PREDICTION, 0))


def test_255_beside_other_ids_is_no_object_even_in_a_frame_that_has_nothing_else():
    prediction = with_void(ONE_PREDICTION, 255)
    prediction[1][prediction[1] == 1] = 0
    result = evaluate(ONE_TRUTH, prediction)
    assert j_of(result) == plain_j(ONE_TRUTH, prediction, [1])
    assert "255" in result.warnings[0]
    assert [each.id for each in vosmeter.flicker(prediction).sequences[0].objects] == [1]


@pytest.mark.parametrize(
    "form",
    [
        paletted(0, 127, 255),
        paletted(0, 60, 120, 180, bits=8),
        paletted(0, 255, 255),
        paletted((68, 1, 84), (33, 145, 140), (253, 231, 37), bits=8),
        paletted(255, (236, 95, 103), (249, 145, 87)),
        paletted(0, 255, (255, 0, 0), (0, 255, 0)),
        partial(raw_png, depth=2),
    ],
    ids=["spread", "padded-spread", "all-white", "viridis", "white-background", "white-id", "2-bit"],
)
def test_ids_that_a_tool_shows_in_its_own_way_stay_ids(tmp_path, client, form):
    prediction = PREDICTION.copy()
    prediction[1][prediction[1] == 2] = prediction[2][prediction[2] == 1] = prediction[3] = 0
    expected = plain_j(TRUTH, prediction)
    for true_form in (form, encoded):
        truth, files = save(tmp_path / "t", TRUTH, true_form), save(tmp_path / "p", prediction, form)
        assert j_of(evaluate(truth, files, client=client)) == expected
    frames = [(form(one), encoded(other)) for one, other in zip(prediction, TRUTH, strict=True)]
    assert j_of(scored(client, frames, order=[1, 2, 3, 4, 5, 0])) == expected


@pytest.mark.parametrize(
    "form",
    [
        lambda each: encoded(each.astype(bool)),
        lambda each: encoded(each * np.uint16(65_535)),
        lambda each: raw_png(each * 15, depth=4),
        lambda each: paletted(255, 0)(1 - each),
        lambda each: paletted((250, 50, 83), 0)(1 - each),
        paletted(0, 255, bits=8),
        paletted(0, (250, 50, 83)),
        lambda each: encoded(rgb(each, {1: (250, 50, 83)})),
        lambda each: encoded(Image.fromarray(rgb(each, {1: (255, 0, 0)})).convert("P")),
    ],
)
def test_black_and_white_or_one_colour_is_0_and_255(tmp_path, form):
    result = evaluate(save(tmp_path / "t", ONE_TRUTH, form), save(tmp_path / "p", ONE_PREDICTION, form))
    assert (result.protocol, j_of(result)) == ("davis2016", ONE_CLEAN)
    assert j_of(evaluate(ONE_TRUTH, tmp_path / "p")) == ONE_CLEAN
    assert problem(TRUTH, tmp_path / "p", "vost").reason is Reason.MERGED_OBJECTS


def test_one_colour_a_frame_is_refused_if_it_is_not_always_the_same(tmp_path):
    prediction = ONE_PREDICTION * (1 + np.arange(6, dtype=np.uint8) % 2)[:, None, None]
    files = save(
        tmp_path / "p", prediction, lambda each: encoded(rgb(each, {1: (250, 50, 83), 2: (1, 2, 3)}))
    )
    assert "(1, 2, 3), (250, 50, 83)" in problem(ONE_TRUTH, files).cause


def test_colours_that_the_truth_has_at_other_indices_are_refused(tmp_path):
    red, green = (236, 95, 103), (153, 199, 148)
    truth = save(tmp_path / "t", TRUTH, paletted(0, red, green))
    swapped = save(tmp_path / "p", clip((2, 1), lag=1), paletted(0, green, red))
    assert problem(truth, swapped).reason is Reason.PALETTE_REORDERED
    assert (
        j_of(evaluate(truth, save(tmp_path / "p", PREDICTION, paletted(0, (9, 9, 99), (9, 99, 9))))) == CLEAN
    )


def test_an_alpha_that_an_optimiser_put_in_a_palette_is_still_an_alpha(tmp_path):
    files = save(tmp_path / "p", 1 - ONE_PREDICTION, paletted(90, 90, transparency=1))
    assert problems(ONE_TRUTH, files)[0].reason is Reason.VARYING_ALPHA
    assert j_of(evaluate(ONE_TRUTH, files, channel="alpha")) == ONE_CLEAN


def test_a_result_returns_the_meaning_and_a_config_accepts_it(tmp_path, client):
    truth, prediction = clip((3, 1)), clip((3, 1), lag=1)
    truth[0][truth[0] == 1] = 0  # white alone, so a stream takes the truth for binary
    frames = [
        (raw_png(one, depth=2), raw_png(other, depth=2)) for one, other in zip(prediction, truth, strict=True)
    ]
    with pytest.raises(vosmeter.InvalidInputError, match="began as a binary mask"):
        scored(client, frames, protocol="all-frames")
    files = (
        save(tmp_path / side, each, partial(raw_png, depth=2))
        for side, each in [("t", truth), ("p", prediction)]
    )
    result = evaluate(*files, "all-frames", client=client)
    meaning = result.sequences[0].meaning
    assert meaning == PixelMeaning(TruthKind.LABELS, IdsFrom.STORED_VALUES, IdsFrom.STORED_VALUES)
    assert vosmeter.Result.from_json(result.to_json()).sequences[0].meaning == meaning
    assert j_of(scored(client, frames, protocol="all-frames", meaning=meaning)) == j_of(result)
    sent = [Frame(number, *(LabelMap(Png(each)) for each in pair)) for number, pair in enumerate(frames)]
    assert settled_meaning(SequenceConfig("clip", "all-frames"), sent) == meaning
    assert np.array_equal(
        [painted(alone(scored_masks(each, meaning, "all-frames"))[0]) for each in sent], truth
    )


@pytest.mark.parametrize(
    ("form", "is_soft"),
    [
        (lambda each: encoded(each.astype(np.uint16)), False),
        (lambda each: encoded(np.uint8(each > 0) * np.uint8(200)), False),
        (lambda each: encoded(rgb(each, {1: (9, 99, 9), 2: (200, 9, 9)})), False),
        (lambda each: encoded(with_alpha(rgb(each), 7)), False),
        (lambda each: paletted((128, 0, 0), 0)(np.uint8(each == 0)), False),
        (lambda each: encoded(np.uint16(each > 0) * np.arange(65_000, 0, -1_066, dtype=np.uint16)), True),
        (lambda each: encoded(np.uint8(each > 0) * np.arange(1, 245, 4, dtype=np.uint8)[::-1]), True),
    ],
)
def test_a_referring_benchmark_takes_every_value_above_0(client, form, is_soft):
    truth = np.uint8(TRUTH > 0)
    result = scored(
        client,
        [(form(one), other) for one, other in zip(PREDICTION, truth, strict=True)],
        protocol="referring",
    )
    assert j_of(result) == plain_j(truth, PREDICTION > 0, [1], slice(None))
    assert any("--threshold" in each for each in result.warnings) == is_soft
