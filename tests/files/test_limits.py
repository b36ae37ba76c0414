"""Each limit on files, at its edge and just past it."""

import struct
import tracemalloc
import zipfile

import pytest

from tests.files.boxes import CLEAN, PREDICTION, TRUTH
from tests.files.outcomes import j_of, problem
from tests.files.writing import palette_png, save, write, zipped
from vosmeter import Reason, evaluate
from vosmeter_common import limits

FRAME = "bear/00002.png"


def with_frame(prediction, data, method=zipfile.ZIP_DEFLATED):
    (prediction / FRAME).unlink()
    path = zipped(prediction)
    with zipfile.ZipFile(path, "a", method) as archive:
        archive.writestr(FRAME, data)
    return path


def patch_last_entry(path, offset, layout, value):
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("limit", "needed"),
    [
        ("MAX_ARCHIVE_ENTRIES", len),
        ("MAX_ARCHIVE_BYTES", lambda entries: sum(each.file_size for each in entries)),
        ("MAX_FOLDERS", lambda entries: 2),
    ],
)
def test_limits_of_a_zip(truth, prediction, monkeypatch, limit, needed):
    path = zipped(prediction, prefix="wrapper/")
    with zipfile.ZipFile(path) as archive:
        edge = needed(archive.infolist())
    monkeypatch.setattr(limits, limit, edge)
    assert j_of(evaluate(truth, path)) == CLEAN
    monkeypatch.setattr(limits, limit, edge - 1)
    found = problem(truth, path)
    assert (found.reason, found.path) == (Reason.ARCHIVE_TOO_LARGE, str(path))


@pytest.mark.parametrize(
    ("entries", "padding", "cause"),
    [
        (limits.MAX_ARCHIVE_ENTRIES + 1, 0, "1,000,001 entries"),
        (0, limits.MAX_ARCHIVE_DIRECTORY_BYTES + 1, "directory"),
    ],
)
def test_a_huge_directory_is_refused_before_it_is_parsed(tmp_path, truth, entries, padding, cause):
    with (tmp_path / "huge.zip").open("wb") as file:
        file.write(b"PK\x01\x02".ljust(46, b"\xff") * entries)
        size = file.seek(padding, 1)
        file.write(struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, size, 0, 0))
    found = problem(truth, file.name)
    assert found.reason is Reason.ARCHIVE_TOO_LARGE and cause in found.cause


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped])
def test_nesting(tmp_path, truth, pack):
    for name, depth in [("edge", limits.MAX_NESTING - 1), ("past", limits.MAX_NESTING)]:
        save(tmp_path.joinpath(name, *"w" * depth, "bear"), PREDICTION)
    assert j_of(evaluate(truth, pack(tmp_path / "edge"))) == CLEAN
    assert problem(truth, pack(tmp_path / "past")).reason is Reason.ARCHIVE_TOO_LARGE


def test_the_search_for_a_root_ends(truth, prediction, monkeypatch):
    write(prediction / "logs/log.txt", "")
    monkeypatch.setattr(limits, "MAX_FOLDERS", 2)
    assert j_of(evaluate(truth, prediction)) == CLEAN
    write(prediction / "plots/plot.txt", "")
    assert problem(truth, prediction).reason is Reason.ARCHIVE_TOO_LARGE


@pytest.mark.parametrize("pack", [lambda folder: folder, zipped])
def test_the_size_of_a_file(truth, prediction, monkeypatch, pack):
    file = prediction / FRAME
    write(file, file.read_bytes().ljust(200_000, b"\0"))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 200_000)
    assert j_of(evaluate(truth, pack(prediction))) == CLEAN
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 199_999)
    found = problem(truth, pack(prediction))
    assert (found.reason, found.path) == (Reason.MASK_TOO_LARGE, f"{pack(prediction)}/{FRAME}")


@pytest.mark.parametrize(("declared", "reason"), [(None, Reason.MASK_TOO_LARGE), (900, Reason.UNREADABLE)])
def test_a_zip_bomb_is_never_inflated_whatever_size_it_declares(truth, prediction, declared, reason):
    evaluate(truth, prediction)
    path = with_frame(prediction, bytes(limits.MAX_FILE_BYTES + 1))
    if declared:
        patch_last_entry(path, 24, "<L", declared)
    tracemalloc.start()
    try:
        found = problem(truth, path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (found.reason, found.path) == (reason, f"{path}/{FRAME}")
    assert peak < limits.MAX_FILE_BYTES / 8


def test_methods_that_inflate_without_a_bound_are_refused(truth, prediction):
    assert "other than deflate" in problem(truth, with_frame(prediction, b"x", zipfile.ZIP_BZIP2)).cause


def test_damaged_zips_are_named(truth, prediction):
    path = with_frame(prediction, palette_png(PREDICTION[2]))
    patch_last_entry(path, 16, "<L", 0)
    assert (problem(truth, path).path, "damaged" in problem(truth, path).cause) == (f"{path}/{FRAME}", True)
    patch_last_entry(path, 8, "<H", 1)
    assert "password" in problem(truth, path).cause
    path.write_bytes(path.read_bytes()[:-30])
    assert problem(truth, path).path == str(path)


def test_frame_numbers(tmp_path):
    numbers = range(limits.MAX_FRAME_NUMBER - 5, limits.MAX_FRAME_NUMBER + 1)
    truth, prediction = (
        save(tmp_path / "t", TRUTH, numbers=numbers),
        save(tmp_path / "p", PREDICTION, numbers=numbers),
    )
    assert j_of(evaluate(truth, prediction)) == CLEAN
    past = write(truth / f"{limits.MAX_FRAME_NUMBER + 1}.png", b"")
    assert problem(truth, prediction).path == str(past)
