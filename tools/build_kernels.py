"""Builds every kernel: those that this checkout needs on this processor, or a wheel's libraries."""

import argparse
import gc
import importlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [ROOT / name for name in ("client", "common", "server")]
sys.path[:0] = map(str, SOURCES)

from vosmeter_build.fingerprint import with_helpers
from vosmeter_build.libraries import checkout_library, kept_object, link_library
from vosmeter_build.targets import PLATFORMS
from vosmeter_common.native.kernels import KERNELS, kernel
from vosmeter_common.native.library import chosen_build

# Each process spends seconds on Numba's own start, and the largest kernel sets the pace anyway.
_MOST_PROCESSES = 4


def all_kernels() -> list[kernel[...]]:
    """The product's kernels, the largest first."""
    for source in SOURCES:
        for path in sorted(source.rglob("*.py")):
            if b"\n@kernel" in path.read_bytes():
                name = ".".join(path.relative_to(source).with_suffix("").parts)
                importlib.import_module(name.removesuffix(".__init__"))
    return sorted(KERNELS, key=_size, reverse=True)


def _size(each: kernel[...]) -> int:
    return sum(len(function.__code__.co_code) for function in with_helpers(each.function))


def _share(kernels: list[kernel[...]], index: int, count: int) -> list[kernel[...]]:
    """One of `count` parts that take about equally long."""
    shares: list[list[kernel[...]]] = [[] for _ in range(count)]
    for each in kernels:
        min(shares, key=lambda share: sum(map(_size, share))).append(each)
    return shares[index]


def main() -> None:
    """Compile in several processes, then link."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", choices=PLATFORMS, help="build all of this platform's libraries")
    parser.add_argument("--out", type=Path, help="the folder for a wheel's libraries")
    parser.add_argument("--share", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    gc.disable()  # a third of Numba's time
    kernels, count = all_kernels(), min(os.cpu_count() or 1, _MOST_PROCESSES)
    if options.share is not None:
        _compile(_share(kernels, options.share, count), options.wheel)
        return
    command = [sys.executable, __file__, *sys.argv[1:], "--share"]
    workers = [subprocess.Popen([*command, str(index)]) for index in range(count)]
    if any([worker.wait() for worker in workers]):  # noqa: C419 (each must be waited for)
        sys.exit("The kernels could not be built.")
    if options.wheel:
        platform = PLATFORMS[options.wheel]
        for build in platform.builds:
            library = options.out / f"{build}{platform.suffix}"
            link_library(kernels, options.wheel, build, library)


def _compile(kernels: list[kernel[...]], wheel: str | None) -> None:
    for build in PLATFORMS[wheel].builds if wheel else [chosen_build()]:
        for each in kernels:
            if wheel:
                kept_object(each, wheel, build)
            else:
                checkout_library(each, build)


if __name__ == "__main__":
    main()
