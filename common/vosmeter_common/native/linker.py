"""Links a kernel's object file into this process, from the cache if it is there."""

import functools
import importlib.machinery
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from vosmeter_common.native import cache
from vosmeter_common.native.kernels import Parameter

_NUMBA = Path(str(getattr(importlib.util.find_spec("numba"), "origin", None))).parent
_RUNTIME_PREFIXES = {"numba._helperlib": "numba_", "numba.core.runtime._nrt_python": "NRT_"}


def _runtime_functions(name: str) -> dict[str, int]:
    """The addresses that one of Numba's C modules offers, without running Numba's own imports."""
    if name in sys.modules:
        return dict(sys.modules[name].c_helpers)
    spec = importlib.machinery.PathFinder.find_spec(name, [str(_NUMBA.joinpath(*name.split(".")[1:-1]))])
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.pop(name, None)  # a later `import numba` must bind the module to its package itself
    return dict(module.c_helpers)


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # The models are those that Numba picks for code that runs in the compiling process.
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=3,
        reloc="static" if target.name.startswith("x86") else "default",
        codemodel="jitdefault",
        jit=True,
    )


@functools.cache
def _engine() -> Any:
    for module, prefix in _RUNTIME_PREFIXES.items():
        for name, address in _runtime_functions(module).items():
            llvm.add_symbol(name if name.startswith("_") else prefix + name, address)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())


@functools.cache
def _toolchain() -> bytes:
    processor = llvm.get_process_triple() + llvm.get_host_cpu_name() + llvm.get_host_cpu_features().flatten()
    return processor.encode() + (_NUMBA / "_version.py").read_bytes()  # type: ignore[no-any-return]


@functools.cache
def _symbol(function: Callable[..., Any]) -> str:
    return f"{function.__name__.strip('_')}_{cache.fingerprint(function, _toolchain())}"


def is_cached(function: Callable[..., Any]) -> bool:
    return cache.read(_symbol(function)) is not None


def compiled(function: Callable[..., Any], parameters: list[Parameter]) -> bytes:
    code = cache.read(_symbol(function))
    if code is None:
        from vosmeter_common.native.compiler import compile_object

        code = compile_object(function, parameters, _symbol(function), _machine())
        cache.write(_symbol(function), code)
    return code


def entry_address(function: Callable[..., Any], parameters: list[Parameter]) -> int:
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(compiled(function, parameters)))
    engine.finalize_object()
    return int(engine.get_function_address(_symbol(function)))
