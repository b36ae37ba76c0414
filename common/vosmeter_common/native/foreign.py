"""Calls from a kernel into machine code that is known by its address."""

import ctypes
from typing import SupportsInt


def call_c(address: SupportsInt, *arguments: SupportsInt) -> int:
    """A C function's result, for up to three pointers or integers. Of an `int`, the low 32 bits count."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(arguments))
    return int(prototype(int(address))(*map(int, arguments)))
