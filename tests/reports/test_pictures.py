"""The pictures show the pixels that were scored. Each is checked against its frame's J as it is drawn."""

import html
import math
import re
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

import vosmeter
from tests.files.writing import encoded, rgb, save
from tests.protocols.layouts import LAYOUTS
from tests.reports.contents import Contents
from tests.reports.results import result, sequence
from tests.support.cli import run_cli
from vosmeter.files.conversions import Conversions
from vosmeter.reports.pictures.masks import read_masks, reopened
from vosmeter_common.protocols import PROTOCOLS


def band(left, right, value=1, *, height=28, width=56):
    labels = np.zeros((4, height, width), np.uint8)
    labels[:, :, left:right] = value
    return labels


@pytest.fixture
def shown(tmp_path):
    """The first object's opening frame from left to right, in 7 letters: missed, both, extra, or a dot."""

    def shown(scored, **masks):
        vosmeter.write_report(scored, tmp_path / "report.html", **masks)
        page = Contents(tmp_path / "report.html")
        if "masks-0" not in page.blocks:
            return None
        truth, prediction = page.masks(0)[page.objects[0]["opening"]]
        return "".join(".meb"[each] for each in (truth + 2 * prediction)[14, 4::8])

    return shown


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(("true_value", "predicted_value"), [(1, 1), (255, 255), (255, 1), (1, 255)])
def test_every_protocol_and_binary_form(shown, protocol, true_value, predicted_value):
    masks = {"truth": band(8, 32, true_value), "prediction": band(24, 40, predicted_value)}
    assert shown(vosmeter.evaluate(**masks, protocol=protocol), **masks) == ".mmbe.."


def test_a_proposal_is_shown_with_its_object_and_void_is_left_out(shown):
    masks = {"truth": band(8, 32) + band(32, 40, 255), "prediction": band(16, 48, 7) + band(48, 56, 1)}
    assert shown(vosmeter.evaluate(**masks, protocol="davis2017-unsupervised"), **masks) == ".mbb.e."


def _void_is_copied(truth, prediction):
    truth[2] = prediction[2] = band(0, 8, 255)[2]


def _only_the_start_is_binary(truth, prediction):
    truth *= 255
    prediction *= 255
    truth[2:, :, 48:] = prediction[2:, :, 48:] = 2


@pytest.mark.parametrize(
    ("protocol", "change"),
    [("vost", _void_is_copied), ("mosev2", _void_is_copied), ("sav", _only_the_start_is_binary)],
)
def test_255_means_what_it_meant_for_the_score(shown, protocol, change):
    masks = {"truth": band(8, 32), "prediction": band(24, 40)}
    change(**masks)
    assert shown(vosmeter.evaluate(**masks, protocol=protocol), **masks) == ".mmbe.."


def test_255_is_not_object_1_where_the_truth_goes_on_to_have_others(shown):
    masks = {"truth": band(8, 32), "prediction": band(24, 40, 255)}
    masks["truth"][3, :, 48:] = 2
    masks["prediction"][1:3, :, 48:] = 2
    assert shown(vosmeter.evaluate(**masks, protocol="vost"), **masks) == ".mmm..."


@pytest.mark.parametrize(
    ("form", "other_id"), [(rgb, 1), (lambda labels: np.dstack([labels] * 3), 128)], ids=["colours", "greys"]
)
def test_the_whole_sequence_tells_whether_a_grey_is_a_colour_of_the_palette(shown, form, other_id):
    truth, prediction = band(8, 32, 7), band(24, 40, 7)
    truth[0, :, 48:] = other_id
    truth[2] = prediction[2] = band(48, 56, other_id)[2]
    prediction[2, 0, 48] = 0
    sides = {"truth": truth, "prediction": prediction}
    masks = {side: [encoded(form(each)) for each in frames] for side, frames in sides.items()}
    assert shown(vosmeter.evaluate(**masks), **masks) == ".mmbe.."


def test_recorded_files_are_converted_again_and_drawn_over_the_video(shown, tmp_path):
    truth = save(tmp_path / "set/Annotations", {"clip": band(8, 32)}, encoded)
    video = band(0, 99, 128, height=40, width=80)
    save(tmp_path / "set/JPEGImages/clip", video, lambda frame: encoded(frame, "JPEG"), "{:05d}.jpg")
    prediction = save(tmp_path / "small", {"clip": band(12, 20, height=14, width=28)}, encoded)
    scored = vosmeter.evaluate(truth, prediction, resize=True)
    assert shown(scored, resize=True) == ".mmbe.."
    assert Contents(tmp_path / "report.html").blocks["video-0"].keys() == {"1", "2"}
    assert shown(scored) is None


def test_a_result_that_does_not_record_what_its_pixels_meant_is_pictured_too(shown):
    masks = {"truth": band(8, 32), "prediction": band(24, 40, 255)}
    earlier = [replace(each, meaning=None) for each in vosmeter.evaluate(**masks).sequences]
    assert shown(vosmeter.Result.of(earlier), **masks) == ".mmbe.."


@pytest.mark.parametrize("measure", "JFT")
def test_masks_that_changed_since_are_never_pictured(shown, tmp_path, measure):
    truth, prediction = save(tmp_path / "truth", band(8, 32)), save(tmp_path / "masks", band(24, 40))
    scored = vosmeter.evaluate(truth, prediction, measures=measure)
    assert shown(scored) == ".mmbe.."
    save(prediction, band(16, 40))
    assert shown(scored) is None
    with pytest.raises(vosmeter.InvalidInputError, match="not those that were scored"):
        shown(scored, prediction=prediction)


def test_a_mask_that_broke_since_is_named(shown, tmp_path):
    truth, prediction = save(tmp_path / "truth", band(8, 32)), save(tmp_path / "masks", band(24, 40))
    scored = vosmeter.evaluate(truth, prediction)
    broken = sorted((tmp_path / "masks").rglob("*.png"))[2]
    broken.write_bytes(broken.read_bytes()[:-20])
    with pytest.raises(vosmeter.InvalidInputError, match=r"frame 2.*truncated"):
        shown(scored, prediction=prediction)


def test_few_large_frames_are_read_ahead_of_their_picture():
    clip = [band(8, 32, height=2160, width=3840)[0]] * 8
    result = vosmeter.evaluate(clip, clip, "all-frames", measures="J")
    (pair,) = reopened(result, clip, clip, Conversions()).pairing.pairs
    pair.prediction = Mock(wraps=pair.prediction)
    next(read_masks(result.sequences[0], pair, range(8)))
    assert pair.prediction.read.call_count == 3


def test_every_scored_frame_of_both_methods_is_carried_pixel_for_pixel(tmp_path):
    """Noise has many runs a row, and steps that need both bytes. Under sav, A starts later than B."""
    truth, a, b = np.random.default_rng(0).integers(3, size=(3, 70, 5, 700), dtype=np.uint8)
    truth[:, :, 10:690] = truth[:4] = a[:4] = b[40] = 0
    masks = {"truth": truth, "prediction": b, "baseline_prediction": a}
    results = [vosmeter.evaluate(truth, each, "sav", measures="J") for each in (a, b)]
    vosmeter.write_report(results[1], tmp_path / "report.html", baseline=results[0], **masks)
    page = Contents(tmp_path / "report.html")
    for index, each in enumerate(page.objects):
        assert np.array_equal(page.masks(index), np.stack([truth, a, b], axis=1)[1:-1] == each["id"])
        assert [values["J"].count(None) for values in each["values"]] == [3, 0]


@pytest.mark.parametrize("protocol", LAYOUTS)
def test_each_benchmarks_objects_are_pictured_with_their_groups_and_text(tmp_path, protocol):
    scored = vosmeter.evaluate(*LAYOUTS[protocol](tmp_path), measures="J,F")
    objects = {(each.sequence, each.id): each for each in scored.objects}
    for baseline in (None, scored):
        vosmeter.write_report(scored, tmp_path / "report.html", baseline=baseline)
        page = Contents(tmp_path / "report.html")
        assert len(page.objects) == len(objects) and "<b>[" not in page.text
        assert re.search('"figure" data-measure="(.*?)"', page.text)[1] == html.escape(
            next(iter(scored.headline))
        )
        assert re.findall('data-only="group:(.*?)"', page.text) == list(scored.groups)
        for index, shown in enumerate(page.objects):
            each, masks = objects[shown["sequence"], shown["id"]], page.masks(index)
            assert (shown["text"], shown["frames"]) == (each.text or "", list(each.frames))
            assert [(a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, *_, b in masks] == list(
                each.j.values
            )


@pytest.fixture
def noisy(tmp_path):
    """A result whose masks and videos are noise, so that they are most of its page. The last is the worst."""
    rng = np.random.default_rng(0)
    truth = rng.random((66, 100, 100)) < 0.05
    save(tmp_path / "set/Annotations", dict.fromkeys("abc", truth), encoded)
    errors = {
        name: truth ^ (rng.random(truth.shape) < share)
        for name, share in zip("abc", (0.01, 0.02, 0.03), strict=True)
    }
    save(
        tmp_path / "video",
        dict.fromkeys("abc", rng.integers(255, size=(66, 100, 100, 3), dtype=np.uint8)),
        lambda frame: encoded(frame, "JPEG"),
        "{:05d}.jpg",
    )
    return vosmeter.evaluate(tmp_path / "set", save(tmp_path / "masks", errors, encoded), measures="J")


def test_past_the_budget_the_worst_objects_keep_their_pictures_and_the_page_says_so(noisy, tmp_path):
    def written(megabytes, **options):
        vosmeter.write_report(noisy, tmp_path / "report.html", max_megabytes=megabytes, **options)
        page = Contents(tmp_path / "report.html")
        assert len(page.text.encode()) < megabytes * 1e6
        assert [each["sequence"] for each in page.objects] == ["c", "b", "a"]
        return page, [sum(map(bool, page.blocks.get(f"masks-{index}", ()))) for index in range(3)]

    page, chunks = written(math.inf)
    assert chunks == [2, 2, 2] and "To stay under" not in page.text
    chunk = len(page.blocks["masks-0"][0]) / 1e6
    page, chunks = written(len(page.text) / 1e6 + 0.05 - 2.5 * chunk)
    assert chunks == [2, 1, 0]
    assert "masks of the 1 worst of 3 objects (and part of the next)" in page.text
    page, chunks = written(9 * chunk + 0.15, video=tmp_path / "video")
    assert chunks == [2, 2, 2] and "video frames, taken from the worst" in page.text
    counts = [len(page.blocks[f"video-{each['video']}"]) for each in page.objects]
    assert counts[0] > counts[2] == 1


def opening(tmp_path, *methods):
    scored, *baseline = [result(sequence("a", each)) for each in reversed(methods)]
    vosmeter.write_report(scored, tmp_path / "report.html", baseline=next(iter(baseline), None))
    (only,) = Contents(tmp_path / "report.html").objects
    return only["frames"][only["opening"]]


def test_an_object_opens_where_it_starts_to_fail_or_where_two_methods_differ_most(tmp_path):
    assert opening(tmp_path, {"J": [0.9, 0.8, 0.3, 0.1, 0.0, 0.9]}) == 3
    assert opening(tmp_path, {"T": [0.1, 0.7, 0.2]}) == 2
    assert opening(tmp_path, {"J": [0.9, 0.9, 0.2, 0.9]}, {"J": [0.6, 0.4, 0.8, 0.6]}) == 2


def test_an_object_does_not_open_on_a_speck(tmp_path):
    truth = np.concatenate([band(8, 32)] * 2)
    prediction = truth.copy()
    truth[2] = prediction[2] = prediction[5] = 0
    truth[2, 0, 0] = 1
    vosmeter.write_report(
        vosmeter.evaluate(truth, prediction), tmp_path / "r.html", truth=truth, prediction=prediction
    )
    (only,) = Contents(tmp_path / "r.html").objects
    assert only["frames"][only["opening"]] == 5


@pytest.mark.parametrize("home", ["/home/ada l/private", "C:/Users/ada l/private", "//host/ada l/private"])
def test_no_page_gives_away_a_folder(tmp_path, home):
    places = {"truth": f"{home}/DAVIS/Annotations/480p", "prediction": f"{home}/runs/exp7.zip"}
    scored = result(sequence("a", {"J": 0.5}), warnings=(f"{home}/DAVIS/meta.json is odd",), **places)
    for baseline in (None, scored):
        vosmeter.write_report(scored, tmp_path / "report.html", baseline=baseline)
        text = (tmp_path / "report.html").read_text("utf-8")
        assert "ada l" not in text and "private" not in text
        assert "Truth: DAVIS<" in text and "meta.json is odd" in text
        assert baseline or "<h1>exp7</h1>" in text


def test_a_report_never_replaces_its_result_or_a_mask_that_it_recorded(tmp_path):
    scored = vosmeter.evaluate(save(tmp_path / "truth", band(8, 32)), save(tmp_path / "masks", band(24, 40)))
    (tmp_path / "r.json").write_text(scored.to_json())
    for name in ("r.json", "masks/00001.png"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(vosmeter.InvalidInputError, match="would replace"):
            vosmeter.write_report(tmp_path / "r.json", tmp_path / name)
        assert "would replace" in run_cli("report", "r.json", "--html", name, cwd=tmp_path).stderr
        assert (tmp_path / name).read_bytes() == before
