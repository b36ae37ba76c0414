"""`vosmeter flicker` and `vosmeter.flicker` on files and arrays."""

import json
import os
import shutil
from functools import partial

import numpy as np
import pytest

import vosmeter
from tests.files.writing import encoded, save
from tests.flicker.shot import CLIP, EVENTS, SOFT, listed, refused
from tests.flicker.small_clips import FRAMES, scene
from tests.support.cli import run_cli
from vosmeter._flicker.report import timecode
from vosmeter_common.errors import Reason

saved = partial(save, encode=encoded)


def test_json_has_ranked_events_and_t_for_each_frame(tmp_path):
    saved(tmp_path / "shot", CLIP)
    saved(tmp_path / "calm", [scene(at) for at in range(FRAMES)])
    done = run_cli("flicker", tmp_path, "--fps", "10", "--json", "-")
    assert done.returncode == 0, done.stderr
    document = json.loads(done.stdout)
    assert [
        (each["kind"], each["sequence"], each["object"], each["frames"]) for each in document["events"]
    ] == [
        ("dropout", "shot", 1, ["00012"]),
        ("blink", "shot", 1, ["00005"]),
    ]
    assert document["events"][0]["timecode"] == "00:00:01:02"
    assert document["events"][1]["box"] == [83, 5, 90, 12]
    (first,) = (each for each in document["objects"] if (each["sequence"], each["id"]) == ("shot", 1))
    t = dict(zip(first["frames"], first["T"]["values"], strict=True))
    assert [frame for frame, value in t.items() if value is None] == ["00000", "00012", "00013"]


def test_a_server_gives_the_same_and_cuts_are_kept(tmp_path, server):
    saved(tmp_path / "a=b", CLIP)
    saved(tmp_path / "other", CLIP)
    here = run_cli("flicker", tmp_path, "--cuts", "a=b=3,12")
    assert here.stdout.splitlines()[-1] == "3 events in 2 sequences: 2 blink, 1 dropout"
    assert (
        run_cli("flicker", tmp_path, "--cuts", "a=b=3,12", "--server", server.address).stdout == here.stdout
    )


def test_bad_input_fails_without_a_headline(tmp_path):
    done = run_cli("flicker", saved(tmp_path / "soft", SOFT))
    assert (done.returncode, done.stdout) == (1, "")
    assert "--threshold" in done.stderr


def test_a_stream_without_truth(client):
    with client.sequence("shot", flicker=True, cuts=[5]) as sequence:
        for at in reversed(range(FRAMES)):
            sequence.add(at, CLIP[at])
    assert listed(sequence.result) == EVENTS[:1]


def test_every_form_gives_the_same_events(tmp_path):
    folder = saved(tmp_path / "labels", CLIP)
    rgba = saved(tmp_path / "rgba", [np.dstack([CLIP[0] * 90, CLIP[3] * 70, CLIP[9], each]) for each in SOFT])
    forms = [
        (CLIP, {}),
        (list(CLIP == 1), {}),
        ({"shot": CLIP}, {}),
        (SOFT > 127, {}),
        (folder, {}),
        (shutil.make_archive(tmp_path / "zipped", "zip", folder), {}),
        (saved(tmp_path / "binary", np.uint8(255) * (CLIP == 1)), {}),
        (saved(tmp_path / "soft", SOFT), {"threshold": 0.5}),
        (saved(tmp_path / "deep", SOFT * np.uint16(257)), {"threshold": 0.5}),
        (rgba, {"channel": "alpha"}),
    ]
    for index, (masks, options) in enumerate(forms):
        assert listed(vosmeter.flicker(masks, **options)) == EVENTS, index
    assert refused(rgba).reason is Reason.VARYING_ALPHA


def test_frames_keep_their_numbers_and_a_gap_needs_a_cut(tmp_path):
    folder = saved(tmp_path / "shot", CLIP, numbers=range(1001, 1001 + 2 * FRAMES, 2))
    assert [event.frames for event in vosmeter.flicker(folder).events] == [(1025,), (1011,)]
    assert "from 1001 to 1039" in str(refused(folder, cuts=[12]))
    (folder / "01017.png").unlink()
    assert [(each.reason, each.frame) for each in refused(folder).problems] == [(Reason.MISSING_FRAME, 1017)]
    assert len(vosmeter.flicker(folder, cuts=[1019]).events) == 2


def test_a_folder_without_masks_is_named(tmp_path):
    saved(tmp_path / "shot", CLIP)
    (tmp_path / "lost").mkdir()
    (found,) = refused(tmp_path).problems
    assert (found.reason, found.sequence, found.path) == (Reason.MISSING_SEQUENCE, "lost", f"{tmp_path}/lost")


def test_an_empty_sequence_among_others_is_a_warning():
    report = vosmeter.flicker({"shot": CLIP, "lost": 0 * CLIP})
    assert listed(report) == EVENTS
    assert len(report.warnings) == 1 and "lost" in report.warnings[0]
    assert refused(0 * CLIP).reason is Reason.NOTHING_TO_SCORE


@pytest.mark.parametrize(
    "options",
    [{"fps": 0}, {"fps": "fast"}, {"fps": "1/0"}, {"fps": "nan"}, {"cuts": [3]}, {"cuts": {"a": [1.5]}}],
)
def test_bad_options(options):
    assert refused({"a": CLIP, "b": CLIP}, **options).reason is Reason.BAD_OPTION


@pytest.mark.parametrize(
    ("frame", "fps", "text"),
    [(23, 24, "00:00:00:23"), (1001, 24000 / 1001, "00:00:41:17"), (108_031, 29.97, "01:00:01:01")],
)
def test_timecode(frame, fps, text):
    assert timecode(frame, fps) == text


def test_the_report_is_printed_in_an_encoding_without_its_bars(tmp_path):
    done = run_cli("flicker", saved(tmp_path / "clip", CLIP), env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert "2 events in 1 sequence" in done.stdout
