"""One shot with two faults, as labels and as a soft matte, and what `vosmeter.flicker` makes of masks."""

import numpy as np
import pytest
from scipy import ndimage

import vosmeter
from tests.flicker.small_clips import FRAMES, scene, spoiled

FAULTS = {5: "island", 12: "gone"}
CLIP = np.array([spoiled(FAULTS[at], at) if at in FAULTS else scene(at) for at in range(FRAMES)])
SOFT = np.uint8(255 * ndimage.gaussian_filter(1.0 * (CLIP == 1), (0, 1, 1)))
EVENTS = [("dropout", 1, (12,)), ("blink", 1, (5,))]


def listed(report):
    return [(event.kind, event.object, event.frames) for event in report.events]


def refused(masks, **options):
    with pytest.raises(vosmeter.VosmeterError) as caught:
        vosmeter.flicker(masks, **options)
    return caught.value
