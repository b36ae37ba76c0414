"""The libraries of a wheel and of a checkout. What was built once is kept, and found by its fingerprint."""

import importlib.util
import logging
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from vosmeter_build.fingerprint import ROOT, fingerprint
from vosmeter_build.targets import THIS_MACHINE, platform_named
from vosmeter_common.native.kernels import kernel

logger = logging.getLogger("vosmeter.kernels")


def checkout_library(compiled: kernel[...], build: str) -> Path:
    """A library of this kernel alone, as its code now stands, for this machine."""
    suffix = platform_named(THIS_MACHINE).suffix
    return _kept(
        f"{_stem(compiled)}.{THIS_MACHINE}.{build}{suffix}",
        lambda path: link_library([compiled], THIS_MACHINE, build, path),
    )


def link_library(kernels: Iterable[kernel[...]], platform: str, build: str, library: Path) -> None:
    """Write one library of these kernels."""
    from vosmeter_build.machine_code import link

    objects = [kept_object(each, platform, build) for each in kernels]
    link(objects, platform_named(platform), library, _folder() / "zig")


def kept_object(compiled: kernel[...], platform: str, build: str) -> Path:
    """The kernel's object file for one build of a platform."""

    def write(path: Path) -> None:
        from vosmeter_build.machine_code import object_file

        path.write_bytes(object_file(_kept_bitcode(compiled).read_bytes(), platform_named(platform), build))

    return _kept(f"{_stem(compiled)}.{platform}.{build}.o", write)


def _kept_bitcode(compiled: kernel[...]) -> Path:
    def write(path: Path) -> None:
        logger.warning("Compiling the kernel %s", compiled.function.__name__)
        from vosmeter_build.compiler import compile_kernel

        path.write_bytes(compile_kernel(compiled))

    return _kept(f"{_stem(compiled)}.bc", write)


def _stem(compiled: kernel[...]) -> str:
    return f"{compiled.function.__name__.strip('_')}-{fingerprint(compiled.function)}"


def _folder() -> Path:
    return Path(os.environ.get("VOSMETER_BUILD_DIR") or ROOT / ".kernels").absolute()


def _kept(name: str, write: Callable[[Path], None]) -> Path:
    """The file of that name. Of processes that find it missing, one writes it while the others wait."""
    path = _folder() / name
    if not path.exists():
        if not all(map(importlib.util.find_spec, ("filelock", "numba", "ziglang"))):
            raise RuntimeError(f"a kernel has changed since it was built; run `make kernels` in {ROOT}")
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            if not path.exists():
                write(Path(scratch, name))
                Path(scratch, name).replace(path)
    return path
