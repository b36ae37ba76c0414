"""On a hidden data set, masks are checked against the manifest and kept. The release scores them."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.cluster.clips import boxes, fill, scores, write
from tests.support.servers import in_process
from vosmeter_common.masks.colours import palette_colour
from vosmeter_server.hosting.cache import CachedFrames
from vosmeter_server.service import kept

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


@pytest.fixture(scope="module")
def reads():
    """The frames of hosted truth that are read."""
    numbers, read = [], CachedFrames.read
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CachedFrames, "read", lambda self, number: numbers.append(number) or read(self, number))
        yield numbers


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kept")


@pytest.fixture(scope="module")
def teams(folder, tokens, reads):
    """A participant and an organiser, on a server in this process."""
    datasets = {}
    for name, make in TRUTHS.items():
        (folder / name).mkdir()
        make(folder / name)
        datasets[name] = {"path": folder / name, "protocol": "sav", "hidden": True, "quota": 100}
    datasets["strict"] = datasets["labels"] | {"protocol": "davis2017"}
    datasets["spent"] = datasets["labels"] | {"quota": 0}
    with (
        in_process(datasets=datasets, tokens=tokens["path"], store=f"sqlite:///{folder}/runs.db") as address,
        vosmeter.connect(address, token=tokens["red"]) as red,
        vosmeter.connect(address, token=tokens["staff"]) as staff,
    ):
        yield red, staff


@pytest.mark.parametrize("name", TRUTHS)
def test_hiding_changes_no_score(teams, folder, tmp_path, name):
    red, staff = teams
    with red.run(name, dataset=name).sequence("clip") as sequence:
        for number in np.random.default_rng(0).permutation([*range(COUNT), 3, COUNT + 5]).tolist():
            sequence.add(number, GUESS[number % COUNT])
    evaluated = vosmeter.evaluate(folder / name, write(tmp_path, {"clip": GUESS}), "sav")
    assert staff.run(name, team="red").result().objects == evaluated.objects


def test_the_truth_is_first_read_when_the_quota_has_been_charged(teams, reads):
    red, steps = teams[0], []
    reads.clear()
    for dataset in ("spent", "labels"):
        with red.sequence("clip", dataset=dataset) as sequence:
            for number, labels in enumerate(GUESS):
                sequence.add(number, labels)
        run = fill(red.run(f"unread-{dataset}", dataset=dataset), {"clip": GUESS})
        for call in (run.status, run.manifest, run.todo, red.runs, red.datasets):
            call()
        red.prompts(dataset, "clip"), red.leaderboard(dataset)
    with pytest.raises(vosmeter.IncompleteError):
        run.result(release=False)
    with pytest.raises(vosmeter.LimitError):
        red.run("unread-spent").result()
    with pytest.raises(vosmeter.PermissionDeniedError):
        run.rescore()
    assert reads == []
    run.result(progress=lambda *step: steps.append(step))
    assert sorted(reads) == list(range(COUNT))
    assert steps[-1] == (1, 1)


def test_an_id_that_the_manifest_does_not_rule_out_is_dropped(teams):
    stray = GUESS.copy()
    stray[3, -1, -1] = 9
    plain, other = (
        fill(teams[0].run(name, dataset="strict"), {"clip": frames}).result()
        for name, frames in [("plain", GUESS), ("stray", stray)]
    )
    assert scores(plain.to_dict()) == scores(other.to_dict())


def test_masks_that_only_the_truth_refuses_fail_at_the_release_and_not_before(teams):
    red, staff = teams
    run = fill(red.run("soft", dataset="binary"), {"clip": np.choose(GUESS, [0, 130, 250]).astype(np.uint8)})
    before = run.status()
    with pytest.raises(vosmeter.InvalidInputError, match="smoothed"):
        staff.run("soft", team="red").result()
    assert run.status() == before
    for _ in range(2):
        with pytest.raises(vosmeter.InvalidInputError, match="cannot be scored") as refused:
            run.result()
        assert "smoothed" not in str(refused.value.problems[0])
        assert run.status().releases_left == before.releases_left - 1
    assert run.status().run.failure == vosmeter.Problem(
        vosmeter.Reason.NOT_LABELS, refused.value.problems[0].cause.split(": ", 1)[1], "clip"
    )
    run.delete()
    for _ in range(2):
        staff.refund("soft", team="red")
    assert red.run("soft", dataset="binary").status().releases_left == before.releases_left
    with pytest.raises(vosmeter.PermissionDeniedError):
        red.refund("soft", team="red")


def test_a_merged_prediction_is_not_scored_against_secret_objects(teams):
    run = fill(teams[0].run("merged", dataset="labels"), {"clip": (GUESS > 0) * np.uint8(255)})
    with pytest.raises(vosmeter.InvalidInputError, match="cannot be scored"):
        run.result()


def test_a_participant_cannot_declare_a_hard_object_void(teams):
    red, only_first = teams[0], LABELS * (LABELS == 1)
    run = red.run("void", dataset="labels")
    with red.open(replace(run.config("clip"), void=2)) as sequence:
        for number, labels in enumerate(only_first):
            sequence.add(number, labels)
    assert run.result().j.mean == 0.5
    with pytest.raises(vosmeter.ConflictError):
        fill(run, {"clip": only_first})


def test_a_sequence_keeps_a_bounded_number_of_bytes(teams, monkeypatch):
    monkeypatch.setattr(kept, "MAX_KEPT_BYTES", 300)
    with pytest.raises(vosmeter.LimitError, match="compressed"):
        fill(teams[0].run("large", dataset="labels"), {"clip": GUESS})
