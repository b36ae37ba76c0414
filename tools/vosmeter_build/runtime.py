"""All that a kernel needs of Numba's run-time library, and the function by which Python enters it."""

from llvmlite import ir

from vosmeter_common.native.kernels import FAILED

_WORD, _INT, _BYTE, _VOID = ir.IntType(64), ir.IntType(32), ir.IntType(8), ir.VoidType()
_POINTER = _BYTE.as_pointer()
# An array's block is its reference count, and its data from the next multiple of this on: a cache line.
_ALIGNMENT = 64


def runtime_module(symbol: str, compiled_name: str) -> ir.Module:
    """Arrays' memory, and `symbol`, which calls the function that Numba compiled."""
    module = ir.Module()
    for define in (_allocation, _data_address, _reference_counting, _square_roots):
        define(module)
    _entry_point(module, symbol, compiled_name)
    return module


def _function(module: ir.Module, name: str, result: ir.Type, *parameters: ir.Type) -> ir.Function:
    return ir.Function(module, ir.FunctionType(result, parameters), name)


def _body(function: ir.Function) -> ir.IRBuilder:
    return ir.IRBuilder(function.append_basic_block())


def _allocation(module: ir.Module) -> None:
    """A null block becomes Numba's MemoryError."""
    function = _function(module, "NRT_MemInfo_alloc_aligned", _POINTER, _WORD, _INT)
    builder = _body(function)
    size = builder.add(function.args[0], _WORD(_ALIGNMENT))
    block = builder.call(_function(module, "malloc", _POINTER, _WORD), [size])
    with builder.if_then(builder.icmp_unsigned("!=", block, _POINTER(None)), likely=True):
        builder.store(_WORD(1), builder.bitcast(block, _WORD.as_pointer()))
    builder.ret(block)


def _data_address(module: ir.Module) -> None:
    function = _function(module, "NRT_MemInfo_data_fast", _POINTER, _POINTER)
    builder, (block,) = _body(function), function.args
    past_line = builder.and_(builder.ptrtoint(block, _WORD), _WORD(_ALIGNMENT - 1))
    builder.ret(builder.gep(block, [builder.sub(_WORD(_ALIGNMENT), past_line)]))


def _reference_counting(module: ir.Module) -> None:
    """Not atomic, as an array never leaves the call that made it. A caller's array has a null block."""
    free = _function(module, "free", _VOID, _POINTER)
    for name, change in (("NRT_incref", 1), ("NRT_decref", -1)):
        function = _function(module, name, _VOID, _POINTER)
        builder, (block,) = _body(function), function.args
        with builder.if_then(builder.icmp_unsigned("!=", block, _POINTER(None))):
            count = builder.bitcast(block, _WORD.as_pointer())
            changed = builder.add(builder.load(count), _WORD(change))
            builder.store(changed, count)
            if change < 0:
                with builder.if_then(builder.icmp_unsigned("==", changed, _WORD(0))):
                    builder.call(free, [block])
        builder.ret_void()


def _square_roots(module: ir.Module) -> None:
    """The processor's instruction, where Numba calls the C library."""
    for name, kind in (("sqrt", ir.DoubleType()), ("sqrtf", ir.FloatType())):
        function = _function(module, name, kind, kind)
        builder = _body(function)
        builder.ret(builder.call(module.declare_intrinsic("llvm.sqrt", [kind]), function.args))


def _entry_point(module: ir.Module, symbol: str, compiled_name: str) -> None:
    """Gives the kernel's answer, or FAILED less the address of Numba's record of the exception."""
    place = _WORD.as_pointer()
    compiled = _function(module, compiled_name, _INT, place, place, _POINTER)
    function = _function(module, symbol, _WORD, _POINTER)
    builder = _body(function)
    answer, exception = builder.alloca(_WORD), builder.alloca(_WORD)
    status = builder.call(compiled, [answer, exception, *function.args])
    with builder.if_then(builder.icmp_signed("!=", status, _INT(0)), likely=False):
        builder.ret(builder.sub(_WORD(FAILED), builder.load(exception)))
    builder.ret(builder.load(answer))
