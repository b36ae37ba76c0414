"""The machine instructions that the functions of `bits` and `foreign` become in a kernel."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from vosmeter_common.native import bits, foreign

WORD = ir.IntType(64)
_DEFINED_AT_ZERO = cgutils.false_bit
_BYTES = types.uint8[::1]


def define(function: Callable[..., Any], signature: Any, emit: Callable[..., Any]) -> None:
    """`emit` takes Numba's context, LLVM's builder and the arguments."""
    infer_global(function)(type(function.__name__, (ConcreteTemplate,), {"cases": [signature]}))
    lower_builtin(function, *signature.args)(
        lambda context, builder, _signature, arguments: emit(context, builder, *arguments)
    )


def place_of(context: Any, builder: Any, kind: Any, data: Any, offset: Any, count: int) -> Any:
    """A pointer to `count` of an array's numbers, as one vector."""
    array = context.make_array(kind)(context, builder, data)
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, WORD(count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())


def _bytes_at(context: Any, builder: Any, data: Any, offset: Any, count: int) -> Any:
    return builder.load(place_of(context, builder, _BYTES, data, offset, count), align=1)


def _word_at(context: Any, builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(_bytes_at(context, builder, data, offset, 8), WORD)


def _byte_changes(context: Any, builder: Any, data: Any, offset: Any, step: Any) -> Any:
    offsets = offset, builder.sub(offset, step)
    blocks = (_bytes_at(context, builder, data, each, 64) for each in offsets)
    return builder.bitcast(builder.icmp_unsigned("!=", *blocks), WORD)


def _call_c(_context: Any, builder: Any, address: Any, *arguments: Any) -> Any:
    function = ir.FunctionType(WORD, [WORD] * len(arguments))
    return builder.call(builder.inttoptr(address, function.as_pointer()), arguments)


_COUNT, _LOAD = types.int64(types.uint64), types.uint64(_BYTES, types.int64)
define(bits.popcount, _COUNT, lambda _, builder, word: builder.ctpop(word))
define(bits.leading_zeros, _COUNT, lambda _, builder, word: builder.ctlz(word, _DEFINED_AT_ZERO))
define(bits.trailing_zeros, _COUNT, lambda _, builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
define(bits.word_at, _LOAD, _word_at)
define(bits.byte_changes, types.uint64(_BYTES, types.int64, types.int64), _byte_changes)
for _count in (1, 2, 3):
    define(foreign.call_c, types.int64(types.int64, *[types.int64] * _count), _call_c)
