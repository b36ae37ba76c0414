"""The platforms that a wheel can be built for."""

import platform
import sys
from collections.abc import Collection
from typing import NamedTuple

from vosmeter_common.native.library import ARM_BUILDS, SUFFIXES, X86_BUILDS


class Platform(NamedTuple):
    """An operating system on one kind of processor, as each tool spells it."""

    triple: str
    zig_options: str
    wheel_tag: str
    suffix: str
    builds: Collection[str]


# On Linux the library names no C library. It takes `malloc` and the like from whichever Python has loaded.
PLATFORMS = {
    "linux-x86_64": Platform(
        "x86_64-unknown-linux-gnu",
        "-target x86_64-linux-gnu -nostdlib",
        "manylinux_2_17_x86_64.musllinux_1_2_x86_64",
        SUFFIXES["linux"],
        X86_BUILDS,
    ),
    "linux-aarch64": Platform(
        "aarch64-unknown-linux-gnu",
        "-target aarch64-linux-gnu -nostdlib",
        "manylinux_2_17_aarch64.musllinux_1_2_aarch64",
        SUFFIXES["linux"],
        ARM_BUILDS,
    ),
    "win32-amd64": Platform(
        "x86_64-w64-windows-gnu", "-target x86_64-windows-gnu", "win_amd64", SUFFIXES["win32"], X86_BUILDS
    ),
    "darwin-arm64": Platform(
        "arm64-apple-macosx11.0.0",
        "-target aarch64-macos.11.0",
        "macosx_11_0_arm64",
        SUFFIXES["darwin"],
        ARM_BUILDS,
    ),
    # Numba has no wheel for it, so this one can only be built elsewhere.
    "darwin-x86_64": Platform(
        "x86_64-apple-macosx11.0.0",
        "-target x86_64-macos.11.0",
        "macosx_11_0_x86_64",
        SUFFIXES["darwin"],
        X86_BUILDS,
    ),
}
THIS_MACHINE = f"{sys.platform}-{platform.machine().lower()}"


def platform_named(name: str) -> Platform:
    """The platform of that name, or an error that lists them."""
    if name not in PLATFORMS:
        raise RuntimeError(f"vosmeter's kernels can be built for {', '.join(PLATFORMS)}; not for {name}")
    return PLATFORMS[name]
