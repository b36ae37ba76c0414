"""The decorators, and the call from Python into a kernel's machine code."""

import ctypes
import functools
import pickle
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from vosmeter_common import forks, turns
from vosmeter_common.native.arrays import Layout
from vosmeter_common.native.library import entry_address

P = ParamSpec("P")
Function = TypeVar("Function", bound=Callable[..., Any])
Parameter = Layout | type

HELPERS: set[Callable[..., Any]] = set()
KERNELS: list["kernel[...]"] = []
_LOADING = threading.Lock()
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)
_ENTRY_WITH_GIL = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)
_BRIEF_BYTES = 2**18
_OBJECT_HEADER = object.__basicsize__  # larger in a free-threaded Python, which the same wheel serves
FAILED = -(2**62)
"""Every answer of a kernel is above this."""


def helper(function: Function) -> Function:
    """Let kernels call this function."""
    HELPERS.add(function)
    return function


class kernel(Generic[P]):
    """A function that runs as machine code, which is loaded at its first call."""

    def __init__(self, function: Callable[P, int]) -> None:
        functools.update_wrapper(self, function)
        self.function: Callable[..., Any] = function
        self.symbol = f"{function.__module__}.{function.__name__}".replace(".", "__")
        self.parameters: list[Parameter] = [
            hint if hint in (int, float) else hint.__metadata__[0]
            for name, hint in function.__annotations__.items()
            if name != "return"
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
        KERNELS.append(self)

    def load(self) -> int:
        """The address of the machine code."""
        with forks.postponed(), _LOADING:
            if not self._address:
                address = entry_address(self)
                self.entry, self.entry_with_gil = _ENTRY(address), _ENTRY_WITH_GIL(address)
                self._address = address
            return self._address

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> int:
        return self.later(*arguments, **keywords).run()

    def briefly(self, *arguments: P.args, **keywords: P.kwargs) -> int:
        """Call it, and keep the GIL if its arrays are small: handing that over would take longer."""
        call = self.later(*arguments, **keywords)
        nbytes = sum([each.nbytes for each in call.kept_alive if isinstance(each, np.ndarray)])
        return call.run(keeps_gil=nbytes <= _BRIEF_BYTES)

    def later(self, *arguments: P.args, **_: P.kwargs) -> "Call":
        """The call with these arguments, not yet made."""
        words: list[Any] = list(arguments)
        for index, dtype, dimensions in self._arrays:
            array = words[index]
            if array.dtype != dtype or array.ndim != dimensions or not array.flags.c_contiguous:
                raise TypeError(f"argument {index} must be a contiguous {dimensions}-d array of {dtype}")
            words[index] = id(array) + _OBJECT_HEADER
        return Call(self, self._pack(self._address or self.load(), *words), arguments)

    def answer(self, returned: int) -> int:
        """What the entry point returned, unless that stands for an exception, which is then raised."""
        if returned > FAILED:
            return returned
        # Numba's record starts with the address and the length of a pickle, which lies in the library too.
        address, length = struct.unpack("Pi", ctypes.string_at(FAILED - returned, struct.calcsize("Pi")))
        kind, arguments, _ = pickle.loads(ctypes.string_at(address, length))
        raise kind(f"the kernel {self.function.__name__} failed: {', '.join(map(str, arguments or ()))}")


@dataclass(slots=True)
class Call:
    """A kernel with its arguments."""

    kernel: "kernel[...]"
    words: bytes
    """The entry point's address, then each argument: a number, or the address of an array object's fields."""
    kept_alive: tuple[object, ...]

    def run(self, *, keeps_gil: bool = False) -> int:
        """Make the call, and give the kernel's answer."""
        if checkpoint := turns.current.checkpoint:
            checkpoint()
        entry = self.kernel.entry_with_gil if keeps_gil else self.kernel.entry
        return self.kernel.answer(entry(self.words))


def load_kernels() -> None:
    """Load every kernel imported so far, so that no frame has to wait for one."""
    for each in KERNELS:
        each.load()
