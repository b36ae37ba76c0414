"""The machine instructions that the functions of `bits`, `lanes` and `foreign` become in a kernel."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from vosmeter_common.native import bits, foreign, lanes

WORD = ir.IntType(64)
_DEFINED_AT_ZERO = cgutils.false_bit
_BYTES, _WORDS = types.uint8[::1], types.uint64[::1]
_VECTOR = ir.VectorType(WORD, lanes.LANES)
_LanesType = type("Lanes", (types.Type,), {})
_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def define(function: Callable[..., Any], signature: Any, emit: Callable[..., Any]) -> None:
    """`emit` takes Numba's context, LLVM's builder and the arguments."""
    infer_global(function)(type(function.__name__, (ConcreteTemplate,), {"cases": [signature]}))
    lower_builtin(function, *signature.args)(
        lambda context, builder, _signature, arguments: emit(context, builder, *arguments)
    )


def _load(context: Any, builder: Any, kind: Any, data: Any, offset: Any, count: int) -> Any:
    array = context.make_array(kind)(context, builder, data)
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, WORD(count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), count)
    return builder.load(builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer()), align=1)


def _word_at(context: Any, builder: Any, data: Any, offset: Any) -> Any:
    return builder.bitcast(_load(context, builder, _BYTES, data, offset, 8), WORD)


def _byte_changes(context: Any, builder: Any, data: Any, offset: Any) -> Any:
    offsets = offset, builder.sub(offset, WORD(1))
    blocks = (_load(context, builder, _BYTES, data, each, 64) for each in offsets)
    return builder.bitcast(builder.icmp_unsigned("!=", *blocks), WORD)


def _lanes_at(context: Any, builder: Any, words: Any, index: Any) -> Any:
    return _load(context, builder, _WORDS, words, index, lanes.LANES)


def _in_each_lane(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.LANES)(None))


def _on_lanes(builder: Any, intrinsic: str, result: Any, vector: Any) -> Any:
    name, signature = f"llvm.{intrinsic}.v{lanes.LANES}i64", ir.FunctionType(result, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


def _bits_in(_context: Any, builder: Any, vector: Any) -> Any:
    return _on_lanes(builder, "vector.reduce.add", WORD, _on_lanes(builder, "ctpop", _VECTOR, vector))


def _call_c(_context: Any, builder: Any, address: Any, *arguments: Any) -> Any:
    function = ir.FunctionType(WORD, [WORD] * len(arguments))
    return builder.call(builder.inttoptr(address, function.as_pointer()), arguments)


_COUNT, _LOAD = types.int64(types.uint64), types.uint64(_BYTES, types.int64)
define(bits.popcount, _COUNT, lambda _, builder, word: builder.ctpop(word))
define(bits.leading_zeros, _COUNT, lambda _, builder, word: builder.ctlz(word, _DEFINED_AT_ZERO))
define(bits.trailing_zeros, _COUNT, lambda _, builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
define(bits.word_at, _LOAD, _word_at)
define(bits.byte_changes, _LOAD, _byte_changes)
_PAIRWISE, _SHIFT = _LANES(_LANES, _LANES), _LANES(_LANES, types.uint64)
define(lanes.no_lanes, _LANES(), lambda *_: _VECTOR(None))
define(lanes.lanes_at, _LANES(_WORDS, types.int64), _lanes_at)
define(
    lanes.union_of,
    types.uint64(_LANES),
    lambda _, builder, a: _on_lanes(builder, "vector.reduce.or", WORD, a),
)
define(lanes.bits_in, types.int64(_LANES), _bits_in)
define(operator.invert, _LANES(_LANES), lambda _, builder, a: builder.not_(a))
define(operator.or_, _PAIRWISE, lambda _, builder, a, b: builder.or_(a, b))
define(operator.and_, _PAIRWISE, lambda _, builder, a, b: builder.and_(a, b))
define(operator.lshift, _SHIFT, lambda _, builder, a, by: builder.shl(a, _in_each_lane(builder, by)))
define(operator.rshift, _SHIFT, lambda _, builder, a, by: builder.lshr(a, _in_each_lane(builder, by)))
for _count in (1, 2, 3):
    define(foreign.call_c, types.int64(types.int64, *[types.int64] * _count), _call_c)
