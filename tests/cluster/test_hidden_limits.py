"""Where a stream meets a limit must not depend on hidden truth."""

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.cluster.catalogs import hosted
from tests.cluster.clips import boxes, write
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.colours import palette_colour
from vosmeter_common.masks.decoding import decode
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import SequenceEvaluator, evaluator

COUNT = 12
LABELS, GUESS = boxes(1, COUNT), boxes(2, COUNT)
PALETTE = np.array([palette_colour(each) for each in range(256)], np.uint8)


def late_objects(folder):
    write(folder / "clip", {f"00{each}": (each == LABELS).astype(np.uint8) for each in (1, 2)})
    for number in range(4):
        (folder / f"clip/002/{number:05d}.png").unlink()


def in_colour(folder, last_id):
    """The colour of id 7 is a grey, so only the last frame tells whether the truth is coloured."""
    (folder / "clip").mkdir()
    for number, labels in enumerate(LABELS):
        ids = np.choose(labels, [0, 7, last_id if number == COUNT - 1 else 0])
        Image.fromarray(PALETTE[ids]).save(folder / f"clip/{number:05d}.png")


TRUTHS = {
    "labels": lambda folder: write(folder, {"clip": LABELS}),
    "binary": lambda folder: write(folder, {"clip": (LABELS > 0) * np.uint8(255)}),
    "late": late_objects,
    "grey": lambda folder: in_colour(folder, 7),
    "coloured": lambda folder: in_colour(folder, 1),
}


@pytest.fixture(params=TRUTHS)
def hidden(request, tmp_path):
    """An evaluator on each truth, which is in `tmp_path`."""
    TRUTHS[request.param](tmp_path)
    dataset = hosted(path=tmp_path, protocol="sav", hidden=True)
    return SequenceEvaluator(dataset.config_for(SequenceConfig("clip")), dataset.sequence("clip").truth)


def test_frames_that_wait_count_as_they_were_sent(hidden, monkeypatch):
    frames = [Frame(number, label_map(GUESS[number])) for number in range(0, COUNT, 2)]
    sizes = [decode(each.prediction).shapes.nbytes for each in frames]
    monkeypatch.setattr(evaluator, "MAX_WAITING_BYTES", sum(sizes[:4]))
    for each in frames[:4]:
        hidden.add(each)
    monkeypatch.setattr(evaluator, "MAX_WAITING_BYTES", sum(sizes[:5]) - 1)
    with pytest.raises(vosmeter.LimitError, match="wait for neighbouring frames"):
        hidden.add(frames[4])


def test_hiding_changes_no_score(hidden, tmp_path, tmp_path_factory):
    for number in np.random.default_rng(0).permutation(COUNT).tolist():
        hidden.add(Frame(number, label_map(GUESS[number])))
    prediction = write(tmp_path_factory.mktemp("guess"), {"clip": GUESS})
    evaluated = vosmeter.evaluate(tmp_path, prediction, "sav")
    assert vosmeter.Result.of([hidden.finish()]).to_dict()["objects"] == evaluated.to_dict()["objects"]
