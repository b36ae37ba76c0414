"""Each sample's histogram of where the other samples lie: 5 rings × 12 sectors.

A pair of samples gets a one-byte *code*, in float32 and many pairs at a time, that tells the bin in which
each sees the other. Pairs too near a bin's edge for float32 are left to `_exact_bin`. From one sample to the
next few codes change, so only the changes are counted.
"""

import math

import numpy as np

from vosmeter_common.native import (
    Bytes,
    Float32Table,
    Float64Table,
    Int32Table,
    helper,
    reordering_helper,
    trailing_zeros,
)

_RINGS, _SECTORS = 5, 12
BINS = 64  # padded with empty ones to suit vector registers
_UNCOUNTED = _RINGS * _SECTORS
_INNERMOST = 1 / 8  # each further ring ends twice as far out
_ROOT_3 = math.sqrt(3)
# Just short of an axis, atan2's rounding puts a vector on it: up to these slopes for down, right, up, left.
_ON_AXIS = (1.33e-15, 6.2e-16, 1.23e-15, 4.9e-16)

# A code is its ring, times _RING, plus these flags. OBLIQUE: over 30° from both axes.
_UPWARD, _LEFTWARD, _FLAT, _OBLIQUE, _RING = 1, 2, 4, 8, 16
_BEYOND = _RINGS * _RING
_UNSURE = _BEYOND + 1
_GATHER = np.uint64(0x0102040810204080)  # multiplying by this moves the low bit of each byte to the top byte


def _bin_of_code(code: int) -> int:
    third = 1 if code & _OBLIQUE else 2 if code & _FLAT else 0
    sector = 5 - third if code & _UPWARD else third
    return min(code // _RING * _SECTORS + (11 - sector if code & _LEFTWARD else sector), _UNCOUNTED)


_BIN_OF_CODE = np.array([_bin_of_code(code) for code in range(_BEYOND + _RING)], np.uint8)


@helper
def _exact_bin(samples: Float64Table, viewer: int, seen: int, mean: float) -> int:
    down, across = samples[0, seen] - samples[0, viewer], samples[1, seen] - samples[1, viewer]
    distance = math.sqrt(down * down + across * across) / mean
    if distance == 0:
        return 0
    ring = sector = 0
    for limit in range(_RINGS):
        ring += distance >= _INNERMOST * (1 << limit)
    for quarter in range(4):
        if down > 0 and across > -_ON_AXIS[quarter] * down:
            sector = max(sector, 3 * quarter + (_ROOT_3 * across >= down) + (across >= _ROOT_3 * down))
            if across < down:
                break
        down, across = across, -down
    return min(ring * _SECTORS + sector, _UNCOUNTED)


@helper
def _centred(samples: Float64Table, scale: float) -> tuple[Float32Table, float]:
    """The samples as float32, and the largest of their coordinates."""
    points = np.empty((2, samples.shape[1]), np.float32)
    largest = 0.0
    for axis in range(2):
        for index in range(samples.shape[1]):
            position = (samples[axis, index] - samples[axis, 0]) * scale
            points[axis, index], largest = position, max(largest, abs(position))
    return points, largest


@reordering_helper
def _mean_distance(points: Float32Table) -> float:
    count, total = points.shape[1], 0.0
    for p in range(count):
        part = np.float32(0)
        for q in range(p):
            down, across = points[0, q] - points[0, p], points[1, q] - points[1, p]
            part += np.sqrt(down * down + across * across)
        total += part
    return 2 * total / (count * count)


@helper
def _encode(
    points: Float32Table, p: int, margin: np.float32, codes: Bytes, changes: Bytes, before: Bytes
) -> None:
    row, column = points[0, p], points[1, p]
    ring_margin = np.int32(margin * np.float32(1 << 28))
    for q in range(p):
        down, across = points[0, q] - row, points[1, q] - column
        minor, major = min(abs(down), abs(across)), max(abs(down), abs(across))
        past_30 = np.float32(_ROOT_3) * minor - major
        squared = min(max(down * down + across * across, np.float32(1 / 128)), np.float32(8))
        bits = np.int32(np.float32(squared).view(np.int32) - (119 << 23))
        code = np.int32(
            (bits >> 24) * _RING
            | (down < 0) * _UPWARD
            | (across < 0) * _LEFTWARD
            | (abs(across) > abs(down)) * _FLAT
            | (past_30 > 0) * _OBLIQUE
        )
        unsure = (min(minor, abs(past_30)) < margin) | (
            np.int32((bits + ring_margin) & 0xFFFFFF) < np.int32(2 * ring_margin)
        )
        code = np.int32(_UNSURE if unsure else min(code, np.int32(_BEYOND)))
        codes[q] = code
        changes[q] = (np.uint8(code) != before[q]) | unsure


@helper
def shape_contexts(samples: Float64Table, histograms: Float32Table) -> None:
    count = samples.shape[1]
    mean = _mean_distance(_centred(samples, 1.0)[0])
    points, largest = _centred(samples, 1 / mean)
    margin = np.float32(largest * 2.0**-20)
    counts = np.zeros((count, BINS), np.int32)
    running = np.zeros(BINS, np.int32)
    padded = (count + 63) // 64 * 64
    codes, before, changes = (
        np.empty(padded, np.uint8),
        np.empty(padded, np.uint8),
        np.zeros(padded, np.uint8),
    )
    words = changes.view(np.uint64)
    for q in range(padded):
        codes[q] = before[q] = _BEYOND
    for p in range(count):
        codes, before = before, codes
        _encode(points, p, margin, codes, changes, before)
        for block in range((p + 63) // 64):
            changed = np.uint64(0)
            for word in range(8):
                changed |= (words[8 * block + word] * _GATHER >> np.uint64(56)) << np.uint64(8 * word)
            while changed:
                q = np.uint64(64 * block + trailing_zeros(changed))
                changed &= changed - np.uint64(1)
                old, new = before[q], codes[q]
                running[_BIN_OF_CODE[old]] -= 1
                running[_BIN_OF_CODE[new]] += 1
                counts[q, _BIN_OF_CODE[np.uint8(old ^ 3)]] -= count - p
                counts[q, _BIN_OF_CODE[np.uint8(new ^ 3)]] += count - p
                if new == _UNSURE:
                    counts[p, _exact_bin(samples, p, np.int64(q), mean)] += 1
                    counts[q, _exact_bin(samples, np.int64(q), p, mean)] += 1
        for each in range(BINS):
            counts[p, each] += running[each]
    for p in range(count):
        counts[p, 0] += 1
        counts[p, _UNCOUNTED] = 0
        total = 0
        for each in range(BINS):
            total += counts[p, each]
        for each in range(BINS):
            histograms[p, each] = np.float32(counts[p, each]) / np.float32(total)
