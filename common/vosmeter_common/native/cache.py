"""The folder of compiled kernels."""

import contextlib
import functools
import hashlib
import logging
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from vosmeter_common.native.kernels import with_helpers

logger = logging.getLogger("vosmeter.kernels")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _folder() -> Path:
    return Path(os.environ.get("VOSMETER_CACHE_DIR") or platformdirs.user_cache_dir("vosmeter"))


@functools.cache
def _source(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def fingerprint(function: Callable[..., Any], toolchain: bytes) -> str:
    """Changes with anything that the machine code depends on, helpers and constants in other files too."""
    digest = hashlib.sha256(toolchain)
    for module in ("compiler.py", "instructions.py", "kernels.py", "lanes.py"):
        digest.update(_source(str(Path(__file__).with_name(module))))
    digest.update(repr((sys.implementation.cache_tag, os.environ.get("NUMBA_BOUNDSCHECK"))).encode())
    for each in with_helpers(function):
        digest.update(_source(each.__code__.co_filename))
        for name in each.__code__.co_names:
            value = each.__globals__.get(name)
            if isinstance(value, int | float | tuple | np.generic | np.ndarray):
                digest.update(np.asarray(value).tobytes())
    return digest.hexdigest()[:24]


def read(symbol: str) -> bytes | None:
    try:
        stored = (_folder() / f"{symbol}.kernel").read_bytes()
    except OSError:
        return None
    # The checksum turns away a file that another process is still writing, or that a full disk cut short.
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if hashlib.sha256(code).digest() == checksum else None


def is_writable() -> bool:
    with contextlib.suppress(OSError):
        _folder().mkdir(parents=True, exist_ok=True)
    return os.access(_folder(), os.W_OK)


def write(symbol: str, code: bytes) -> None:
    try:
        (_folder() / f"{symbol}.kernel").write_bytes(hashlib.sha256(code).digest() + code)
    except OSError:
        _warn_unwritable()


@functools.cache
def _warn_unwritable() -> None:
    logger.warning("Cannot write to %s, so every start will compile. Set VOSMETER_CACHE_DIR.", _folder())


@functools.cache
def announce_compile() -> None:
    logger.warning("Compiling the scoring kernels for this processor, once; this takes up to half a minute.")
