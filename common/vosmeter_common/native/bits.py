"""Operations on 64-bit words. In a kernel each is a processor instruction or two."""

import numpy as np

from vosmeter_common.native.arrays import Bytes


def popcount(word: np.uint64) -> int:
    """How many bits are set."""
    return int(word).bit_count()


def leading_zeros(word: np.uint64) -> int:
    """How many bits lie above the highest set one; 64 for 0."""
    return 64 - int(word).bit_length()


def trailing_zeros(word: np.uint64) -> int:
    """How many bits lie below the lowest set one; 64 for 0."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def word_at(data: Bytes, offset: int) -> np.uint64:
    """Eight bytes from any offset, the first one lowest."""
    return np.uint64(int.from_bytes(data[offset : offset + 8].tobytes(), "little"))


def byte_changes(data: Bytes, offset: int, step: int) -> np.uint64:
    """Bit i tells whether `data[offset + i]` differs from the one `step` before it, for 64 bytes."""
    changes = data[offset : offset + 64] != data[offset - step : offset - step + 64]
    return word_at(np.packbits(changes, bitorder="little"), 0)
