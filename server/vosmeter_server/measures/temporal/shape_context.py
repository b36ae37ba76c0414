"""Each sample's histogram of where the other samples lie: 5 rings × 12 sectors."""

import math

import numpy as np

from vosmeter_common.native import Float32Table, Float64Table, helper

RINGS, SECTORS = 5, 12
BINS = 64


@helper
def shape_contexts(samples: Float64Table, histograms: Float32Table) -> None:
    count = samples.shape[1]
    total = 0.0
    for p in range(count):
        for q in range(p):
            total += math.sqrt((samples[0, q] - samples[0, p]) ** 2 + (samples[1, q] - samples[1, p]) ** 2)
    mean = 2 * total / count**2
    for p in range(count):
        for each in range(BINS):
            histograms[p, each] = 0
        counted = 0
        for q in range(count):
            down, across = samples[0, q] - samples[0, p], samples[1, q] - samples[1, p]
            distance = math.sqrt(down * down + across * across) / mean
            ring = 0
            while ring < RINGS and distance >= (1 << ring) / 8:
                ring += 1
            if ring < RINGS:
                angle = math.atan2(across, down) + 2 * math.pi
                angle -= 2 * math.pi * (angle >= 2 * math.pi)
                histograms[p, ring * SECTORS + int(angle / (2 * math.pi / SECTORS)) % SECTORS] += 1
                counted += 1
        for each in range(BINS):
            histograms[p, each] /= counted
