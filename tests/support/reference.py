"""J and F as plainly as they can be written."""

import math

import cv2
import numpy as np
from scipy.spatial.distance import cdist


def region(prediction, truth, smoothing=0):
    union = np.count_nonzero(prediction | truth)
    return (np.count_nonzero(prediction & truth) + smoothing) / (union + smoothing) if union else 1.0


def boundary(mask):
    padded = np.pad(mask, ((0, 1), (0, 1)), mode="edge")
    return (mask != padded[:-1, 1:]) | (mask != padded[1:, :-1]) | (mask != padded[1:, 1:])


def contour_by_distance(prediction, truth, radius):
    """For a whole radius, however large."""
    guessed, true = np.argwhere(boundary(prediction)), np.argwhere(boundary(truth))
    if not len(guessed) or not len(true):
        return float(not len(guessed) and not len(true))
    near = cdist(guessed, true, "sqeuclidean") <= radius**2
    precision, recall = near.any(axis=1).mean(), near.any(axis=0).mean()
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def contour(prediction, truth, radius):
    """A fractional radius gives MOSEv2's lopsided disk."""
    guessed, true = boundary(prediction), boundary(truth)
    if not guessed.any() or not true.any():
        return float(not guessed.any() and not true.any())
    rows, columns = np.indices((math.ceil(2 * radius + 1),) * 2)
    disk = ((rows - radius) ** 2 + (columns - radius) ** 2 <= radius**2).astype(np.uint8)
    if not disk.any():
        return 0.0
    precision = cv2.dilate(true.astype(np.uint8), disk)[guessed].mean()
    recall = cv2.dilate(guessed.astype(np.uint8), disk)[true].mean()
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
