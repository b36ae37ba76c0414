"""F, contour accuracy."""

import math

import numpy as np

from vosmeter_common.native import (
    LANES,
    Int32Table,
    Lanes,
    Words,
    bits_in,
    helper,
    lanes_at,
    leading_zeros,
    no_lanes,
    popcount,
    trailing_zeros,
    union_of,
)
from vosmeter_server.measures.bitmap import ONE, Bitmap, index_of, stride_of

# Columns of a disk: for each of its columns, the offset of that column, and of its first and last row.
_ACROSS, _FROM, _TO = range(3)


@helper
def disk_of(radius: float, height: int) -> Int32Table:
    """The offsets within the radius, shortest columns first. MOSEv2's fractional one is lopsided.

    It is cut off where no frame of this height has a use for it.
    """
    side = math.ceil(2 * radius + 1)
    anchor = side // 2
    disk = np.empty((side, 3), np.int32)
    count, left, right = 0, 0, side - 1
    while left <= right:
        if radius - left > right - radius:
            column, left = left, left + 1
        else:
            column, right = right, right - 1
        if (column - radius) ** 2 <= radius**2:
            half = math.sqrt(radius**2 - (column - radius) ** 2)
            first, last = max(0, int(radius - half) - 1), min(side - 1, int(radius + half) + 1)
            while first <= last and (column - radius) ** 2 + (first - radius) ** 2 > radius**2:
                first += 1
            while first <= last and (column - radius) ** 2 + (last - radius) ** 2 > radius**2:
                last -= 1
            if first <= last:
                disk[count, _ACROSS], disk[count, _FROM] = column - anchor, max(first - anchor, -height)
                disk[count, _TO] = min(last - anchor, height)
                count += 1
    return disk[:count]


@helper
def reach_of(radius: float) -> int:
    """The furthest that an offset of the disk goes, across or down."""
    return math.ceil(radius)


@helper
def _reach_down(disk: Int32Table) -> int:
    return int(max(-disk[-1, _FROM], disk[-1, _TO]))


@helper
def boundary_of(mask: Bitmap, height: int, width: int) -> tuple[Bitmap, int]:
    """The boundary, and how many pixels it has."""
    words, stride = mask.words, stride_of(mask)
    boundary = np.zeros(len(words), np.uint64)
    # Neighbours outside the frame are not compared.
    rows = min(mask.bottom, height - 1) - mask.top
    for strip in range(mask.first_strip, mask.end_strip):
        first = index_of(mask, strip, mask.top)
        last = first + rows
        _mark_differences(words[first:], words[first + stride :], boundary[first:last])
        if mask.bottom == height:
            boundary[last] = words[last] ^ _from_right(words[last], words[last + stride])
        if strip == (width - 1) >> 6:
            only = ONE << np.uint64((width - 1) & 63)
            for index in range(first, last):
                boundary[index] = (boundary[index] & ~only) | ((words[index] ^ words[index + 1]) & only)
            boundary[last] &= ~only
    pixels = 0
    for index in range(len(boundary)):
        pixels += popcount(boundary[index])
    return Bitmap(boundary, mask.top, mask.bottom, mask.first_strip, mask.end_strip, mask.margin), pixels


@helper
def _from_right(word: np.uint64, following: np.uint64) -> np.uint64:
    return (word >> ONE) | (following << np.uint64(63))


@helper
def _mark_differences(strip: Words, following: Words, marks: Words) -> None:
    """The pixels that differ from their right, lower or lower-right neighbour."""
    for row in range(len(marks)):
        here, below = strip[row], strip[row + 1]
        right, below_right = _from_right(here, following[row]), _from_right(below, following[row + 1])
        marks[row] = (here ^ right) | (here ^ below) | (here ^ below_right)


@helper
def matched_pixels(own: Bitmap, other: Bitmap, disk: Int32Table, reach: int) -> int:
    """How many pixels of one boundary have a pixel of the other within the disk."""
    matched, down = 0, _reach_down(disk)
    for strip in range(own.first_strip, own.end_strip):
        for row in range(max(own.top, other.top - down), min(own.bottom, other.bottom + down), LANES):
            tile = lanes_at(own.words, index_of(own, strip, row))
            if union_of(tile):
                matched += bits_in(tile & ~_unmatched(tile, strip, row, other, disk, reach))
    return matched


@helper
def _unmatched(tile: Lanes, strip: int, row: int, other: Bitmap, disk: Int32Table, reach: int) -> Lanes:
    """Tries the other's strips by their distance: 0, 1, -1, 2, and so on."""
    columns, distance = union_of(tile), 0
    while columns and 64 * abs(distance) < reach + 64:
        left, right = trailing_zeros(columns) - reach, 63 - leading_zeros(columns) + reach
        if left >> 6 <= distance <= right >> 6 and other.first_strip <= strip + distance < other.end_strip:
            index = index_of(other, strip + distance, row)
            if _has_pixels(other.words, index, _reach_down(disk)):
                tile = tile & ~_covered(other.words, index, 64 * distance, disk)
                columns = union_of(tile)
        distance = (distance <= 0) - distance
    return tile


@helper
def _has_pixels(words: Words, index: int, reach: int) -> bool:
    """In a tile, or within `reach` rows of it. This spares a wide disk most of its strips."""
    union = lanes_at(words, index + reach)
    for first in range(index - reach, index + reach, LANES):
        union = union | lanes_at(words, first)
    return bool(union_of(union) != 0)


@helper
def _covered(words: Words, index: int, offset: int, disk: Int32Table) -> Lanes:
    """A tile's places whose disks hold a pixel of the strip that lies `offset` pixels to its right.

    Each column of the disk holds the rows of the one before, so `within` only ever gains rows.
    """
    covered = within = no_lanes()
    first, last = disk[0, _FROM], disk[0, _FROM] - 1
    for line in range(np.uint64(len(disk))):
        while first > disk[line, _FROM]:
            first -= 1
            within = within | lanes_at(words, index + first)
        while last < disk[line, _TO]:
            last += 1
            within = within | lanes_at(words, index + last)
        shift = disk[line, _ACROSS] - offset
        if 0 <= shift < 64:
            covered = covered | within >> np.uint64(shift)
        elif -64 < shift < 0:
            covered = covered | within << np.uint64(-shift)
    return covered


@helper
def contour_accuracy(precision: float, recall: float) -> float:
    """F: their harmonic mean, or 0 if both are 0."""
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
