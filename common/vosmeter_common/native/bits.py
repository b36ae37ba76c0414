"""Operations on 64-bit words. In a kernel each is a processor instruction or two."""

import numpy as np

from vosmeter_common.native.arrays import Bytes


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


def leading_zeros(word: np.uint64) -> int:
    return 64 - int(word).bit_length()


def trailing_zeros(word: np.uint64) -> int:
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def word_at(data: Bytes, offset: int) -> np.uint64:
    """Eight bytes from any offset, the first one lowest."""
    return np.uint64(int.from_bytes(data[offset : offset + 8].tobytes(), "little"))


def other_bytes(data: Bytes, offset: int, byte: int) -> np.uint64:
    """Bit i tells whether `data[offset + i]` is not `byte`, for 64 bytes."""
    return word_at(np.packbits(data[offset : offset + 64] != byte, bitorder="little"), 0)
