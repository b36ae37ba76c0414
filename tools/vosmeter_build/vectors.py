"""The vector instructions that the functions and operators of `lanes` become in a kernel."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from vosmeter_build.instructions import WORD, define, place_of
from vosmeter_common.native import lanes
from vosmeter_common.native.lanes import LANES

_INT = ir.IntType(32)


def _register_type(name: str, number: Any, element: ir.Type) -> Any:
    """A type for Numba whose values are vectors, with `lanes_at` and `put_lanes` on arrays of `number`."""
    numba_class, vector, array = type(name, (types.Type,), {}), ir.VectorType(element, LANES), number[::1]
    register_model(numba_class)(lambda manager, each: models.PrimitiveModel(manager, each, vector))

    def load(context: Any, builder: Any, numbers: Any, index: Any) -> Any:
        return builder.load(place_of(context, builder, array, numbers, index, LANES), align=1)

    def store(context: Any, builder: Any, numbers: Any, index: Any, value: Any) -> None:
        builder.store(value, place_of(context, builder, array, numbers, index, LANES), align=1)

    kind = numba_class(name)
    define(lanes.lanes_at, kind(array, types.int64), load)
    define(lanes.put_lanes, types.none(array, types.int64, kind), store)
    return kind


def _define(function: Callable[..., Any], signature: Any, emit: Callable[..., Any]) -> None:
    """`emit` takes LLVM's builder and the arguments."""
    define(function, signature, lambda _context, *arguments: emit(*arguments))


def _picked(builder: Any, first: Any, second: Any, indices: Iterable[int]) -> Any:
    """The lanes of two vectors, counted through both."""
    picks = list(indices)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(picks))(picks))


def _in_each_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, WORD(0))
    return _picked(builder, first, first, [0] * LANES)


def _intrinsic(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    signature = ir.FunctionType(result, [each.type for each in vectors])
    full_name = f"llvm.{name}.v{LANES}{vectors[0].type.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), vectors)


def _bits_in(builder: Any, words: Any) -> Any:
    return _intrinsic(builder, "vector.reduce.add", WORD, _intrinsic(builder, "ctpop", words.type, words))


def _sum_of(builder: Any, floats: Any) -> Any:
    while half := floats.type.count // 2:
        floats = builder.fadd(*(_picked(builder, floats, floats, range(at, at + half)) for at in (0, half)))
    return builder.extract_element(floats, WORD(0))


def _lesser_of(builder: Any, one: Any, other: Any) -> Any:
    return _intrinsic(builder, "smin", one.type, one, other)


def _one_back(builder: Any, before: Any, ints: Any) -> Any:
    return _picked(builder, before, ints, range(LANES - 1, 2 * LANES - 1))


def _running(combine: Callable[..., Any], *, may_repeat: bool) -> Callable[..., Any]:
    """Sklansky's scan: in blocks of 2, 4, 8 and 16 lanes, the upper half takes in the lower half's last lane.

    The lower half takes in 0 or, which is faster where it changes nothing, itself.
    """

    def emit(builder: Any, ints: Any) -> Any:
        for half in (1 << step for step in range(LANES.bit_length() - 1)):
            picks = (
                lane - lane % half - 1 if lane & half else lane if may_repeat else LANES + lane
                for lane in range(LANES)
            )
            ints = combine(builder, ints, _picked(builder, ints, ints.type(None), picks))
        return ints

    return emit


def _any_within(builder: Any, ints: Any, bound: Any) -> Any:
    within = builder.icmp_signed("<=", ints, _in_each_lane(builder, bound))
    return _intrinsic(builder, "vector.reduce.or", ir.IntType(1), within)


def _shift(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, vector, by: emit(builder, vector, _in_each_lane(builder, by))


_WORDS = _register_type("Lanes", types.uint64, WORD)
_define(lanes.no_lanes, _WORDS(), lambda _: ir.VectorType(WORD, LANES)(None))
_define(
    lanes.union_of, types.uint64(_WORDS), lambda builder, a: _intrinsic(builder, "vector.reduce.or", WORD, a)
)
_define(lanes.bits_in, types.int64(_WORDS), _bits_in)
_define(operator.invert, _WORDS(_WORDS), ir.IRBuilder.not_)
_define(operator.or_, _WORDS(_WORDS, _WORDS), ir.IRBuilder.or_)
_define(operator.and_, _WORDS(_WORDS, _WORDS), ir.IRBuilder.and_)
_define(operator.lshift, _WORDS(_WORDS, types.uint64), _shift(ir.IRBuilder.shl))
_define(operator.rshift, _WORDS(_WORDS, types.uint64), _shift(ir.IRBuilder.lshr))

_FLOATS = _register_type("Floats", types.float32, ir.FloatType())
_OF_FLOATS = _FLOATS(_FLOATS, _FLOATS)
_define(lanes.floats_of, _FLOATS(types.float32), _in_each_lane)
_define(
    lanes.larger_of, _OF_FLOATS, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
)
_define(lanes.sum_of, types.float32(_FLOATS), _sum_of)
_define(operator.add, _OF_FLOATS, ir.IRBuilder.fadd)
_define(operator.iadd, _OF_FLOATS, ir.IRBuilder.fadd)
_define(operator.sub, _OF_FLOATS, ir.IRBuilder.fsub)
_define(operator.mul, _OF_FLOATS, ir.IRBuilder.fmul)
_define(operator.truediv, _OF_FLOATS, ir.IRBuilder.fdiv)

_INTS = _register_type("Ints", types.int32, _INT)
_OF_INTS = _INTS(_INTS, _INTS)
_define(lanes.truncated, _INTS(_FLOATS), lambda builder, a: builder.fptosi(a, ir.VectorType(_INT, LANES)))
_define(lanes.ints_of, _INTS(types.int32), _in_each_lane)
_define(lanes.lesser_of, _OF_INTS, _lesser_of)
_define(lanes.running_sum, _INTS(_INTS), _running(ir.IRBuilder.add, may_repeat=False))
_define(lanes.running_least, _INTS(_INTS), _running(_lesser_of, may_repeat=True))
_define(lanes.one_back, _OF_INTS, _one_back)
_define(lanes.last_of, types.int32(_INTS), lambda builder, a: builder.extract_element(a, WORD(LANES - 1)))
_define(lanes.any_within, types.boolean(_INTS, types.int32), _any_within)
_define(operator.add, _OF_INTS, ir.IRBuilder.add)
_define(operator.sub, _OF_INTS, ir.IRBuilder.sub)
_define(operator.rshift, _INTS(_INTS, types.int32), _shift(ir.IRBuilder.ashr))
