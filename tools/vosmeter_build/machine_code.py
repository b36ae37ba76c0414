"""Optimises a kernel's IR for one processor, and links object files into a shared library."""

import os
import re
import subprocess
from pathlib import Path

import llvmlite.binding as llvm
import ziglang

from vosmeter_build.targets import Platform

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()

# LLVM's name for each build's processor, and features beside its own.
_PROCESSORS = {"armv8": ("generic", "+neon"), "x86-64-v4": ("x86-64-v4", "-prefer-256-bit")}
# Functions such as `exp` and `atan2` round differently in each system's library, so no kernel may call them.
_INEXACT = re.compile(r"llvm\.(exp|log|pow|a?sin|a?cos|a?tan)(h|2|10)?\.")
_ALLOWED = ("llvm.", "malloc", "calloc", "free", "ceil", "floor")


def object_file(bitcode: bytes, platform: Platform, build: str) -> bytes:
    """The machine code, which rounds each operation as written: none is fused or reordered."""
    cpu, features = _PROCESSORS.get(build, (build, ""))
    machine = llvm.Target.from_triple(platform.triple).create_target_machine(
        cpu, features, opt=3, reloc="pic", codemodel="small", jit=True
    )
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = platform.triple, str(machine.target_data)
    # The first round inlines and simplifies, so that the second finds plain loops to vectorise.
    for vectorises in (False, True):
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_unrolling = vectorises
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    needed = [each.name for each in (*module.functions, *module.global_variables) if each.is_declaration]
    if refused := [name for name in needed if _INEXACT.match(name) or not name.startswith(_ALLOWED)]:
        raise TypeError(
            f"a kernel needs {', '.join(refused)}, which the library lacks. "
            "vosmeter_common/native/__init__.py says what kernels may use."
        )
    return bytes(machine.emit_object(module))


def link(objects: list[Path], platform: Platform, library: Path, scratch: Path) -> None:
    """Write the library. Zig links for every platform, and keeps what it makes on the way in `scratch`."""
    zig = Path(ziglang.__file__).with_name("zig")
    command: list[str | Path] = [
        zig,
        "cc",
        *platform.zig_options.split(),
        "-shared",
        "-s",
        "-o",
        library,
        *objects,
    ]
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(scratch))
    subprocess.run(command, env=os.environ | caches, stdin=subprocess.DEVNULL, check=True)
