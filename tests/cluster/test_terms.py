"""A data set that is hosted anew: a run goes on only if its masks would score the same."""

import json

import numpy as np
import pytest

import vosmeter
from tests.cluster.clips import boxes, config_file, fill, send, write
from tests.cluster.forks import ForkedServer

LABELS, GUESS = boxes(1, 6), boxes(2, 6)
HIDDEN = {"hidden": True, "protocol": "davis2017"}


def plain(folder, frames=LABELS, **spec):
    return {"path": write(folder, {"a": frames, "b": frames})} | spec


def listing(folder, objects, **spec):
    dataset = plain(folder, protocol="mosev2", **spec)
    (folder / "meta.json").write_text(json.dumps({"videos": {name: {"objects": objects} for name in "ab"}}))
    return dataset


def leaving(folder, *, has_empty_files):
    """Object 2 is gone from frame 4 on."""
    masks = {f"00{each}": (each == LABELS).astype(np.uint8) for each in (1, 2)}
    masks["002"][4:] = 0
    masks["002"] = masks["002"][: None if has_empty_files else 4]
    for name in "ab":
        write(folder / name, masks)
    return {"path": folder}


def one_object(folder, value):
    """Against 0 and 255, every predicted id is the object."""
    return plain(folder, (LABELS > 0) * np.uint8(value), protocol="sav")


# Each gives the data set before or after the change.
CHANGES = {
    "pixels": lambda folder, after: plain(folder, boxes(3, 6) if after else LABELS),
    "protocol": lambda folder, after: plain(folder, protocol="vost" if after else "sav"),
    "tolerance": lambda folder, after: plain(folder, tolerance=3 if after else 2),
    "visibility": lambda folder, after: plain(folder, protocol="sav", hidden=after),
    "objects": lambda folder, after: listing(folder, [1] if after else [1, 2]),
    "hidden-objects": lambda folder, after: listing(folder, [1] if after else [1, 2], hidden=True),
    "object-frames": lambda folder, after: leaving(folder, has_empty_files=after),
    "binary": lambda folder, after: one_object(folder, 255 if after else 1),
    "hidden-measures": lambda folder, after: plain(folder, **HIDDEN, measures="J,F" if after else "J,F,T"),
}
HARMLESS = {
    "default-measures": lambda folder, after: plain(folder, measures="J" if after else "J,F"),
    "full-list": lambda folder, after: listing(folder, [2, 1]) if after else plain(folder, protocol="mosev2"),
    "rules-of-release": lambda folder, after: plain(
        folder, **HIDDEN, **({"quota": 9, "decimals": 2, "prompts": "first-frame"} if after else {})
    ),
}


@pytest.fixture(scope="module")
def rehosted(tmp_path_factory):
    """A client of the second server. On the first, each data set got a whole run and half a run."""
    folder = tmp_path_factory.mktemp("terms")

    def hosting(after):
        cases = CHANGES | HARMLESS
        datasets = {name: case(folder / f"{name}-{after}", after) for name, case in cases.items()}
        return ForkedServer("--config", config_file(folder, datasets=datasets))

    with hosting(after=False) as server, vosmeter.connect(server.address) as client:
        for name in CHANGES | HARMLESS:
            fill(client.run(f"{name}/whole", dataset=name), {"a": GUESS, "b": GUESS}).result()
            send(client.run(name, dataset=name), "a", GUESS)
        fill(client.run("unreleased", dataset="hidden-objects"), {"a": GUESS, "b": GUESS})
    with hosting(after=True) as server, vosmeter.connect(server.address) as client:
        yield client


@pytest.mark.parametrize("name", CHANGES)
def test_a_run_takes_no_scores_under_other_terms(rehosted, name):
    with pytest.raises(vosmeter.ConflictError) as on_opening:
        rehosted.run(name, dataset=name)
    with pytest.raises(vosmeter.ConflictError, match="changed"):
        send(rehosted.run(name), "b", GUESS)
    assert rehosted.leaderboard(name) == []
    # The same words whatever changed, so they tell nothing of hidden truth.
    assert on_opening.value.problems[0].cause.startswith(
        f"the truth, scoring or visibility of {name!r} has changed since run {name!r} began,"
        " or differs between replicas"
    )


def test_under_other_terms_a_released_score_stays_and_no_other_is_released(rehosted):
    assert rehosted.run("hidden-objects/whole").result().j_and_f > 0
    with pytest.raises(vosmeter.ConflictError, match="changed"):
        rehosted.run("unreleased").result()


@pytest.mark.parametrize("name", HARMLESS)
def test_a_run_goes_on_where_no_score_would_differ(rehosted, name):
    result = fill(rehosted.run(name, dataset=name), {"b": GUESS}).result()
    whole = rehosted.run(f"{name}/whole").result()
    assert result.sequences == whole.sequences
    assert len(rehosted.leaderboard(name)) == 2
