"""Small clips, and their scores by plain arithmetic."""

import numpy as np


def clip(ids=(1, 2), *, lag=0, frames=6):
    """Boxes that move right, one band each. With a `lag`, every frame is off by another amount."""
    masks = np.zeros((frames, 37, 61), np.uint16 if max(ids) > 255 else np.uint8)
    for number, mask in enumerate(masks):
        for band, object_id in enumerate(ids):
            left = 3 + 2 * number + band + lag * (1 + number)
            mask[2 + 11 * band : 11 + 11 * band, left : left + 20] = object_id
    return masks


TRUTH, PREDICTION = clip(), clip(lag=1)
ONE_TRUTH, ONE_PREDICTION = clip([1]), clip([1], lag=1)


def plain_j(truth, prediction, ids=(1, 2), frames=slice(1, -1)):
    pairs = list(zip(truth[frames], prediction[frames], strict=True))
    return [[((t == i) & (p == i)).sum() / ((t == i) | (p == i)).sum() for t, p in pairs] for i in ids]


CLEAN = plain_j(TRUTH, PREDICTION)
ONE_CLEAN = plain_j(ONE_TRUTH, ONE_PREDICTION, [1])


def doubled(masks):
    return masks.repeat(2, axis=1).repeat(2, axis=2)
