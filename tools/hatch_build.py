"""Hatchling's hook, which builds the kernels into each wheel and for each editable install."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface[Any]):
    """`VOSMETER_PLATFORM` names the wheel's platform, if that is not this machine's."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build, and list the libraries among the wheel's files."""
        tools = Path(self.root, "tools")
        command = [sys.executable, str(tools / "build_kernels.py")]
        self._libraries = tempfile.TemporaryDirectory()
        if version == "editable":
            subprocess.run(command, check=True)
            return
        sys.path += [str(tools), str(Path(self.root, "common"))]
        from vosmeter_build.targets import THIS_MACHINE, platform_named

        name = os.environ.get("VOSMETER_PLATFORM") or THIS_MACHINE
        platform = platform_named(name)
        command += ["--wheel", name, "--out", self._libraries.name]
        subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "0"}, check=True)
        for library in Path(self._libraries.name).glob(f"*{platform.suffix}"):
            build_data["force_include"][str(library)] = f"vosmeter_common/native/built/{library.name}"
        build_data.update(pure_python=False, tag=f"py3-none-{platform.wheel_tag}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Delete the libraries, now that the wheel has them."""
        self._libraries.cleanup()
