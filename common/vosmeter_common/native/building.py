"""Compiles the kernels that the cache lacks: half of them here, and half in a second process."""

import gc
import importlib
import os
import subprocess
import sys
from collections.abc import Sequence

from vosmeter_common.native import cache, linker
from vosmeter_common.native.kernels import kernel, with_helpers


def build(missing: Sequence[kernel[...]]) -> None:
    """Whatever this leaves out of the cache is compiled when it is loaded."""
    cache.announce_compile()
    if not cache.is_writable():
        return
    here: list[kernel[...]] = []
    there: list[kernel[...]] = []
    for each in sorted(missing, key=_size, reverse=True):
        is_importable = each.function.__module__ != "__main__"
        (there if is_importable and sum(map(_size, there)) < sum(map(_size, here)) else here).append(each)
    names = [f"{each.function.__module__}:{each.function.__name__}" for each in there]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, "-m", __name__, *names], env=variables, stdin=subprocess.DEVNULL
    ) as other:
        try:
            for each in here:
                linker.compiled(each.function, each.parameters)
            other.wait()
        finally:
            other.kill()


def _size(each: kernel[...]) -> int:
    return sum(len(function.__code__.co_code) for function in with_helpers(each.function))


if __name__ == "__main__":
    gc.disable()
    for module, name in (argument.split(":") for argument in sys.argv[1:]):
        wanted = getattr(importlib.import_module(module), name)
        linker.compiled(wanted.function, wanted.parameters)
