"""The quick part of fuzzing. docs/testing.md tells how to run the long one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import random, sys
from tests.fuzz.targets import RESOURCES, TARGETS
with RESOURCES:
    for seed in range(int(sys.argv[2])):
        try:
            TARGETS[sys.argv[1]](random.Random(seed).randbytes(400))
        except BaseException:
            print("seed", seed, file=sys.stderr)
            raise
"""


@pytest.mark.parametrize(
    ("target", "inputs", "bounds_checks"),
    [
        ("png", 4_000, "1"),
        ("png_forms", 2_000, "1"),
        ("runs", 4_000, "1"),
        ("coco_runs", 4_000, "1"),
        ("benchmark_json", 400, None),
        ("messages", 400, None),
    ],
)
def test_no_crash_and_no_silent_difference(target, inputs, bounds_checks):
    variables = os.environ | ({"NUMBA_BOUNDSCHECK": bounds_checks} if bounds_checks else {})
    command = [sys.executable, "-c", PROGRAM, target, str(inputs)]
    done = subprocess.run(
        command, cwd=Path(__file__).parents[2], env=variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
