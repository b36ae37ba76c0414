"""What stored values mean, whatever the order of the frames."""

import cv2
import numpy as np
import pytest

import vosmeter
from tests.support.streams import scored, square

ORDERS = pytest.mark.parametrize("order", [range(4), range(3, -1, -1)], ids=["forward", "reverse"])


def assert_not_labels(client, frames, **options):
    with pytest.raises(vosmeter.InvalidInputError, match="smoothed or probability") as caught:
        scored(client, frames, **options)
    return caught.value.problems[0]


@ORDERS
@pytest.mark.parametrize("protocol", ["sav", "all-frames", "davis2016"])
def test_high_ids_that_enter_late_are_not_a_smoothed_mask(client, protocol, order):
    three = square(1) + square(2, at=17, size=5) + square(200, at=24, size=5)
    frames = [(square(), square()), (square(), square()), (three, three), (three, three)]
    result = scored(client, frames, order, protocol=protocol)
    ids = [1] if protocol == "davis2016" else [1, 2, 200]
    assert [(each.id, each.j.mean) for each in result.objects] == [(each, 1) for each in ids]


@pytest.mark.parametrize(
    ("protocol", "second_id"), [("davis2017", 0), ("sav", 0), ("davis2016", 0), ("davis2016", 2)]
)
def test_a_smoothed_mask_is_refused_where_one_object_is_scored(client, protocol, second_id):
    truth, soft = square(1) + square(second_id, at=18), square(127, at=3, size=14) + square(128)
    frames = [(truth, truth), (truth, truth), (soft, truth), (soft, truth)]
    problem = assert_not_labels(client, frames, protocol=protocol)
    assert (problem.frame, problem.side) == (2, "prediction")


@pytest.mark.parametrize("protocol", ["vost", "mosev2"])
def test_void_copied_on_a_frame_without_the_object_is_not_the_object(client, protocol):
    void = square(255, at=18)
    truth = [square() + void, square() + void, void, void]
    assert scored(client, [(each, each) for each in truth], protocol=protocol).objects[0].j.values == (1, 1)
    binary = [((each == 1) * 255, each) for each in truth]
    assert scored(client, binary, protocol=protocol).objects[0].j.values == (1, 1)


@pytest.mark.parametrize(("white", "blur"), [(255, 3), (240, 7), (65535, 7)])
def test_without_truth_a_soft_matte_is_not_many_objects(client, white, blur):
    assert_not_labels(client, [(cv2.GaussianBlur(square(white), (blur, blur), 0),)] * 3)


def test_without_truth_bright_ids_are_objects(client):
    ids = [50, 100, 150, 200, 250]
    labels = np.array([[0, *ids]], np.uint8).repeat(8, axis=0).repeat(8, axis=1)
    assert [each.id for each in scored(client, [(labels,)] * 3).objects] == ids
