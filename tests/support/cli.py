"""The command line, as a real process."""

import subprocess
import sys

VOSMETER = (sys.executable, "-m", "vosmeter")


def run_cli(*arguments, **options):
    command = [*VOSMETER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, **options)


def strangers_folder(folder):
    """An unpacked submission with a file for each standard module, which ends any process that runs it."""
    folder.mkdir()
    for name in (*sys.stdlib_module_names, "numpy", "numba", "ziglang", "vosmeter_common"):
        (folder / f"{name}.py").write_text("import posix; posix._exit(66)")
    return folder
