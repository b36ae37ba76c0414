"""Masks in other files than a PNG for each frame."""

import io
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.files.boxes import CLEAN, ONE_CLEAN, ONE_PREDICTION, ONE_TRUTH, PREDICTION, TRUTH, doubled
from tests.files.outcomes import j_of, problem, problems
from tests.files.writing import encoded, npy, palette_png, rgb, save, write, zipped
from tests.support.png_writer import chunk
from vosmeter import Reason, evaluate, flicker
from vosmeter_common import limits
from vosmeter_common.masks import chunks, png


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def pages(masks):
    first, *others = map(Image.fromarray, masks)
    return encoded(first, "TIFF", save_all=True, append_images=others)


def video(path, pictures, codec="FFV1"):
    path.parent.mkdir(exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*codec), 24, pictures.shape[2:0:-1])
    for picture in pictures:
        writer.write(picture[..., ::-1] if picture.ndim == 3 else np.dstack([picture] * 3))
    writer.release()
    return path


FRAMES = {
    "npy": npy,
    "int64.npy": lambda each: npy(each.astype(">i8")),
    "float.npy": lambda each: npy(each[None].astype(np.float32)),
    "rgb.npy": lambda each: npy(rgb(each)),
    "npz": lambda each: npz(mask=each),
    "int32.tif": lambda each: encoded(each.astype(np.int32), "TIFF"),
    "wide.tif": lambda each: encoded(each.astype(np.uint16), "TIFF"),
    "pgm": lambda each: encoded(each, "PPM"),
    "bmp-called.png": lambda each: encoded(each, "BMP"),
}
STACKS = {
    "npy": npy,
    "channel.npy": lambda masks: npy(masks[:, None].astype(np.int64)),
    "rgb.npy": lambda masks: npy(rgb(masks)),
    "npz": lambda masks: npz(masks=masks, ids=np.arange(3)),
    "frames.npz": lambda masks: npz(**{f"frame_{number}": each for number, each in enumerate(masks)}),
    "tif": pages,
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_file_for_each_frame_is_read_as_a_png_is(tmp_path, truth, prediction, kind):
    options = FRAMES[kind], "{:05d}." + kind.split(".")[-1]
    assert j_of(evaluate(truth, save(tmp_path / "p", {"bear": PREDICTION}, *options))) == CLEAN
    assert j_of(evaluate(save(tmp_path / "t", {"bear": TRUTH}, *options), prediction)) == CLEAN


@pytest.mark.parametrize("name", ["bear", "video1"])
@pytest.mark.parametrize("kind", STACKS)
def test_a_stack_is_read_as_its_pngs_are(tmp_path, kind, name):
    truth, prediction = save(tmp_path / "t", {name: TRUTH}), save(tmp_path / "p", {name: PREDICTION})
    file = f"{name}.{kind.split('.')[-1]}"
    true_stack = write(tmp_path / "true" / file, STACKS[kind](TRUTH))
    stack = write(tmp_path / "predicted" / file, STACKS[kind](PREDICTION))
    for pair in [
        (truth, stack),
        (truth, zipped(stack.parent)),
        (true_stack.parent, prediction),
        (true_stack, stack),
    ]:
        assert j_of(evaluate(*pair)) == CLEAN
    assert flicker(stack).sequences[0].t == flicker(prediction).sequences[0].t


def test_a_stack_beside_folders_does_not_vanish_from_the_mean(truth, prediction):
    write(truth / "cows.npy", npy(TRUTH))
    write(truth / "statistics.npy", npy(np.zeros(4)))
    assert problem(truth, prediction).sequence == "cows"
    write(prediction / "cows.npz", npz(masks=PREDICTION))
    assert j_of(evaluate(truth, prediction)) == CLEAN * 2


def test_one_npz_may_hold_every_sequence(tmp_path):
    truth = save(tmp_path / "t", {"bear": TRUTH, "cows": TRUTH})
    assert (
        j_of(evaluate(truth, write(tmp_path / "all.npz", npz(bear=PREDICTION, cows=PREDICTION)))) == CLEAN * 2
    )


def test_a_stack_takes_the_truths_frame_numbers_only_if_it_is_as_long(tmp_path):
    truth = save(tmp_path / "t", {"bear": TRUTH}, numbers=range(5, 35, 5))
    assert j_of(evaluate(truth, write(tmp_path / "bear.npy", npy(PREDICTION)))) == CLEAN
    every_frame = PREDICTION[np.arange(31) // 5 - 1]
    assert j_of(evaluate(truth, write(tmp_path / "bear.npy", npy(every_frame)))) == CLEAN
    assert (
        "5 frames and the truth 6" in problem(truth, write(tmp_path / "bear.npy", npy(PREDICTION[1:]))).cause
    )


def test_probabilities_need_a_threshold_and_logits_are_refused(tmp_path):
    truth = save(tmp_path / "t", ONE_TRUTH * np.uint8(255), encoded)
    chances = np.where(ONE_PREDICTION, 0.501, 0.499) + np.where(ONE_PREDICTION, 1, -1) * np.arange(61) / 130
    stack = write(tmp_path / "p.npy", npy(chances))
    assert problems(truth, stack)[0].reason is Reason.NOT_LABELS
    assert j_of(evaluate(truth, stack, threshold=0.5)) == ONE_CLEAN
    assert "logits > 0" in problem(truth, write(stack, npy(chances - 0.5))).cause


def test_a_lossless_mask_video_is_read_as_its_pngs_are(tmp_path):
    truth, prediction = doubled(TRUTH), doubled(PREDICTION)
    folder = save(tmp_path / "t", {"bear": truth})
    for pictures in (prediction, rgb(prediction)):
        path = video(tmp_path / "p/bear.mkv", pictures)
        for each in (path, path.parent, zipped(path.parent)):
            assert j_of(evaluate(folder, each)) == CLEAN


def test_a_lossy_mask_video_needs_a_threshold_on_either_side(tmp_path):
    masks = np.array(
        [cv2.circle(np.zeros((96, 128), np.uint8), (50 + at, 45), 30, 255, -1) for at in range(6)]
    )
    folder, lossy = save(tmp_path / "t", masks, encoded), video(tmp_path / "clip.mp4", masks, "mp4v")
    for pair in [(folder, lossy), (lossy, folder)]:
        assert problems(*pair)[0].reason is Reason.NOT_LABELS
        assert evaluate(*pair, threshold=0.5).j.mean > 0.999


def test_ids_in_a_lossy_video_or_webp_are_refused(tmp_path):
    def lossy(labels):
        Image.fromarray(labels).save(file := io.BytesIO(), "WEBP")
        return file.getvalue()

    truth = save(tmp_path / "t", doubled(TRUTH))
    webp = save(tmp_path / "p", doubled(PREDICTION), lossy, name="{}.webp")
    for path in (webp, video(tmp_path / "clip.mp4", doubled(PREDICTION), "mp4v")):
        assert {each.reason for each in (*problems(truth, path), *problems(path, truth))} == {
            Reason.NOT_LABELS
        }
    white = save(tmp_path / "w", ONE_PREDICTION * np.uint8(255), lossy, name="{}.webp")
    assert j_of(evaluate(save(tmp_path / "one", ONE_TRUTH), white, threshold=0.5)) == ONE_CLEAN


@pytest.mark.parametrize(("white", "faint"), [(0.9, 0.004), (0.9, 0.5), (255, 1), (65535, 200), (1, 0)])
def test_a_faint_frame_of_an_array_stays_below_the_threshold(tmp_path, white, faint):
    is_absent = (np.arange(6) == 2)[:, None, None]
    truth = save(tmp_path / "t", ONE_TRUTH * ~is_absent)
    stack = write(tmp_path / "p.npy", npy(ONE_TRUTH * np.where(is_absent, faint, white)))
    assert evaluate(truth, stack, threshold=0.5).j.mean == 1


@pytest.mark.parametrize("file", ["dog/frame1.mat", "dog/notes/a.txt", "dog.zip"])
def test_a_true_sequence_without_a_readable_mask_does_not_drop_out(tmp_path, file):
    write((truth := save(tmp_path / "t", {"bear": TRUTH})) / file, "?")
    prediction = save(tmp_path / "p", {"bear": PREDICTION, "dog": PREDICTION})
    assert problem(truth, prediction).sequence == "dog"
    assert evaluate(truth, prediction, sequences="bear").provenance.left_out == ("dog",)


def test_clips_to_watch_beside_the_masks_are_ignored(truth, prediction):
    for path in (
        truth / "demo.mp4",
        prediction / "bear.mp4",
        prediction / "bear/0.mp4",
        prediction / "bear/v2.gif",
    ):
        write(path, b"not read")
    assert j_of(evaluate(truth, prediction)) == CLEAN


@pytest.mark.parametrize("suffix", ["exr", "bmp", "mat", "npy"])
def test_a_numbered_file_that_cannot_be_read_is_a_problem(truth, prediction, suffix):
    for side in (truth, prediction):
        save(side / "cows", TRUTH, lambda _: b"v/1\x01 and so on", "{:05d}." + suffix)
    first = problems(truth, prediction)[0]
    assert (first.reason, first.path) == (Reason.CORRUPT_MASK, f"{truth}/cows/00000.{suffix}")


def test_pickles_are_never_opened_and_huge_stacks_are_refused(tmp_path, truth, monkeypatch):
    assert "pickled" in problem(truth, write(tmp_path / "bear.npy", npy(np.array({"bear": 1})))).cause
    assert "(frames, height, width)" in problem(truth, write(tmp_path / "bear.npy", npy(TRUTH[0]))).cause
    monkeypatch.setattr(limits, "MAX_STACK_BYTES", PREDICTION.nbytes - 1)
    assert problem(truth, write(tmp_path / "bear.npz", npz(masks=PREDICTION))).reason is Reason.MASK_TOO_LARGE


@pytest.mark.parametrize("subfolder", ["gt", "final"])
def test_a_video_that_lost_its_subfolder_of_masks_is_a_problem(tmp_path, subfolder):
    for name in "abc":
        save(tmp_path / "t" / name / "frames", TRUTH, lambda each: encoded(each, "JPEG"), "{}.jpg")
        save(tmp_path / "p" / name / "out", PREDICTION)
    for name in "ab":
        save(tmp_path / "t" / name / subfolder, TRUTH)
    assert problem(tmp_path / "t", tmp_path / "p").sequence == "c"
    assert j_of(evaluate(tmp_path / "t", tmp_path / "p", sequences="a,b")) == CLEAN * 2


@pytest.mark.parametrize("has_zlib_symbols", [True, False])
@pytest.mark.parametrize("form", [palette_png, lambda each: encoded(rgb(each))], ids=["palette", "rgb"])
def test_long_notes_in_a_png_are_passed_over(tmp_path, truth, form, has_zlib_symbols, monkeypatch):
    if not has_zlib_symbols:
        monkeypatch.setattr(png, "ZLIB", png.ZLIB[:0])
        monkeypatch.setattr(chunks, "ZLIB", png.ZLIB)
    long = zlib.compress(b"a" * 2**21)
    notes = (
        chunk(b"zTXt", b"Workflow\0\0" + long) + chunk(b"iCCP", b"Profile\0\0" + long) + chunk(b"pHYs", b"")
    )

    def with_notes(labels):
        data = form(labels)
        return data[:33] + notes + data[33:-12] + notes + data[-12:]

    assert j_of(evaluate(truth, save(tmp_path / "p", {"bear": PREDICTION}, with_notes))) == CLEAN
    large = save(tmp_path / "p", {"bear": doubled(PREDICTION)}, with_notes)
    assert j_of(evaluate(truth, large, resize=True, threshold=0.5, channel="alpha")) == CLEAN
