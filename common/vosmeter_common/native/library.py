"""Finds a kernel's machine code: in the wheel's library, or in a checkout by way of `tools/`."""

import ctypes
import functools
import importlib
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from vosmeter_common.errors import Reason, refusal

SUFFIXES = {"linux": ".so", "win32": ".dll", "darwin": ".dylib"}
# Each build, from narrow to wide, with NumPy's names of what it needs. All give the same bits.
X86_BUILDS = {"x86-64": ("SSE2",), "x86-64-v3": ("AVX2", "FMA3"), "x86-64-v4": ("AVX512_SKX",)}
ARM_BUILDS = {"armv8": ("ASIMD",)}

_BUILT = Path(__file__).with_name("built")
_opened = functools.cache(ctypes.CDLL)


def usable_builds() -> list[str]:
    """The builds that this processor runs, from narrow to wide."""
    core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
    features = importlib.import_module(f"{core}._multiarray_umath").__cpu_features__
    return [build for build, needs in (X86_BUILDS | ARM_BUILDS).items() if all(map(features.get, needs))]


@functools.cache
def chosen_build() -> str:
    """The widest usable build, or the one that `VOSMETER_KERNELS` names."""
    usable = usable_builds()
    wanted = os.environ.get("VOSMETER_KERNELS") or usable[-1]
    if wanted not in usable:
        cause = f"VOSMETER_KERNELS is {wanted!r}, but this processor runs only {', '.join(usable)}"
        raise refusal(Reason.MISCONFIGURED, cause)
    return wanted


def entry_address(kernel: Any) -> int:
    """The address of a kernel's entry point. In a checkout, the kernel is first built if it has changed."""
    if _BUILT.is_dir():
        library = _BUILT / f"{chosen_build()}{SUFFIXES[sys.platform]}"
    else:
        if (tools := str(Path(__file__).resolve().parents[3] / "tools")) not in sys.path:
            sys.path.append(tools)
        library = importlib.import_module("vosmeter_build.libraries").checkout_library(kernel, chosen_build())
    return ctypes.cast(_opened(str(library))[kernel.symbol], ctypes.c_void_p).value or 0
