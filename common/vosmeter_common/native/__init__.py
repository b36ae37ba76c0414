"""Numba kernels that start fast.

Importing Numba and reading its own cache takes longer than scoring DAVIS does. So Numba only compiles: the
machine code is cached as an object file, which later processes link and call without importing Numba.

A `@kernel` takes integers, floats and the C-contiguous arrays named here, writes its results into arrays
that the caller gives, and returns one number. It runs without the GIL, may allocate, and may call `@helper`s.
"""

from vosmeter_common.native.arrays import (
    Bytes,
    Float32s,
    Float32Table,
    Float64s,
    Float64Table,
    Int32s,
    Int32Table,
    Int64s,
    Int64Table,
    UInt8Table,
    Words,
    WordTable,
)
from vosmeter_common.native.bits import byte_changes, leading_zeros, popcount, trailing_zeros, word_at
from vosmeter_common.native.kernels import helper, kernel, load_kernels, reordering_helper

__all__ = [
    "Bytes",
    "Float32Table",
    "Float32s",
    "Float64Table",
    "Float64s",
    "Int32Table",
    "Int32s",
    "Int64Table",
    "Int64s",
    "UInt8Table",
    "WordTable",
    "Words",
    "byte_changes",
    "helper",
    "kernel",
    "leading_zeros",
    "load_kernels",
    "popcount",
    "reordering_helper",
    "trailing_zeros",
    "word_at",
]
