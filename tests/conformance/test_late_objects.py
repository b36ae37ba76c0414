"""Objects that enter late, leave and overlap, against vos-benchmark, MOSE-api and pycocotools."""

import pytest

from tests.support.data import DATA, expected, needs_data
from vosmeter import evaluate
from vosmeter.files.exports import benchmark_files
from vosmeter_common.datasets import open_dataset
from vosmeter_common.masks.decoding import decode

pytestmark = needs_data
TRUTH, PREDICTION = (DATA / "late-objects.zip" / "late-objects" / side for side in ("truth", "prediction"))


def official_file(name):
    return (DATA / "expected" / f"late-objects-{name}").read_text()


def test_sav(client):
    result = evaluate(TRUTH, PREDICTION, "sav", measures="J,F", client=client)
    found = {f"{each.sequence}_{each.id}": {"J": each.j.mean, "F": each.f.mean} for each in result.objects}
    assert found == {
        name: pytest.approx(each, abs=1e-9) for name, each in expected("late-objects-sav").items()
    }
    assert benchmark_files(result) == {"results.csv": official_file("sav.csv")}


def test_mosev2_is_chosen_by_its_meta_json(client):
    result = evaluate(TRUTH, PREDICTION, measures="J,F", client=client)
    assert result.protocol == "mosev2"
    assert benchmark_files(result) == {
        "scores.txt": official_file("mosev2.txt"),
        "metrics.json": official_file("mosev2.json"),
    }


def test_the_masklets_of_sav_have_their_areas():
    (video,) = open_dataset(DATA / "sav-masklets.json").sequences.values()
    frames = [decode(video.read(number)).shapes for number in video.frames]
    areas = [[shapes.area_of(object_id) for object_id in video.object_frames] for shapes in frames]
    assert areas == expected("sav-masklet-areas")["areas"]
    assert video.frames == tuple(range(0, 483, 4))
