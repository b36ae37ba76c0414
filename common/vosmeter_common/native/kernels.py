"""The decorators, and the call from Python into a kernel's machine code."""

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import numpy as np

from vosmeter_common.native.arrays import Layout

P = ParamSpec("P")
Number = TypeVar("Number", int, float)
Function = TypeVar("Function", bound=Callable[..., Any])
Parameter = Layout | type

HELPERS: dict[Callable[..., Any], dict[str, Any]] = {}
_KERNELS: list["kernel[..., Any]"] = []
_LOADING = threading.Lock()
_C_TYPES: dict[Parameter, Any] = {int: ctypes.c_int64, float: ctypes.c_double}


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


class kernel(Generic[P, Number]):
    """Run this function as machine code, which is compiled or loaded at its first call."""

    def __init__(self, function: Callable[P, Number]) -> None:
        functools.update_wrapper(self, function)
        hints = get_type_hints(function, include_extras=True)
        self.function: Callable[..., Any] = function
        self._returns: type = hints.pop("return")
        self.parameters: list[Parameter] = [
            hint if hint in _C_TYPES else hint.__metadata__[0] for hint in hints.values()
        ]
        self._arrays = [
            (index, np.dtype(parameter.dtype), parameter.dimensions)
            for index, parameter in enumerate(self.parameters)
            if isinstance(parameter, Layout)
        ]
        self._entry: Callable[..., float] | None = None
        _KERNELS.append(self)

    def load(self) -> Callable[..., float]:
        with _LOADING:
            if self._entry is None:
                from vosmeter_common.native.linker import entry_address, is_cached

                if not is_cached(self.function):
                    from vosmeter_common.native.building import build

                    build([each for each in _KERNELS if not is_cached(each.function)])

                arguments = [_C_TYPES.get(each, ctypes.py_object) for each in self.parameters]
                prototype = ctypes.CFUNCTYPE(ctypes.c_double, *arguments)
                self._entry = prototype(entry_address(self.function, self.parameters))
            return self._entry

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> Number:
        for index, dtype, dimensions in self._arrays:
            array: Any = arguments[index]
            if array.dtype != dtype or array.ndim != dimensions or not array.flags.c_contiguous:
                raise TypeError(f"argument {index} must be a contiguous {dimensions}-d array of {dtype}")
        answer = (self._entry or self.load())(*arguments)
        # Numba prints a kernel's exception and returns 0, so the entry point sends a real 0 as NaN.
        if answer == 0:
            raise RuntimeError(f"the kernel {self.function.__name__} failed; its error is printed above")
        return self._returns(answer if answer == answer else 0)  # type: ignore[no-any-return]


def load_kernels() -> None:
    """Load every kernel imported so far, so that no frame has to wait for one."""
    for each in _KERNELS:
        each.load()
