"""Figures and clips."""

import sys

import cv2
import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.files.writing import encoded, save, write
from tests.protocols import layouts
from tests.protocols.layouts import LAYOUTS
from tests.reports.results import sequence
from tests.support.cli import run_cli
from tests.support.programs import output_of
from vosmeter.reports.pictures.colours import BACKDROP, BRIGHTNESS, COLOURS, SATURATION
from vosmeter.reports.pictures.series import series_of, telling_frames
from vosmeter.reports.render.lettering import label
from vosmeter.reports.render.painting import Painter, muted, object_colour

HEIGHT, WIDTH = 135, 240


def boxes(*shifts):
    """Two objects side by side, moved to the right by so much on each frame."""
    labels = np.zeros((len(shifts), HEIGHT, WIDTH), np.uint8)
    for frame, shift in zip(labels, shifts, strict=True):
        frame[60:110, 20 + shift : 80 + shift], frame[70:120, 130 + shift : 170 + shift] = 1, 2
    return labels


TRUTH, GOOD, BAD = boxes(*[0] * 8), boxes(*[2] * 8), boxes(2, 2, 2, 2, 30, 2, 9, 2)


def panels(figure, rows, columns):
    """The pictures of a figure without a video, as (rows, columns, height, width, 3)."""
    pixels = np.asarray(figure)
    is_backdrop = (pixels == BACKDROP).all(axis=2)
    left = np.argwhere(is_backdrop)[0, 1]
    grid = np.pad(pixels[is_backdrop[:, left], left:], ((0, 0), (0, 2), (0, 0)))
    return grid.reshape(rows, HEIGHT, columns, WIDTH + 2, 3).swapaxes(1, 2)[:, :, :, :WIDTH]


def where(panel, colour):
    return (panel == colour).all(axis=2)


@pytest.fixture
def folder(tmp_path):
    for name, masks in {"set/Annotations": TRUTH, "good/masks": GOOD, "bad/masks": BAD}.items():
        save(tmp_path / name, {"one": masks, "two": masks[:3]})
    video = np.broadcast_to(np.uint8([200, 100, 100]), (8, 90, 160, 3))
    save(tmp_path / "video/one", video, lambda frame: encoded(frame, "JPEG"), "{:05d}.jpg")
    return tmp_path


def test_a_figure_shows_each_methods_errors_on_the_frames_where_they_differ_most():
    found = panels(vosmeter.render(TRUTH, GOOD, BAD, columns=2, size=WIDTH), 3, 2)
    for row, masks in zip(found, (TRUTH, GOOD, BAD), strict=True):
        for panel, number in zip(row, (4, 6), strict=True):
            true, predicted = TRUTH[number] > 0, masks[number] > 0
            expected = {"both": true & predicted, "missed": true & ~predicted, "extra": predicted & ~true}
            for kind, pixels in expected.items():
                assert np.array_equal(where(panel, COLOURS[kind].rgb), pixels)


def runs_of(mask):
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    return np.ascontiguousarray(np.c_[rows[::2], columns.reshape(-1, 2)], np.int32)


@pytest.mark.parametrize("seed", range(3))
def test_over_a_video_a_region_is_translucent_inside_a_solid_outline(seed):
    rng = np.random.default_rng(seed)
    true, predicted = (rng.random((2, 5, 7)) < 0.5).repeat(4, axis=1).repeat(3, axis=2)
    video = rng.integers(256, size=(20, 21, 3), dtype=np.uint8)
    luma = video @ [[0.213], [0.715], [0.072]]
    expected = muted(video).astype(float)
    assert expected == pytest.approx(BRIGHTNESS * (SATURATION * video + (1 - SATURATION) * luma), abs=2)
    for kind, mask in {
        "both": true & predicted,
        "missed": true > predicted,
        "extra": true < predicted,
    }.items():
        is_inside = cv2.erode(
            np.uint8(mask), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), borderValue=0
        )
        opacity = np.where(is_inside, COLOURS[kind].opacity, mask)[..., None]
        expected += opacity * (COLOURS[kind].rgb - expected)
    painter = Painter((21, 20), (0, 0, 21, 20), (21, 20), muted(video))
    assert painter.errors({1: runs_of(true)}, {1: runs_of(predicted)}) == pytest.approx(expected, abs=1)


def test_a_dark_line_parts_two_objects_that_touch():
    objects = {1: np.int32([[0, 0, 2]]), 2: np.int32([[0, 2, 4]])}
    panel = Painter((4, 1), (0, 0, 4, 1), (4, 1), None).errors(objects, objects)
    assert where(panel, COLOURS["both"].rgb).tolist() == [[True, False, True, True]]


@pytest.mark.filterwarnings("ignore:.*look permuted")
def test_swapped_objects_are_errors_unless_the_protocol_matches_them():
    swapped = np.choose(TRUTH, np.uint8([0, 2, 1]))
    for protocol, kind in {"davis2017": "extra", "davis2017-unsupervised": "both"}.items():
        found = panels(vosmeter.render(TRUTH, swapped, frames=[3], size=WIDTH, protocol=protocol), 2, 1)
        assert np.array_equal(where(found[1, 0], COLOURS[kind].rgb), TRUTH[3] > 0)


def test_chosen_objects_get_their_own_colours_and_a_prompt_frame_shows_the_truth_alone():
    found = panels(
        vosmeter.render(TRUTH, BAD, frames=[4, 0], objects=[2], colours="objects", size=WIDTH), 2, 2
    )
    expected = [[TRUTH[4], TRUTH[0]], [BAD[4], 0 * BAD[0]]]
    for place in np.ndindex(2, 2):
        assert np.array_equal(where(found[place], object_colour(2)), np.array(expected)[place] == 2)
        assert not where(found[place], object_colour(1)).any()


def test_zoom_fills_a_panel_with_the_objects():
    found = panels(vosmeter.render(TRUTH, TRUTH, frames=[1], objects=[2], zoom=True, size=WIDTH), 2, 1)
    rows = (found[0, 0] == COLOURS["both"].rgb).all(axis=2).any(axis=1)
    assert rows.sum() == pytest.approx(HEIGHT / 1.3, abs=2)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("protocol", LAYOUTS)
def test_each_benchmarks_files_are_drawn_as_they_were_scored(tmp_path, protocol):
    files = LAYOUTS[protocol](tmp_path)
    scored = vosmeter.evaluate(*files, measures="J")
    first = scored.objects[0]
    figure = vosmeter.render(
        *files, sequence=first.sequence, objects=[first.id], frames=first.frames[1:2], size=320
    )
    both, missed, extra = (where(np.asarray(figure)[:-40], each.rgb).sum() / 100 for each in COLOURS.values())
    both -= (layouts.TRUTH[0] == 1).sum()  # the truth's own panel
    assert both / (both + missed + extra) == first.j.values[1]


@pytest.mark.parametrize(
    ("stems", "pictures"),
    [
        (None, "1.jpg 2.jpg 3.jpg 4.jpg 5.jpg"),
        (None, "0.PNG 1.PNG 2.PNG 3.PNG 4.PNG 5.PNG"),
        (list("edcba"), "e.jpg d.jpg c.jpg b.jpg a.jpg"),
    ],
)
def test_each_frame_gets_its_own_picture(tmp_path, stems, pictures):
    files = layouts.mevis(tmp_path, stems=stems)
    for number, name in enumerate(pictures.split()):
        write(files[0] / "JPEGImages/a" / name, encoded(np.full((24, 32), 50 * number, np.uint8), "JPEG"))
    figure = vosmeter.render(*files, sequence="a/0", frames=[1], colours="objects")
    assert figure.getpixel((figure.width - 5, 100)) == pytest.approx((50, 50, 50), abs=2)


def test_a_video_of_16_bits_keeps_its_greys(tmp_path):
    save(tmp_path, np.full((8, 9, 16), 100 * 257, np.uint16), encoded)
    figure = vosmeter.render(TRUTH, GOOD, frames=[1], colours="objects", video=tmp_path)
    assert figure.getpixel((figure.width - 5, 100)) == (100, 100, 100)


def test_the_default_frames_keep_apart():
    dip = 1 - np.exp(-(((np.arange(1, 61) - 30) / 9) ** 2))
    assert telling_frames(series_of([sequence("a", {"J": dip})]), 3) == [20, 30, 40]
    assert telling_frames(series_of([sequence("a", {"J": [0.5, 0.5]})]), 3) == [1, 2]


def test_long_names_that_differ_at_the_end_are_told_apart():
    one, other = (label("method-" * 30 + end, 20, 300, (0, 0, 0), (255, 255, 255)) for end in "12")
    assert one.width <= 300 and one.tobytes() != other.tobytes()


def test_the_command_writes_a_png_and_a_pdf_over_the_video(folder):
    for name in ("figure.png", "figure.pdf"):
        arguments = f"render set good bad --sequence one --frames 1,4 --video video --out out/{name}"
        assert run_cli(*arguments.split(), cwd=folder).returncode == 0
    masks = (folder / name for name in ("set", "good", "bad"))
    expected = vosmeter.render(
        *masks, sequence="one", frames=[1, 4], names=["good", "bad"], video=folder / "video/one"
    )
    assert np.array_equal(Image.open(folder / "out/figure.png"), expected)
    assert expected.getpixel((expected.width - 5, 100)) == pytest.approx((104, 80, 80), abs=3)  # muted
    assert "Page size:       504 x " in output_of("pdfinfo", folder / "out/figure.pdf")


def test_a_fix_is_worded_for_the_command_or_the_function(folder):
    save(folder / "small", {"one": GOOD[:, ::3, ::3]})
    with pytest.raises(vosmeter.InvalidInputError, match="resize=True"):
        vosmeter.render(folder / "set", folder / "small", sequence="one")
    assert (
        "--resize"
        in run_cli("render", "set", "small", "--sequence", "one", "--out", "a.png", cwd=folder).stderr
    )


def test_the_command_passes_on_what_scoring_warns_of(folder):
    done = run_cli("render", "good", "good", "--sequence", "two", "--out", "figure.png", cwd=folder)
    assert done.stderr == "Warning: masks: the truth and the prediction are the same files\n"


@pytest.mark.parametrize("ending", ["mp4", "webm", "avi"])
def test_a_clip_has_every_scored_frame_side_by_side(tmp_path, ending):
    assert vosmeter.render(TRUTH, GOOD, BAD, out=tmp_path / f"clip.{ending}", size=WIDTH, fps=10) is None
    capture = cv2.VideoCapture(str(tmp_path / f"clip.{ending}"))
    assert capture.get(cv2.CAP_PROP_FPS) == 10
    frames = np.array([capture.read()[1] for _ in range(6)], int)[..., ::-1]
    assert capture.read()[1] is None
    spots = frames[:, 100, [40, 243 + 40, 486 + 40]]
    is_missed = (abs(spots - COLOURS["missed"].rgb) < 25).all(axis=2)
    is_right = (abs(spots - COLOURS["both"].rgb) < 25).all(axis=2)
    assert np.argwhere(is_missed).tolist() == np.argwhere(~is_right).tolist() == [[3, 2]]
    scores = frames[:, :12, 486 + 120 :]
    assert abs(scores[2] - scores[1]).max() < 80 < abs(scores[3] - scores[2]).max()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sequence": None}, "several sequences: one, two. Name one with sequence="),
        ({"sequence": "three"}, "no such sequence"),
        ({"frames": [1, 99]}, "no frame 99; it has 0, 1"),
        ({"frames": []}, "one or more frames"),
        ({"frames": [1] * 1000}, "choose fewer frames"),
        ({"objects": [3]}, "no object 3; it has 1, 2"),
        ({"names": ["a", "b"]}, "one name for each"),
        ({"out": "figure.gif"}, "ends in .png"),
        ({"out": "good/masks/one/00001.png"}, "would replace a file of the input"),
        ({"video": "good"}, "no video frames"),
        ({"video": "video/one/00000.jpg"}, "a folder of frames"),
        ({"out": "clip.mp4"}, r"vosmeter\[vision\]"),
    ],
)
def test_a_mistake_is_named_and_loses_no_file(folder, monkeypatch, options, cause):
    monkeypatch.chdir(folder)
    monkeypatch.setitem(sys.modules, "cv2", None)
    (folder / "figure.png").write_text("earlier")
    before = {each: each.read_bytes() for each in folder.rglob("*.*")}
    with pytest.raises(vosmeter.VosmeterError, match=cause):
        vosmeter.render("set", "good", **{"sequence": "one", "out": "figure.png"} | options)
    assert {each: each.read_bytes() for each in folder.rglob("*.*")} == before
