"""Compiles a kernel with Numba, as far as LLVM IR that suits every target."""

from collections.abc import Callable
from typing import Any, get_args, get_origin

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import register_jitable

from vosmeter_build import vectors  # noqa: F401 (it teaches Numba `lanes`)
from vosmeter_build.fingerprint import with_helpers
from vosmeter_build.instructions import WORD, define
from vosmeter_build.runtime import runtime_module
from vosmeter_common.native.arrays import Layout
from vosmeter_common.native.kernels import Parameter, kernel
from vosmeter_common.native.lanes import Floats, Ints, Lanes

# Numba would optimise each helper anew in each of its callers, and for this machine's processor.
numba.config.OPT = numba.config._OptLevel(0)

# The words of NumPy's C struct of an array, counted from the end of the object's header.
_DATA, _SHAPE = 0, 2
_MAKERS = {"empty", "zeros", "full", "ones", "copy"}
_SCALARS = (None, bool, int, float, np.float32, np.uint64, Lanes, Floats, Ints)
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


def _of_words(function: Callable[..., Any], parameters: list[Parameter]) -> Any:
    """The kernel as a function of a call's words. It takes arrays as objects, so Python unpacks none."""
    arguments = ", ".join(_argument(index, each) for index, each in enumerate(parameters, start=1))
    scope = {
        "function": function,
        "carray": numba.carray,
        "int_in": _int_in,
        "float_in": _float_in,
        "np": np,
        "__name__": function.__module__,
    }
    exec(f"def entry(words): return function({arguments})", scope)
    signature = types.int64(types.CPointer(_POINTER))
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    (compiled,) = numba.njit(signature, **options)(scope["entry"]).overloads.values()
    return compiled


def _needs_runtime(function: Callable[..., Any]) -> bool:
    """Whether it may come to own an array. The others need count no references."""
    return any(
        _MAKERS.intersection(each.__code__.co_names) or not _is_plain(each.__annotations__["return"])
        for each in with_helpers(function)
    )


def _is_plain(result: object) -> bool:
    """Whether a result's type holds no array."""
    return all(map(_is_plain, get_args(result))) if get_origin(result) is tuple else result in _SCALARS


def compile_kernel(compiled: kernel[...]) -> bytes:
    """LLVM bitcode that exports the kernel under its symbol, and nothing else."""
    for each in with_helpers(compiled.function):
        if each not in _registered:
            register_jitable(error_model="numpy", _nrt=_needs_runtime(each))(each)
            _registered.add(each)
    entry = _of_words(compiled.function, compiled.parameters)
    module = llvm.parse_assembly(entry.library.get_llvm_str())
    runtime = llvm.parse_assembly(str(runtime_module(compiled.symbol, entry.fndesc.mangled_name)))
    module.link_in(runtime)
    for definition in (*module.functions, *module.global_variables):
        if not definition.is_declaration and definition.name != compiled.symbol:
            definition.linkage = "internal"
    return bytes(module.as_bitcode())
