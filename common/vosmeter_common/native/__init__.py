"""Kernels: Python functions that Numba compiles when the wheel is built, and that ctypes calls.

A `@kernel` takes integers, floats and the C-contiguous arrays named here, writes its results into arrays
that the caller gives, and returns one integer. It runs without the GIL, and may call helpers. Both make
their arrays with `empty`, `zeros`, `ones`, `full` or `copy`. They use no lists, dicts or strings, and of
`math` only what is rounded alike everywhere: `sqrt`, `ceil` and `floor`. The build refuses the rest.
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
from vosmeter_common.native.foreign import call_c
from vosmeter_common.native.kernels import Call, helper, kernel, load_kernels
from vosmeter_common.native.lanes import LANES, Lanes, bits_in, lanes_at, no_lanes, union_of
from vosmeter_common.native.steps import Steps, alone, together

__all__ = [
    "LANES",
    "Bytes",
    "Call",
    "Float32Table",
    "Float32s",
    "Float64Table",
    "Float64s",
    "Int32Table",
    "Int32s",
    "Int64Table",
    "Int64s",
    "Lanes",
    "Steps",
    "UInt8Table",
    "WordTable",
    "Words",
    "alone",
    "bits_in",
    "byte_changes",
    "call_c",
    "helper",
    "kernel",
    "lanes_at",
    "leading_zeros",
    "load_kernels",
    "no_lanes",
    "popcount",
    "together",
    "trailing_zeros",
    "union_of",
    "word_at",
]
