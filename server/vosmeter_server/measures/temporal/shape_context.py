"""Each sample's histogram of where the other samples lie: 5 rings × 12 sectors.

A pair of samples gets a one-byte *code*, in float32 and many pairs at a time, that tells the bin in which
each sees the other. Pairs too near a bin's edge for float32 are counted one by one, in float64. From one
sample to the next few codes change, so only the changes are counted.
"""

import math

import numpy as np

from vosmeter_common.native import (
    Bytes,
    Float32Table,
    Float64Table,
    Int32Table,
    Words,
    helper,
    trailing_zeros,
)

_RINGS, _SECTORS = 5, 12
BINS = 64  # padded with empty ones to suit vector registers
_UNCOUNTED = _RINGS * _SECTORS
_RING_LIMITS = (1 / 8, 1 / 4, 1 / 2, 1.0, 2.0)
_ROOT_3 = math.sqrt(3)
# Just short of an axis, atan2's rounding puts a vector on it: up to these slopes for down, right, up, left.
_ON_AXIS = (1.3322676295501878e-15, 6.163438522699459e-16, 1.2326877045398919e-15, 4.938791723552107e-16)

# A code is its ring, times _RING, plus these flags. FLAT: nearer the horizontal than the vertical. OBLIQUE:
# over 30° from both. The pair's other sample sees the code with both signs REVERSED.
_UPWARD, _LEFTWARD, _FLAT, _OBLIQUE, _RING = 1, 2, 4, 8, 16
_REVERSED = _UPWARD | _LEFTWARD
_BEYOND = _RINGS * _RING
_UNSURE = 128 + _BEYOND  # the only code with its top bit set; like _BEYOND, it counts in no bin

# Squared, the rings' limits are the powers of 4 from 1/64 to 4. So a squared distance that is held between
# these two has its ring in the top byte of its float32 bits, once those of 1/256 are taken off.
_NEAREST, _FARTHEST = np.float32(1 / 128), np.float32(8)
_RING_ZERO = int(np.float32(1 / 256).view(np.int32))
_RING_SHIFT = 24

# Words of eight codes: each byte's low seven bits, each byte's top bit, and the factor that gathers those.
_LOW_BITS, _TOP_BITS = np.uint64(0x7F7F7F7F7F7F7F7F), np.uint64(0x8080808080808080)
_GATHER = np.uint64(0x0002040810204081)


def _bin_of_code(code: int) -> int:
    third = 1 if code & _OBLIQUE else 2 if code & _FLAT else 0
    sector = 5 - third if code & _UPWARD else third
    return min(code // _RING * _SECTORS + (11 - sector if code & _LEFTWARD else sector), _UNCOUNTED)


_BIN_OF_CODE = np.array([_bin_of_code(code) for code in range(256)], np.uint8)


@helper
def _exact_sector(down: float, across: float) -> int:
    """Turns the vector back by quarters until it lies between straight down and straight right."""
    for quarter in range(4):
        short_of_next_axis = down >= _ON_AXIS[(quarter + 1) % 4] * across
        if across > -_ON_AXIS[quarter] * down and down > 0 and short_of_next_axis:
            return 3 * quarter + (_ROOT_3 * across >= down) + (across >= _ROOT_3 * down)
        down, across = across, -down
    return 0


@helper
def _count_exactly(samples: Float64Table, p: int, q: int, mean: float, counts: Int32Table) -> None:
    down, across = samples[0, q] - samples[0, p], samples[1, q] - samples[1, p]
    distance = math.sqrt(down * down + across * across) / mean
    ring = 0
    for limit in _RING_LIMITS:
        ring += distance >= limit
    if ring < _RINGS:
        counts[p, ring * _SECTORS + _exact_sector(down, across)] += 1
        counts[q, ring * _SECTORS + _exact_sector(-down, -across)] += 1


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


@helper
def _mean_distance(points: Float32Table) -> float:
    """Each point has a sum of its own, so that no sum's order depends on the width of a vector register."""
    count = len(points[0])
    sums, distances = np.zeros(count), np.empty(count, np.float32)
    for p in range(count):
        row, column = points[0, p], points[1, p]
        for q in range(p):
            down, across = points[0, q] - row, points[1, q] - column
            distances[q] = np.sqrt(down * down + across * across)
        for q in range(p):  # in one loop with these float64s, half as many roots would be taken at a time
            sums[q] += distances[q]
    total = 0.0
    for q in range(count):
        total += sums[q]
    return 2 * total / (count * count)


@helper
def _encode(points: Float32Table, p: int, largest: float, codes: Bytes) -> None:
    """The codes of the samples before p. Coordinates are in mean distances, and go up to `largest`."""
    # A few times what float32 can lose: of a difference, and of a squared distance in its own last bits.
    margin, ring_margin = np.float32(largest * 2.0**-20), np.int32(largest * 256)
    row, column = points[0, p], points[1, p]
    for q in range(p):
        down, across = points[0, q] - row, points[1, q] - column
        minor, major = min(abs(down), abs(across)), max(abs(down), abs(across))
        past_30 = np.float32(_ROOT_3) * minor - major
        squared = np.float32(min(max(down * down + across * across, _NEAREST), _FARTHEST))
        bits = np.int32(squared.view(np.int32) - _RING_ZERO)
        near_ring = np.int32((bits + ring_margin) & (1 << _RING_SHIFT) - 1) < np.int32(2 * ring_margin)
        code = np.int32(
            (bits >> _RING_SHIFT) * _RING
            | (down < 0) * _UPWARD
            | (across < 0) * _LEFTWARD
            | (abs(across) > abs(down)) * _FLAT
            | (past_30 > 0) * _OBLIQUE
        )
        unsure = (min(minor, abs(past_30)) < margin) | near_ring
        codes[q] = _UNSURE if unsure else min(code, np.int32(_BEYOND))


@helper
def _changed_or_unsure(new: Words, old: Words, block: int) -> np.uint64:
    """A bit for each of a block's 64 codes."""
    found = np.uint64(0)
    for word in range(8):
        index = np.uint64(8 * block + word)
        differing = (new[index] ^ old[index]) & _LOW_BITS
        flags = ((differing + _LOW_BITS) | new[index]) & _TOP_BITS
        found |= (flags * _GATHER >> np.uint64(56)) << np.uint64(8 * word)
    return found


@helper
def count_by_bin(samples: Float64Table) -> Int32Table:
    """A row of counts for each sample. Each pair is looked at once, when p is its later sample."""
    total = samples.shape[1]
    mean = _mean_distance(_centred(samples, 1.0)[0])
    points, largest = _centred(samples, 1 / mean)
    counts = np.zeros((total + 1, BINS), np.int32)
    seen_from_p = counts[total]
    padded = (total + 63) // 64 * 64
    new, old = np.empty(padded, np.uint8), np.empty(padded, np.uint8)
    for index in range(len(new)):
        new[index] = old[index] = _BEYOND
    new_words, old_words = new.view(np.uint64), old.view(np.uint64)
    for p in range(total):
        new, old, new_words, old_words = old, new, old_words, new_words
        _encode(points, p, largest, new)
        for block in range((p + 63) // 64):
            pending = _changed_or_unsure(new_words, old_words, block)
            while pending:
                q = 64 * block + trailing_zeros(pending)
                pending &= pending - np.uint64(1)
                was, now = old[q], new[q]
                seen_from_p[_BIN_OF_CODE[was]] -= 1
                seen_from_p[_BIN_OF_CODE[now]] += 1
                # q takes it that p and all later samples lie in the new bin, until the next change.
                counts[q, _BIN_OF_CODE[np.uint8(was ^ _REVERSED)]] -= total - p
                counts[q, _BIN_OF_CODE[np.uint8(now ^ _REVERSED)]] += total - p
                if now == _UNSURE:
                    _count_exactly(samples, p, q, mean, counts)
        for each in range(BINS):
            counts[p, each] = counts[p, each] + seen_from_p[each]
    for p in range(total):
        counts[p, 0] += 1  # the sample itself
        counts[p, _UNCOUNTED] = 0
    return counts[:total]


@helper
def normalise(counts: Int32Table, histograms: Float32Table) -> None:
    """Turn each row of counts into shares that add up to 1."""
    for p in range(len(counts)):
        counted = 0
        for each in range(BINS):
            counted += counts[p, each]
        for each in range(BINS):
            histograms[p, each] = np.float32(counts[p, each]) / np.float32(counted)
