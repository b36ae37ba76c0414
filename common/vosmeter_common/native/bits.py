"""Bit counts of a 64-bit word. In a kernel each is one processor instruction."""

import numpy as np


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


def leading_zeros(word: np.uint64) -> int:
    return 64 - int(word).bit_length()


def trailing_zeros(word: np.uint64) -> int:
    return (int(word) & -int(word)).bit_length() - 1 if word else 64
