"""Matte videos, written by OpenCV."""

import sys

import cv2
import numpy as np
import pytest

import vosmeter
from tests.flicker.shot import EVENTS, SOFT, listed, refused
from vosmeter_common.errors import Reason


def written(path, codec, frames, options=()):
    size = frames[0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), 10, size, options)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def grey(path, codec):
    return written(path, codec, [np.dstack([each] * 3) for each in SOFT])


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "FFV1"), ("b c.MP4", "mp4v"), ("take:1.avi", "MJPG")])
def test_a_soft_lossy_matte(tmp_path, monkeypatch, name, codec):
    grey(tmp_path / name, codec)
    monkeypatch.chdir(tmp_path)
    report = vosmeter.flicker(name)
    assert listed(report) == EVENTS
    assert (report.events[0].sequence, report.events[0].timecode) == (name[:-4], "00:00:01:02")


def test_options_apply_to_a_video(tmp_path):
    path = grey(tmp_path / "matte.mkv", "FFV1")
    report = vosmeter.flicker(path, cuts=[5], fps="24000/1001")
    assert [(event.kind, event.timecode) for event in report.events] == [("dropout", "00:00:00:12")]
    (faint,), (solid,) = (vosmeter.flicker(path, threshold=each, cuts=[12]).events for each in (0.1, 0.8))
    assert faint.box[0] < solid.box[0]


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "FFV1"), ("a.mp4", "mp4v"), ("a.avi", "MJPG")])
def test_a_truncated_video_is_refused(tmp_path, name, codec):
    path = grey(tmp_path / name, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    error = refused(path)
    assert error.reason is Reason.CORRUPT_MASK
    assert name in str(error) and "truncated" in str(error)


def test_a_colour_picture_is_no_matte(tmp_path):
    path = written(tmp_path / "plate.mkv", "FFV1", [np.dstack([0 * each, each, 0 * each]) for each in SOFT])
    assert "colour picture" in str(refused(path))


@pytest.mark.skipif(not hasattr(cv2, "VIDEOWRITER_PROP_ENABLE_ALPHA"), reason="this OpenCV has no alpha")
def test_the_alpha_of_a_video(tmp_path):
    frames = [np.dstack([np.full_like(each, 255)] * 3 + [each]) for each in SOFT]
    path = written(tmp_path / "matte.mkv", "FFV1", frames, [cv2.VIDEOWRITER_PROP_ENABLE_ALPHA, 1])
    assert listed(vosmeter.flicker(path, channel="alpha")) == EVENTS
    assert 'pass channel="alpha"' in str(refused(path))
    assert "give no channel" in str(refused(grey(tmp_path / "grey.mkv", "FFV1"), channel="alpha"))


def test_without_opencv_the_extra_is_named(tmp_path, monkeypatch):
    path = grey(tmp_path / "matte.mkv", "FFV1")
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "vosmeter[vision]" in str(refused(path))
