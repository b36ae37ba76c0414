"""Compiles a kernel into an object file. Only this module and `instructions` import Numba."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import register_jitable

from vosmeter_common.native.arrays import Layout
from vosmeter_common.native.instructions import WORD, define
from vosmeter_common.native.kernels import ANSWER_OFFSET, HELPERS, Parameter, with_helpers
from vosmeter_common.native.lanes import Lanes

# In NumPy's C struct of an array, the data pointer follows the object header; the shape is two words on.
_DATA = object.__basicsize__ // np.dtype(np.intp).itemsize
_SHAPE = _DATA + 2
_MAKERS = {"empty", "zeros", "full", "ones", "copy"}
_SCALARS = (None, bool, int, float, np.float32, np.uint64, Lanes)
_registered: set[Callable[..., Any]] = set()


def _int_in(word: object) -> None:
    """The number that was packed in a call's word, which the entry point sees as a pointer."""


def _float_in(word: object) -> None: ...


_POINTER = types.CPointer(types.voidptr)
define(_int_in, types.int64(_POINTER), lambda _, builder, word: builder.ptrtoint(word, WORD))
define(
    _float_in,
    types.float64(_POINTER),
    lambda _, builder, word: builder.bitcast(builder.ptrtoint(word, WORD), ir.DoubleType()),
)


def _argument(index: int, parameter: Parameter) -> str:
    if not isinstance(parameter, Layout):
        return f"{parameter.__name__}_in(words[{index}])"
    shape = "".join(
        f"carray(words[{index}][{_SHAPE}], {parameter.dimensions}, np.intp)[{axis}], "
        for axis in range(parameter.dimensions)
    )
    return f"carray(words[{index}][{_DATA}], ({shape}), np.{parameter.dtype})"


def _entry_point(function: Callable[..., Any], parameters: list[Parameter]) -> Any:
    """A C function of a call's words. It takes arrays as the objects they are, so Python unpacks none."""
    arguments = ", ".join(_argument(index, each) for index, each in enumerate(parameters, start=1))
    scope = {
        "function": function,
        "carray": numba.carray,
        "int_in": _int_in,
        "float_in": _float_in,
        "np": np,
        "__name__": function.__module__,
    }
    exec(f"def entry(words): return {ANSWER_OFFSET} + function({arguments})", scope)
    signature = types.int64(types.CPointer(_POINTER))
    return numba.cfunc(signature, error_model="numpy")(scope["entry"])


def _needs_runtime(function: Callable[..., Any]) -> bool:
    """Whether it may come to own an array. The others count no references, each an atomic instruction."""
    return any(
        _MAKERS.intersection(each.__code__.co_names) or each.__annotations__["return"] not in _SCALARS
        for each in with_helpers(function)
    )


def compile_object(
    function: Callable[..., Any], parameters: list[Parameter], symbol: str, machine: Any
) -> bytes:
    """Machine code that exports the kernel as `symbol`, and nothing else."""
    for each, options in {**HELPERS, function: {}}.items():
        if each not in _registered:
            register_jitable(error_model="numpy", _nrt=_needs_runtime(each), **options)(each)
            _registered.add(each)
    entry = _entry_point(function, parameters)
    module = llvm.parse_assembly(entry.inspect_llvm())
    for definition in (*module.functions, *module.global_variables):
        if definition.name == entry.native_name:
            definition.name = symbol
        elif not definition.is_declaration:
            definition.linkage = "internal"
    return bytes(machine.emit_object(module))
