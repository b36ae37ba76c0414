"""The decorators, and the call from Python into a kernel's machine code."""

import ctypes
import functools
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import numpy as np

from vosmeter_common import forks
from vosmeter_common.native.arrays import Layout

P = ParamSpec("P")
Function = TypeVar("Function", bound=Callable[..., Any])
Parameter = Layout | type

HELPERS: dict[Callable[..., Any], dict[str, Any]] = {}
_KERNELS: list["kernel[...]"] = []
_LOADING = threading.Lock()
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)
# Numba prints a kernel's exception and returns 0, so the entry point adds this to a real answer.
ANSWER_OFFSET = 2**62


def helper(function: Function) -> Function:
    """Let kernels call this function."""
    HELPERS[function] = {}
    return function


def reordering_helper(function: Function) -> Function:
    """A helper whose floating-point sums may be reordered, so that they vectorise."""
    HELPERS[function] = {"fastmath": {"reassoc", "nsz"}}
    return function


def with_helpers(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The function, and every helper that it calls directly or not."""
    reached = [function]
    for each in reached:
        named = map(each.__globals__.get, each.__code__.co_names)
        reached += [value for value in named if callable(value) and value in HELPERS and value not in reached]
    return reached


class kernel(Generic[P]):
    """Run this function as machine code, which is compiled or loaded at its first call."""

    def __init__(self, function: Callable[P, int]) -> None:
        functools.update_wrapper(self, function)
        hints = get_type_hints(function, include_extras=True)
        del hints["return"]
        self.function: Callable[..., Any] = function
        self.parameters: list[Parameter] = [
            hint if hint in (int, float) else hint.__metadata__[0] for hint in hints.values()
        ]
        self._arrays = [
            (index, np.dtype(parameter.dtype), parameter.dimensions)
            for index, parameter in enumerate(self.parameters)
            if isinstance(parameter, Layout)
        ]
        self._pack = struct.Struct(
            "q" + "".join("d" if each is float else "q" for each in self.parameters)
        ).pack
        self._address = 0
        _KERNELS.append(self)

    def load(self) -> int:
        with forks.postponed(), _LOADING:
            if not self._address:
                from vosmeter_common.native.linker import entry_address, is_cached

                if not is_cached(self.function):
                    from vosmeter_common.native.building import build

                    build([each for each in _KERNELS if not is_cached(each.function)])

                address = entry_address(self.function, self.parameters)
                self.entry, self._address = _ENTRY(address), address
            return self._address

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> int:
        return self.later(*arguments, **keywords).run()

    def later(self, *arguments: P.args, **_: P.kwargs) -> "Call":
        words: list[Any] = list(arguments)
        for index, dtype, dimensions in self._arrays:
            array = words[index]
            if array.dtype != dtype or array.ndim != dimensions or not array.flags.c_contiguous:
                raise TypeError(f"argument {index} must be a contiguous {dimensions}-d array of {dtype}")
            words[index] = id(array)
        return Call(self, self._pack(self._address or self.load(), *words), arguments)

    def answer(self, returned: int) -> int:
        if not returned:
            raise RuntimeError(f"the kernel {self.function.__name__} failed; its error is printed above")
        return returned - ANSWER_OFFSET


@dataclass(slots=True)
class Call:
    """A kernel with its arguments."""

    kernel: "kernel[...]"
    words: bytes
    """The entry point's address, then each argument: a number, or an array object's address."""
    kept_alive: tuple[object, ...]

    def run(self) -> int:
        return self.kernel.answer(self.kernel.entry(self.words))


def load_kernels() -> None:
    """Load every kernel imported so far, so that no frame has to wait for one."""
    for each in _KERNELS:
        each.load()
