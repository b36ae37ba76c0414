"""Each example runs as a process, and prints the numbers that follow from its masks."""

import runpy
import shutil
import sys

import numpy as np
import pytest

import vosmeter
from tests.support.programs import ROOT, output_of, program

EXAMPLES = ROOT / "examples"
RELEASED = ROOT / "tests/examples/released"
"""The examples of the first release. They must run as they are, so never edit them."""


@pytest.fixture(params=["embedded", "remote"])
def address(request):
    return [request.getfixturevalue("server").address] if request.param == "remote" else []


def printed(value):
    return pytest.approx(value, abs=5.1e-7)


def mean_j(frames, objects):
    """By object."""
    return [
        np.mean(
            [
                np.sum((guess == each) & (truth == each)) / np.sum((guess == each) | (truth == each))
                for guess, truth in frames
            ]
        )
        for each in range(1, objects + 1)
    ]


def result_of(clips, protocol):
    """Label maps in order through the blocking API."""
    results = []
    with vosmeter.embedded() as client:
        for name, frames in clips.items():
            with client.sequence(name, protocol=protocol) as sequence:
                for number, masks in enumerate(frames):
                    sequence.add(number, *masks)
            results.append(sequence.result)
    return vosmeter.Result.of(results)


def test_the_released_sam2_validation(address):
    script = RELEASED / "sam2_validation.py"
    shown = {
        name: float(value)
        for name, value in map(str.split, output_of(sys.executable, script, *address).splitlines())
    }
    clips, j = {}, []
    for video in runpy.run_path(script)["VIDEOS"]:
        frames = clips[video.name] = list(video)
        _, prompt = frames[video.frames // 2]
        frames[video.frames // 2] = prompt, prompt
        j += mean_j(frames, video.objects)
    assert shown["val/J/mean"] == printed(np.mean(j))
    assert shown == printed(result_of(clips, "all-frames").flatten("val/"))


def with_released(name):
    """The example's folders: today's, and the release's if it differs there."""
    return list({(each / name).read_bytes(): each for each in (RELEASED, EXAMPLES)}.values())


@pytest.mark.parametrize("folder", with_released("many_sequences.py"))
def test_many_sequences(folder, address):
    script = folder / "many_sequences.py"
    *lines, last = map(str.split, output_of(sys.executable, script, *address).splitlines())
    shown = {name: [float(value) for value in words[1::2]] for name, *words in lines}
    clips = {clip.name: list(clip) for clip in runpy.run_path(script)["CLIPS"]}
    result = result_of(clips, "davis2017")
    assert shown.keys() == clips.keys()
    for each in result.sequences:
        assert shown[each.name] == printed(
            [np.mean(mean_j(clips[each.name][1:-1], 2)), each.f.mean, each.t.mean]
        )
    assert float(last[-1]) == printed(result.headline["J&F"])


@pytest.mark.parametrize("folder", with_released("proto_client.py"))
def test_proto_client_by_its_own_instructions(folder, server, tmp_path):
    python = program(ROOT / ".venv-stubs/bin/python")  # it has grpcio-tools, and no vosmeter
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    shutil.copytree(folder, tmp_path / "examples")
    steps = (folder / "proto_client.py").read_text().split('"""')[1].partition("pip install grpcio-tools")[2]
    script = steps.replace("python ", f"'{python}' ").replace("HOST:PORT", server.address)
    lines = output_of("sh", "-ec", script, cwd=tmp_path).splitlines()
    shown = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}
    j = [(40 - lag) / (40 + lag) for lag in range(0, 12, 2)]
    assert [shown[f"frame {number} object 1 J"] for number in range(6)] == printed(j)
    assert shown["mean J"] == printed(np.mean(j[1:-1]))
    assert shown["mean T"] == printed(0)  # the shape only moves
