"""The machine instructions that the functions of `bits`, `lanes` and `foreign` become in a kernel."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from vosmeter_common.native import bits, foreign, lanes

WORD = ir.IntType(64)
_DEFINED_AT_ZERO = cgutils.false_bit
_BYTES, _WORDS, _FLOAT_TABLE = types.uint8[::1], types.uint64[::1], types.float32[:, ::1]
_VECTOR, _FLOAT_VECTOR = ir.VectorType(WORD, lanes.LANES), ir.VectorType(ir.FloatType(), lanes.LANES)


def _register_type(name: str, vector: ir.VectorType) -> Any:
    """A type for Numba whose values are this vector."""
    kind = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, each: models.PrimitiveModel(manager, each, vector))
    return kind(name)


_LANES, _FLOATS = _register_type("Lanes", _VECTOR), _register_type("Floats", _FLOAT_VECTOR)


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


def _floats_at(context: Any, builder: Any, table: Any, row: Any, column: Any) -> Any:
    array = context.make_array(_FLOAT_TABLE)(context, builder, table)
    height, width = cgutils.unpack_tuple(builder, array.shape)
    if context.enable_boundscheck:
        last = builder.add(column, WORD(lanes.LANES - 1))
        for index, size in ((row, height), (column, width), (last, width)):
            cgutils.do_boundscheck(context, builder, index, size)
    first = builder.gep(array.data, [builder.add(builder.mul(row, width), column)])
    return builder.load(builder.bitcast(first, _FLOAT_VECTOR.as_pointer()), align=4)


def _picked(builder: Any, vector: Any, indices: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(indices))(list(indices)))


def _in_each_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes.LANES)(None), value, WORD(0))
    return _picked(builder, first, [0] * lanes.LANES)


def _sum_of(_context: Any, builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = builder.fadd(*(_picked(builder, vector, range(start, start + half)) for start in (0, half)))
    return builder.extract_element(vector, WORD(0))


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
_ARITHMETIC = _FLOATS(_FLOATS, _FLOATS)
define(lanes.floats_of, _FLOATS(types.float32), lambda _, builder, value: _in_each_lane(builder, value))
define(lanes.floats_at, _FLOATS(_FLOAT_TABLE, types.int64, types.int64), _floats_at)
define(
    lanes.larger_of,
    _ARITHMETIC,
    lambda _, builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
)
define(lanes.sum_of, types.float32(_FLOATS), _sum_of)
define(operator.add, _ARITHMETIC, lambda _, builder, a, b: builder.fadd(a, b))
define(operator.iadd, _ARITHMETIC, lambda _, builder, a, b: builder.fadd(a, b))
define(operator.sub, _ARITHMETIC, lambda _, builder, a, b: builder.fsub(a, b))
define(operator.mul, _ARITHMETIC, lambda _, builder, a, b: builder.fmul(a, b))
define(operator.truediv, _ARITHMETIC, lambda _, builder, a, b: builder.fdiv(a, b))
for _count in (1, 2, 3):
    define(foreign.call_c, types.int64(types.int64, *[types.int64] * _count), _call_c)
