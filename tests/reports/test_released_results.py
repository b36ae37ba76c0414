"""Results that version 0.1.0 wrote open whole, and work wherever new ones do."""

import json
from pathlib import Path

import pytest

import vosmeter
from tests.support.cli import run_cli
from vosmeter.clips import Clip

FILES = sorted(Path(__file__).with_name("release-0.1.0").iterdir())


def is_within(old, new):
    if isinstance(old, dict):
        return all(is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_nothing_is_lost_and_the_same_masks_still_give_the_same_scores(file):
    old = vosmeter.Result.load(file)
    assert is_within(json.loads(file.read_text()), old.to_dict())
    assert vosmeter.Result.of([old]).means == old.means
    clips = {name: list(Clip(name, frames=5, height=48, width=64)) for name in ("bear", "dog")}
    prediction, truth = (
        {name: [pair[side] for pair in clip] for name, clip in clips.items()} for side in (0, 1)
    )
    new = vosmeter.evaluate(truth, prediction, old.protocol)
    assert new.truth_digest == old.truth_digest
    assert [(each.j, each.f) for each in new.objects] == [(each.j, each.f) for each in old.objects]
    assert vosmeter.compare(old, new).differences["T"].change == pytest.approx(0, abs=1e-5)


def test_they_make_a_table():
    done = run_cli("table", *FILES, "--names", "A,A,A")
    assert f"{vosmeter.Result.load(FILES[0]).j_and_f:.3f}" in done.stdout, done.stderr
