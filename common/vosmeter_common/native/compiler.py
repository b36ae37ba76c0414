"""Compiles a kernel into an object file. The only module that imports Numba."""

import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from vosmeter_common.native import bits
from vosmeter_common.native.arrays import Layout
from vosmeter_common.native.foreign import call_c
from vosmeter_common.native.kernels import ANSWER_OFFSET, HELPERS, Parameter

# In NumPy's C struct of an array, the data pointer follows the object header; the shape is two words on.
_DATA = object.__basicsize__ // np.dtype(np.intp).itemsize
_SHAPE = _DATA + 2
_registered: set[Callable[..., Any]] = set()


def _as_instruction(function: Callable[..., int], emit: Callable[[Any, Any], Any]) -> None:
    def typed(_context: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda _context, builder, _signature, words: emit(builder, words[0])

    instruction = intrinsic(typed)
    overload(function)(lambda word: lambda word: instruction(word))


_DEFINED_AT_ZERO = cgutils.false_bit
_as_instruction(bits.popcount, lambda builder, word: builder.ctpop(word))
_as_instruction(bits.leading_zeros, lambda builder, word: builder.ctlz(word, _DEFINED_AT_ZERO))
_as_instruction(bits.trailing_zeros, lambda builder, word: builder.cttz(word, _DEFINED_AT_ZERO))


def _loaded_bytes(context: Any, builder: Any, array: Any, offset: Any, count: int) -> Any:
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, offset.type(count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(ir.IntType(8), count)
    return builder.load(builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer()), align=1)


def _as_load(function: Callable[..., np.uint64], emit: Callable[[Any, Any, Any, Any], Any]) -> None:
    def typed(_context: Any, data: Any, offset: Any) -> Any:
        def lowered(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            array = context.make_array(data)(context, builder, arguments[0])
            return builder.bitcast(emit(context, builder, array, arguments[1]), ir.IntType(64))

        return types.uint64(data, types.int64), lowered

    load = intrinsic(typed)
    overload(function)(lambda data, offset: lambda data, offset: load(data, offset))


def _byte_changes(context: Any, builder: Any, array: Any, offset: Any) -> Any:
    starts = offset, builder.sub(offset, offset.type(1))
    return builder.icmp_unsigned("!=", *(_loaded_bytes(context, builder, array, each, 64) for each in starts))


_as_load(bits.word_at, functools.partial(_loaded_bytes, count=8))
_as_load(bits.byte_changes, _byte_changes)


@intrinsic  # type: ignore[untyped-decorator]
def _call_c(_context: Any, address: Any, arguments: Any) -> Any:
    def lowered(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(values[0], ir.FunctionType(word, [word] * len(arguments)).as_pointer())
        return builder.call(function, cgutils.unpack_tuple(builder, values[1]))

    return types.int64(address, arguments), lowered


overload(call_c)(lambda address, arguments: lambda address, arguments: _call_c(address, arguments))


@intrinsic  # type: ignore[untyped-decorator]
def _number_at(_context: Any, words: Any, index: Any, kind: Any) -> Any:
    def lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = context.get_value_type(signature.return_type).as_pointer()
        return builder.load(builder.bitcast(builder.gep(values[0], [values[1]]), pointer))

    return kind.instance_type(words, types.intp, kind), lowered


def _argument(index: int, parameter: Parameter) -> str:
    if not isinstance(parameter, Layout):
        return f"number_at(words, {index}, np.{parameter.__name__}64)"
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
        "number_at": _number_at,
        "np": np,
        "__name__": function.__module__,
    }
    exec(f"def entry(words): return {ANSWER_OFFSET} + function({arguments})", scope)
    signature = types.int64(types.CPointer(types.CPointer(types.voidptr)))
    return numba.cfunc(signature, error_model="numpy")(scope["entry"])


def compile_object(
    function: Callable[..., Any], parameters: list[Parameter], symbol: str, machine: Any
) -> bytes:
    """Machine code that exports the kernel as `symbol`, and nothing else."""
    for each, options in {**HELPERS, function: {}}.items():
        if each not in _registered:
            register_jitable(error_model="numpy", **options)(each)
            _registered.add(each)
    entry = _entry_point(function, parameters)
    module = llvm.parse_assembly(entry.inspect_llvm())
    for definition in (*module.functions, *module.global_variables):
        if definition.name == entry.native_name:
            definition.name = symbol
        elif not definition.is_declaration:
            definition.linkage = "internal"
    return bytes(machine.emit_object(module))
