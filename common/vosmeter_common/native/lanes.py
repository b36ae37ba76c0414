"""Sixteen numbers as one value. In a kernel it lies in vector registers, as many as this processor needs.

Their number is the same on every processor, and so is the order of a sum that is written with them.
"""

from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray

LANES = 16
# Annotated, so that the compiler tells them from arrays.
Lanes = Annotated[NDArray[np.uint64], LANES]
"""Words, with `|`, `&`, `~`, `<<` and `>>`."""
Floats = Annotated[NDArray[np.float32], LANES]
"""Float32 numbers, with `+`, `-`, `*` and `/`."""
Ints = Annotated[NDArray[np.int32], LANES]
"""Int32 numbers, with `+`, `-` and `>>`."""
_Number = TypeVar("_Number", np.uint64, np.float32, np.int32)


def lanes_at(numbers: NDArray[_Number], index: int) -> NDArray[_Number]:
    """A one-dimensional array's numbers from that index on."""
    return numbers[index : index + LANES].copy()


def put_lanes(numbers: NDArray[_Number], index: int, lanes: NDArray[_Number]) -> None:
    """Write them from that index on."""
    numbers[index : index + LANES] = lanes


def no_lanes() -> Lanes:
    """Words that are all 0."""
    return np.zeros(LANES, np.uint64)


def union_of(lanes: Lanes) -> np.uint64:
    """The bits that are set in any of the words."""
    return np.uint64(np.bitwise_or.reduce(lanes))


def bits_in(lanes: Lanes) -> int:
    """How many bits are set."""
    return sum(word.bit_count() for word in lanes.tolist())


def floats_of(value: float | np.float32) -> Floats:
    """That number in every lane."""
    return np.full(LANES, value, np.float32)


def larger_of(one: Floats, other: Floats) -> Floats:
    """Each lane's larger number."""
    return np.where(one > other, one, other)


def sum_of(floats: Floats) -> np.float32:
    """The sum that comes of adding the upper half to the lower, until one number is left."""
    while len(floats) > 1:
        floats = floats[: len(floats) // 2] + floats[len(floats) // 2 :]
    return np.float32(floats[0])


def truncated(floats: Floats) -> Ints:
    """Each number's whole part, which must fit."""
    return floats.astype(np.int32)


def ints_of(value: int) -> Ints:
    """That number in every lane."""
    return np.full(LANES, value, np.int32)


def lesser_of(one: Ints, other: Ints) -> Ints:
    """Each lane's lesser number."""
    return np.minimum(one, other)


def running_sum(ints: Ints) -> Ints:
    """For each lane, the sum of it and those before."""
    return np.cumsum(ints, dtype=np.int32)


def running_least(ints: Ints) -> Ints:
    """For each lane, the least of it and those before."""
    return np.minimum.accumulate(ints)


def one_back(before: Ints, ints: Ints) -> Ints:
    """For each lane, the number before it. The first lane gets the last of `before`."""
    return np.concatenate([before[-1:], ints[:-1]])


def last_of(ints: Ints) -> int:
    """The last lane's number."""
    return int(ints[-1])


def any_within(ints: Ints, bound: int) -> bool:
    """Whether any number is at most `bound`."""
    return bool((ints <= bound).any())
