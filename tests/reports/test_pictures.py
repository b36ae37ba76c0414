"""The pictures show the pixels that were scored. Each is checked against its frame's J as it is drawn."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.files.writing import encoded, rgb, save
from tests.reports.results import result, sequence
from vosmeter.reports.html.worst import worst_frames
from vosmeter_common.protocols import PROTOCOLS


def band(left, right, value=1, *, height=28, width=56):
    labels = np.zeros((4, height, width), np.uint8)
    labels[:, :, left:right] = value
    return labels


def letter(red, _green, blue):
    if abs(red - blue) > 80:
        return "e" if red > blue else "m"
    return "b" if red > 140 else "v" if red > 50 else "."


@pytest.fixture
def shown(tmp_path):
    """The first picture from left to right, in 7 letters: missed, both, extra, video, or a dot."""

    def shown(scored, **masks):
        vosmeter.write_report(scored, tmp_path / "report.html", **masks)
        found = re.search(r'<img src="data:image/jpeg;base64,(.*?)"', (tmp_path / "report.html").read_text())
        if found is None:
            return None
        picture = Image.open(io.BytesIO(base64.b64decode(found[1])))
        return "".join(letter(*picture.getpixel((40 + 80 * step, 140))) for step in range(7))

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
    assert shown(scored, resize=True) == "vmmbevv"
    assert shown(scored) is None


def test_masks_that_changed_since_are_never_pictured(shown, tmp_path):
    truth, prediction = save(tmp_path / "truth", band(8, 32)), save(tmp_path / "masks", band(24, 40))
    scored = vosmeter.evaluate(truth, prediction)
    save(prediction, band(16, 40))
    assert shown(scored) is None
    with pytest.raises(vosmeter.InvalidInputError, match="not those that were scored"):
        shown(scored, prediction=prediction)


def test_every_sequence_gets_a_place_before_any_gets_two():
    clips = [sequence(f"s{i:02d}", *[{"J": [0.9, i / 20, 0.8]}] * 2) for i in range(14)]
    frames = worst_frames(result(*clips).objects)
    assert [(each.object.sequence, each.number) for each in frames] == [(f"s{i:02d}", 2) for i in range(12)]


def test_with_t_alone_the_highest_is_the_worst():
    assert worst_frames(result(sequence("a", {"T": [0.1, 0.7, 0.2]})).objects)[0].number == 2
