"""Sixteen numbers as one value. In a kernel it lies in vector registers, as many as this processor needs.

Their number is the same on every processor, and so is the order of a sum that is written with them.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.native.arrays import Float32Table, Words

LANES = 16
# Annotated, so that the compiler tells them from arrays.
Lanes = Annotated[NDArray[np.uint64], LANES]
"""Words, with `|`, `&`, `~`, `<<` and `>>`."""
Floats = Annotated[NDArray[np.float32], LANES]
"""Float32 numbers, with `+`, `-`, `*` and `/`."""


def no_lanes() -> Lanes:
    """Words that are all 0."""
    return np.zeros(LANES, np.uint64)


def lanes_at(words: Words, index: int) -> Lanes:
    """The words from that index on."""
    return words[index : index + LANES].copy()


def union_of(lanes: Lanes) -> np.uint64:
    """The bits that are set in any of the words."""
    return np.uint64(np.bitwise_or.reduce(lanes))


def bits_in(lanes: Lanes) -> int:
    """How many bits are set."""
    return sum(word.bit_count() for word in lanes.tolist())


def floats_of(value: np.float32) -> Floats:
    """That number in every lane."""
    return np.full(LANES, value, np.float32)


def floats_at(table: Float32Table, row: int, column: int) -> Floats:
    """A row's numbers from that column on."""
    return table[row, column : column + LANES].copy()


def larger_of(one: Floats, other: Floats) -> Floats:
    """Each lane's larger number."""
    return np.where(one > other, one, other)


def sum_of(floats: Floats) -> np.float32:
    """The sum that comes of adding the upper half to the lower, until one number is left."""
    while len(floats) > 1:
        floats = floats[: len(floats) // 2] + floats[len(floats) // 2 :]
    return np.float32(floats[0])
