"""Names, wrappers, zips and links; and what is missing."""

import itertools
import struct
import zipfile
import zlib

import numpy as np
import pytest

from tests.files.boxes import CLEAN, PREDICTION, TRUTH, clip
from tests.files.outcomes import j_of, problem, problems, scores
from tests.files.writing import encoded, palette_png, save, write, zipped
from vosmeter import Reason, evaluate


@pytest.mark.parametrize("name", ["{}.png", "{:05d}.png", "frame_{:04d}.PNG", "cam2_{:03d}_480p.png"])
def test_frames_pair_by_number_in_numeric_order(tmp_path, name):
    numbers = [0, 2, 9, 10, 11, 100]
    truth = save(tmp_path / "t", TRUTH, numbers=numbers)
    prediction = save(tmp_path / "p", PREDICTION, name=name, numbers=numbers)
    save(prediction, TRUTH[:2], name=name, numbers=[1, 3])
    result = evaluate(truth, prediction)
    assert (j_of(result), result.objects[0].frames) == (CLEAN, (2, 9, 10, 11))
    (prediction / name.format(9)).unlink()
    assert problem(truth, prediction).path == f"{prediction}/{name.format(9)}"


@pytest.mark.parametrize("name", ["2.png", "00002 copy.png", "overlay_00002.png", "00002 (1).png"])
def test_two_files_for_one_frame_are_refused_by_name(truth, prediction, name):
    write(prediction / "bear" / name, palette_png(TRUTH[2]))
    found = problem(truth, prediction)
    assert (found.reason, found.sequence) == (Reason.BAD_LAYOUT, "bear") and name in found.cause


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped])
def test_junk_is_ignored(truth, prediction, pack):
    junk = [
        ".DS_Store",
        "results.csv",
        "plot1.png",
        "logs/log.txt",
        "__MACOSX/bear/._00001.png",
        ".git/a/1.png",
    ]
    junk += [
        f"bear/{name}" for name in ("._00001.png", "Thumbs.db", "a.png", "00001.jpg", "overlay/00001.png")
    ]
    for root in (truth, prediction):
        for name in junk:
            write(root / name, b"junk")
    result = evaluate(pack(truth), pack(prediction))
    assert (j_of(result), result.provenance.extra_sequences) == (CLEAN, ())


@pytest.mark.parametrize("wrappers", ["", "a/", "results/2024/7/480p/", "Annotations/"])
def test_the_root_is_found_in_folders_and_zips(tmp_path, wrappers):
    save(tmp_path / "t" / wrappers, {"bear": TRUTH, "dog": TRUTH})
    save(tmp_path / "p" / wrappers, {"bear": PREDICTION, "dog": PREDICTION})
    assert j_of(evaluate(tmp_path / "t", tmp_path / "p")) == CLEAN * 2
    result = evaluate(zipped(tmp_path / "t"), zipped(tmp_path / "p"))
    assert (j_of(result), result.provenance.prediction) == (CLEAN * 2, f"{tmp_path}/p.zip/{wrappers}"[:-1])


@pytest.mark.parametrize(
    "options", [{"separator": "\\"}, {"prefix": "./"}, {"prefix": "/"}, {"prefix": "../"}]
)
def test_zips_as_other_tools_spell_them(truth, prediction, options):
    assert j_of(evaluate(truth, zipped(prediction, **options))) == CLEAN


def test_a_sequence_may_be_given_by_its_own_folder(tmp_path, truth, prediction, monkeypatch):
    other_name = save(tmp_path / "out", PREDICTION)
    save(prediction / "dog", TRUTH)
    monkeypatch.chdir(truth / "bear")
    for pair in [(".", other_name), (".", zipped(other_name)), ("../bear/", prediction), (truth, other_name)]:
        result = evaluate(*pair)
        assert (j_of(result), result.sequences[0].name) == (CLEAN, "bear")


def test_one_predicted_sequence_given_by_its_folder_narrows_the_set_on_record(truth, prediction):
    save(truth / "dog", TRUTH)
    result = evaluate(truth, prediction / "bear")
    assert (j_of(result), result.provenance.left_out) == (CLEAN, ("dog",))
    assert problem(truth, prediction).reason is Reason.MISSING_SEQUENCE


def test_two_candidates_are_listed_and_either_can_be_passed(tmp_path, truth):
    save(tmp_path / "p", {"a/bear": PREDICTION, "b/bear": TRUTH, "c/dog": TRUTH})
    archive = zipped(tmp_path / "p")
    assert problem(truth, archive).cause.endswith(f"pass one of {archive}/a, {archive}/b")
    assert j_of(evaluate(truth, archive / "a")) == CLEAN
    assert f"{archive}/c" in problem(archive, truth).cause


def test_video_frames_beside_the_masks_are_no_candidate(tmp_path, prediction):
    save(tmp_path / "t/masks/bear", TRUTH)
    save(tmp_path / "t/images/bear", TRUTH, lambda mask: encoded(mask, "JPEG"), "{}.jpg")
    assert j_of(evaluate(tmp_path / "t", prediction)) == CLEAN


def test_links_are_followed_and_loops_end(tmp_path, truth, prediction):
    root = tmp_path / "linked" / "run"
    root.mkdir(parents=True)
    (root / "bear").symlink_to(prediction / "bear")
    (root.parent / "latest").symlink_to(root)
    (root / "loop").symlink_to(root.parent)
    assert j_of(evaluate(truth, root.parent)) == CLEAN


@pytest.mark.parametrize("make", [lambda path: path.mkdir(), lambda path: path.symlink_to("gone")])
def test_a_true_sequence_without_masks_does_not_drop_out_unseen(truth, prediction, make):
    make(truth / "dog")
    found = problem(truth, prediction)
    assert (found.reason, found.path) == (Reason.NOTHING_TO_SCORE, f"{truth}/dog")


def test_a_broken_link_to_a_frame_is_named(truth, prediction):
    file = prediction / "bear/00002.png"
    file.unlink()
    file.symlink_to("gone")
    found = problem(truth, prediction)
    assert (found.reason, found.path) == (Reason.UNREADABLE, str(file))


@pytest.mark.parametrize("gone", [[0], [5], [0, 5]])
def test_frames_that_are_not_scored_need_no_file(truth, prediction, gone):
    clean = scores(evaluate(truth, prediction))
    for number in gone:
        (prediction / f"bear/{number:05d}.png").unlink()
    assert scores(evaluate(truth, prediction)) == clean
    assert [each.frame for each in problems(truth, prediction, "all-frames")] == gone


def test_extra_frames_are_never_read_and_extra_sequences_are_listed(truth, prediction):
    for name in ("bear/00000.png", "bear/00005.png", "bear/00006.png", "dog/00001.png"):
        write(prediction / name, b"never read")
    result = evaluate(truth, prediction)
    assert (j_of(result), result.provenance.extra_sequences) == (CLEAN, ("dog",))


def test_all_that_is_missing_or_bad_comes_at_once(tmp_path, client):
    names = ["a", "b", "c", "d", "e", "f", "g"]
    truth = save(tmp_path / "t", dict.fromkeys(names, TRUTH))
    prediction = save(tmp_path / "p", dict.fromkeys(names[2:], PREDICTION))
    for name in ("c/00001.png", "c/00004.png", "g/00002.png"):
        (prediction / name).unlink()
    write(prediction / "c/00002.png", b"broken")
    write(prediction / "d/00003.png", palette_png(clip((1, 9))[3]))
    found = [
        (each.reason, each.path.removeprefix(f"{prediction}/"))
        for each in problems(truth, prediction, client=client)
    ]
    assert found == [
        (Reason.MISSING_SEQUENCE, "a"),
        (Reason.MISSING_SEQUENCE, "b"),
        (Reason.MISSING_FRAME, "c/00001.png"),
        (Reason.MISSING_FRAME, "c/00004.png"),
        (Reason.CORRUPT_MASK, "c/00002.png"),
        (Reason.UNKNOWN_ID, "d/00003.png"),
        (Reason.MISSING_FRAME, "g/00002.png"),
    ]
    result = evaluate(truth, prediction, sequences="e, f", client=client)
    assert (j_of(result), result.provenance.left_out) == (CLEAN * 2, ("a", "b", "c", "d", "g"))


@pytest.mark.parametrize(("true_start", "predicted_start"), [(0, 1001), (0, 1), (1, 0), (0, 3)])
def test_numbers_that_do_not_line_up_are_refused_with_their_offset(tmp_path, true_start, predicted_start):
    truth = save(tmp_path / "t", TRUTH, numbers=range(true_start, true_start + 6))
    prediction = save(tmp_path / "p", PREDICTION, numbers=range(predicted_start, predicted_start + 6))
    offset = predicted_start - true_start
    for wrong in (None, -offset, offset + 1 or 5):
        found = problem(truth, prediction, frame_offset=wrong)
        assert found.reason is Reason.FRAME_OFFSET and f"frame_offset={offset}." in found.fix
    result = evaluate(truth, prediction, frame_offset=offset)
    assert j_of(result) == CLEAN
    assert result.provenance.conversions == (f"prediction: frame numbers shifted by the offset {offset}",)


def test_an_offset_of_0_vouches_for_the_numbers(tmp_path, truth):
    prediction = save(tmp_path / "p/bear", np.roll(PREDICTION, -1, axis=0), numbers=range(1, 7))
    assert j_of(evaluate(truth, prediction, frame_offset=0)) == CLEAN


def test_an_offset_that_the_ends_disagree_on_is_not_prescribed(tmp_path, truth):
    prediction = save(tmp_path / "p/bear", PREDICTION[1:], numbers=range(1002, 1007))
    assert problem(truth, prediction).cause.endswith("1002 at the start and 1001 at the end")


def test_truth_with_nothing_to_score_is_named_by_sequence(tmp_path):
    truth = save(tmp_path / "t", {"prompt": TRUTH[:1], "two": TRUTH[:2], "empty": TRUTH * 0, "good": TRUTH})
    prediction = save(
        tmp_path / "p", {"prompt": PREDICTION, "two": PREDICTION, "empty": TRUTH * 0, "good": PREDICTION}
    )
    found = [(each.reason, each.sequence) for each in problems(truth, prediction)]
    assert found == [(Reason.NOTHING_TO_SCORE, name) for name in ("empty", "prompt", "two")]


def test_paths_that_hold_no_masks_are_named(tmp_path, truth):
    for path, reason in [
        (tmp_path / "absent", Reason.NOT_FOUND),
        (zipped(truth) / "absent", Reason.NOT_FOUND),
        (write(tmp_path / "notes/bear/00001.txt", b"").parents[1], Reason.BAD_LAYOUT),
        (write(tmp_path / "results.tar", b"not a zip"), Reason.UNREADABLE),
        (write(tmp_path / "result.json", "{}"), Reason.BAD_LAYOUT),
    ]:
        found = problem(truth, path)
        assert (found.reason, found.path) == (reason, str(path))


def test_plots_beside_the_sequences_are_not_frames(truth, prediction):
    save(prediction, PREDICTION, name="plot_{}.png")
    assert j_of(evaluate(truth, prediction)) == CLEAN


def test_a_missing_frame_does_not_hide_an_unknown_id(tmp_path, truth):
    stray = PREDICTION.copy()
    stray[2, 0, 0] = 9
    prediction = save(tmp_path / "p", {"bear": stray})
    (prediction / "bear/00001.png").unlink()
    found = [(each.reason, each.frame) for each in problems(truth, prediction)]
    assert found == [(Reason.MISSING_FRAME, 1), (Reason.UNKNOWN_ID, 2)]


@pytest.mark.parametrize(
    ("system", "encoding", "has_field"),
    [(3, "utf-8", False), (3, "utf-8", True), (19, "utf-8", False), (0, "cp437", False)],
)
def test_a_zip_that_does_not_flag_its_names_as_utf_8_has_them_in_its_makers_encoding(
    tmp_path, system, encoding, has_field
):
    stored = "bär-café".encode(encoding)
    stand_in = "x" * len(stored)  # zipfile itself would set the flag
    path = tmp_path / "p.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for sequence, (number, mask) in itertools.product((stand_in, "dog"), enumerate(PREDICTION)):
            entry = zipfile.ZipInfo(f"{sequence}/{number}.png")
            entry.create_system = system
            if has_field and sequence == stand_in:  # Info-ZIP's Unicode Path
                name = stored + f"/{number}.png".encode()
                entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(name)) + name
            archive.writestr(entry, palette_png(mask))
    path.write_bytes(path.read_bytes().replace(stand_in.encode(), stored))
    assert j_of(evaluate(save(tmp_path / "t", {"bär-café": TRUTH, "dog": TRUTH}), path)) == CLEAN * 2
