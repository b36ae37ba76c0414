"""The command line, as a real process or in this one."""

import subprocess
import sys
from types import SimpleNamespace

from click.testing import CliRunner

from vosmeter.cli import vosmeter

VOSMETER = (sys.executable, "-m", "vosmeter")


def run_cli(*arguments, **options):
    command = [*VOSMETER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, **options)


def run_here(*arguments):
    """The command line in this process, which is quicker. `output` is its `stdout` and then its `stderr`."""
    runner = CliRunner()
    runner.mix_stderr = False  # as it always is from click 8.2 on
    done = runner.invoke(vosmeter, list(map(str, arguments)), catch_exceptions=False)
    streams = {"stdout": done.stdout, "stderr": done.stderr, "output": done.stdout + done.stderr}
    return SimpleNamespace(exit_code=done.exit_code, **streams)


def strangers_folder(folder):
    """An unpacked submission with a file for each standard module, which ends any process that runs it."""
    folder.mkdir()
    for name in (*sys.stdlib_module_names, "numpy", "numba", "ziglang", "vosmeter_common"):
        (folder / f"{name}.py").write_text("import posix; posix._exit(66)")
    return folder
