"""The command line, as a real process."""

import subprocess
import sys

VOSMETER = (sys.executable, "-m", "vosmeter")


def run_cli(*arguments, **options):
    command = [*VOSMETER, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200, check=False, **options)
