"""Small masks for tests, made without the product's decoders."""

import json
from pathlib import Path

import numpy as np

from vosmeter_common.masks.shapes import of_objects


def drawn(rows):
    """A boolean mask from rows of text in which `#` is set."""
    return np.array([[pixel == "#" for pixel in row] for row in rows])


def cases(name):
    return json.loads((Path(__file__).parents[1] / "cases" / f"{name}.json").read_text())["cases"]


def runs_of(mask):
    """The (row, start, stop) runs of a boolean mask."""
    edges = np.argwhere(np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(np.int8), axis=1))
    return np.column_stack([edges[::2], edges[1::2, 1]]).astype(np.int32, order="C")


def shapes_of(labels):
    return of_objects(*labels.shape, {int(i): runs_of(labels == i) for i in np.unique(labels) if i})


def painted(shapes):
    """The label map of shapes that do not overlap."""
    labels = np.zeros((shapes.height, shapes.width), np.int64)
    for object_id in shapes.ids:
        for row, start, stop in shapes.runs_of(object_id):
            labels[row, start:stop] = object_id
    return labels


def random_labels(rng, height, width, ids=(1, 2, 3)):
    """Overlapping ellipses, some cut by the border, with a random amount of speckle."""
    labels = np.zeros((height, width), np.uint16 if max(ids) > 255 else np.uint8)
    rows, columns = np.ogrid[:height, :width]
    for object_id in ids:
        centre, radii = rng.random(2) * labels.shape, (0.05 + 0.4 * rng.random(2)) * labels.shape
        labels[((rows - centre[0]) / radii[0]) ** 2 + ((columns - centre[1]) / radii[1]) ** 2 < 1] = object_id
    speckle = rng.random(labels.shape) < rng.choice([0, 0, 0.01, 0.3])
    labels[speckle] = rng.choice([0, *ids], speckle.sum())
    return labels
