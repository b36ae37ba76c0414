"""The kernel that packs a page's masks, against NumPy on the pixels."""

import numpy as np
import pytest

from tests.reports.contents import unpacked
from vosmeter.reports.html.chunks import chunk_of
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.decoding import decode


@pytest.mark.parametrize("layers", [2, 3])
def test_a_chunk_holds_each_masks_runs_along_its_edges_and_counts_its_pixels(layers):
    random = np.random.default_rng(layers)
    for _ in range(40):
        frames, height, width = random.integers(1, [5, 12, 700])
        shares = random.choice([0, 0.002, 0.5, 1], (frames, layers, 1, 1))
        pixels = random.random((frames, layers, height, width)) < shares
        masks = [decode(label_map(each)).shapes.runs for each in pixels.reshape(-1, height, width)]
        chunk = chunk_of(masks, layers)
        assert np.array_equal(chunk.areas, pixels.sum((2, 3)))
        assert np.array_equal(chunk.overlaps, (pixels & pixels[:, :1]).sum((2, 3)))
        for found, runs in zip(unpacked(chunk.text), masks, strict=True):
            place_in_row = np.arange(len(runs)) - runs[:, 0].searchsorted(runs[:, 0])
            assert np.array_equal(found, runs[place_in_row.argsort(kind="stable")])
