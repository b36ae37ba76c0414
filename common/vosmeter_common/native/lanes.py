"""Several words as one value, with `|`, `&`, `~`, `<<` and `>>`. In a kernel it lies in vector registers."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.native.arrays import Words

LANES = 16
Lanes = Annotated[NDArray[np.uint64], LANES]  # annotated, so that the compiler tells it from an array


def no_lanes() -> Lanes:
    return np.zeros(LANES, np.uint64)


def lanes_at(words: Words, index: int) -> Lanes:
    return words[index : index + LANES].copy()


def union_of(lanes: Lanes) -> np.uint64:
    return np.uint64(np.bitwise_or.reduce(lanes))


def bits_in(lanes: Lanes) -> int:
    return sum(word.bit_count() for word in lanes.tolist())
