"""What holds for YouTube-VOS, LVOS and each referring benchmark alike."""

import json
import shutil

import numpy as np
import pytest

import vosmeter
from tests.files.outcomes import problems
from tests.files.writing import palette_png, zipped
from tests.protocols.layouts import LAYOUTS
from vosmeter import Reason, evaluate


@pytest.fixture(params=LAYOUTS)
def protocol(request):
    return request.param


@pytest.fixture
def files(protocol, tmp_path):
    return LAYOUTS[protocol](tmp_path)


def scored_file(prediction):
    """One that every protocol needs."""
    return sorted(prediction.rglob("*.png"))[2]


def test_it_is_found_with_no_option_in_folders_and_in_wrapped_zips(protocol, files, client):
    result = evaluate(*files, client=client)
    assert result.protocol == protocol
    assert None not in result.headline.values()
    in_zips = evaluate(zipped(files[0], prefix="valid/"), zipped(files[1], prefix="run/Annotations/"))
    assert in_zips.sequences == result.sequences
    assert vosmeter.Result.from_json(result.to_json()) == result
    assert json.loads(result.to_json())["groups"].keys() == result.groups.keys()
    assert vosmeter.benchmark_files(result)


def test_a_missing_frame_is_listed(files):
    (file := scored_file(files[1])).unlink()
    assert [(each.reason, each.path) for each in problems(*files)] == [(Reason.MISSING_FRAME, str(file))]


def test_a_missing_sequence_is_listed(files):
    shutil.rmtree(folder := scored_file(files[1]).parent)
    assert [(each.reason, each.path) for each in problems(*files)] == [(Reason.MISSING_SEQUENCE, str(folder))]


def test_a_missing_video_or_annotator_is_listed(files):
    shutil.rmtree(min(files[1].iterdir()))
    assert {each.reason for each in problems(*files)} == {Reason.MISSING_SEQUENCE}


def test_a_wrong_size_is_listed(files):
    (file := scored_file(files[1])).write_bytes(palette_png(np.zeros((9, 9), np.uint8)))
    assert [(each.reason, each.path) for each in problems(*files)] == [(Reason.SIZE_MISMATCH, str(file))]


def test_json_that_is_cut_short_is_named(files):
    for file in files[0].glob("*.json"):
        whole = file.read_bytes()
        for length in (0, 5, len(whole) // 2, len(whole) - 1):
            file.write_bytes(whole[:length])
            assert {(each.reason, each.path) for each in problems(*files)} == {
                (Reason.BAD_METADATA, str(file))
            }
        file.write_bytes(b"\xef\xbb\xbf" + whole)
        assert evaluate(*files).headline


def test_a_video_can_be_chosen_by_name(files):
    result = evaluate(*files, sequences="a")
    assert {each.video for each in result.sequences} == {"a"}
    assert len(result.provenance.left_out) == len(result.sequences)
