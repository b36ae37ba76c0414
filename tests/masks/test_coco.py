"""COCO's runs go down the columns and ours along the rows. pycocotools is the reference."""

import numpy as np
import pytest
from pycocotools import mask as coco

from tests.support.masks import random_labels, shapes_of
from vosmeter import InvalidInputError, LimitError
from vosmeter._inputs import from_labels
from vosmeter_common.masks.coco import coco_mask
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.encodings import LabelMap


def random_masks():
    rng = np.random.default_rng(0)
    for _ in range(150):
        size = rng.choice([1, 2, rng.integers(3, 90)], 2)
        blobs, noise = random_labels(rng, *size) > 0, rng.random(size) < rng.random()
        yield from (blobs, ~blobs, noise, np.ones(size, bool), np.zeros(size, bool))


def plain_counts(mask):
    flat = mask.T.ravel()
    return np.diff([0, *np.flatnonzero(np.diff(flat, prepend=False)), flat.size]).tolist()


def test_compressed_and_plain_counts_give_the_masks_own_runs():
    for mask in random_masks():
        compressed = coco.encode(np.asfortranarray(mask, np.uint8))
        plain = {"size": mask.shape, "counts": plain_counts(mask)}
        assert from_labels(plain) == from_labels(compressed)
        assert decode(from_labels(compressed)).shapes.digest() == shapes_of(np.uint8(mask)).digest()


def test_runs_of_no_pixels_change_nothing():
    found = decode(LabelMap(coco_mask(3, 3, [0, 0, 1, 2, 0, 2, 4, 0]))).shapes
    assert found.digest() == shapes_of(np.uint8([[0, 1, 0], [1, 1, 0], [1, 0, 0]])).digest()


@pytest.mark.parametrize("counts", [[4, 4], [4, 6], [-1, 10], [4.5, 4.5], ["9"], "9~", "é"])
def test_counts_that_do_not_fill_the_frame_are_refused(counts):
    with pytest.raises(InvalidInputError, match="COCO"):
        decode(from_labels({"size": [3, 3], "counts": counts}))


def test_a_short_string_of_very_many_runs_is_refused():
    with pytest.raises(LimitError, match="noise"):
        decode(LabelMap(coco_mask(6000, 6000, [6000] * 6000)))
