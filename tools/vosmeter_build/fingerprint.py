"""Names a kernel's build by all that goes into it, so that an edit can never meet stale machine code."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import xxhash

from vosmeter_common import native
from vosmeter_common.native.kernels import HELPERS

Function = Callable[..., Any]
ROOT = Path(__file__).resolve().parents[2]
_TOOLCHAIN = (
    *(Path(__file__).with_name(f"{name}.py") for name in ("compiler", "instructions", "machine_code")),
    *(Path(__file__).with_name(f"{name}.py") for name in ("runtime", "targets", "vectors")),
    Path(native.__file__).with_name("lanes.py"),
)


def checks_bounds() -> bool:
    """Whether kernels are built to test each index. Numba reads the same variable."""
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1"


def with_helpers(function: Function) -> list[Function]:
    """The function, and every helper that it calls directly or not."""
    reached = [function]
    for each in reached:
        for value in _named_values(each):
            if inspect.isfunction(value) and value in HELPERS and value not in reached:
                reached.append(value)
    return reached


def fingerprint(function: Function) -> str:
    """A hash of the code that is loaded, its helpers, their constants, and the toolchain's own source.

    Comments, docstrings and the rest of a file are left out, so editing those builds nothing.
    """
    parts: list[object] = [_toolchain(), checks_bounds()]
    for each in with_helpers(function):
        parts += [each.__module__, each.__name__, *map(_described, each.__annotations__.values())]
        parts += [_described(value) for value in (each.__defaults__, *_named_values(each))]
        for code in _with_inner(each.__code__):
            constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
            if each.__doc__ and code is each.__code__:
                constants[0] = None  # as it is without a docstring
            parts += [code.co_code, code.co_names, code.co_varnames, constants]
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


@functools.cache
def _toolchain() -> str:
    """A hash of the compiler's source, and of the versions of Numba and Zig that the project asks for."""
    versions = re.findall(rb"(?:numba|ziglang)==[\d.]+", (ROOT / "pyproject.toml").read_bytes())
    return xxhash.xxh3_128_hexdigest(b"".join([*versions, *map(Path.read_bytes, _TOOLCHAIN)]))


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from _with_inner(value)


def _named_values(function: Function) -> list[object]:
    """What a function takes from outside: from its module, from modules that it names, and closures."""
    names = [name for code in _with_inner(function.__code__) for name in code.co_names]
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    for value in values:
        if isinstance(value, ModuleType) and value is not np:
            values += [vars(value)[name] for name in names if name in vars(value)]
    return values + [cell.cell_contents for cell in function.__closure__ or ()]


def _described(value: object) -> object:
    """The value in a form whose repr is whole, and the same in every process."""
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.str, value.shape, xxhash.xxh3_128_hexdigest(value.tobytes())
    if isinstance(value, tuple):
        return [_described(each) for each in value]
    if hasattr(value, "__metadata__"):  # an array's type, which each version of NumPy prints in its own way
        return value.__metadata__
    if hasattr(value, "__name__"):
        return value.__name__, getattr(value, "_fields", None), getattr(value, "__members__", None)
    return value
