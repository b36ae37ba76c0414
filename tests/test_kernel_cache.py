"""Kernels as cached machine code, each time in a fresh process."""

import os
import subprocess
import sys

import numpy as np
import pytest

from vosmeter_common.masks import coco

HELPER = "from vosmeter_common.native import helper\n@helper\ndef scale(x: int) -> int:\n    return {} * x\n"
PROGRAM = """
import sys
import numpy as np
from scaling import scale
from vosmeter_common.native import Int64s, kernel, together

@kernel
def pick(values: Int64s, index: int) -> int:
    return scale(np.ones(1, np.int64)[0] * values[index])

def job(index):
    print((yield pick.later(np.arange(4), index)), end=" ")

together([job(0), job(int(sys.argv[1]))])
print("numba" in sys.modules)
"""


VIEWS = """
import resource
import numpy as np
from vosmeter_common.native import Int64s, helper, kernel

@helper
def tail(values: Int64s) -> Int64s:
    return values[values[0] :]

@helper
def second(values: Int64s) -> int:
    return tail(values)[0]

@kernel
def fill(size: int) -> int:
    return second(np.ones(size, np.int64))

for _ in range(2):
    print(sum(fill(2**17) for _ in range(200)), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(factor, index=3, **variables):
        (tmp_path / "scaling.py").write_text(HELPER.format(factor))
        variables = os.environ | {"VOSMETER_CACHE_DIR": str(tmp_path / "cache")} | variables
        command = [sys.executable, "-B", tmp_path / "program.py", str(index)]
        return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)

    return run


def test_numba_runs_only_when_a_kernel_or_its_helper_has_changed_or_its_file_is_damaged(run, tmp_path):
    first, second = run(2), run(2)
    assert (first.stdout, second.stdout) == ("0 6 True\n", "0 6 False\n")
    assert "Compiling" in first.stderr and not second.stderr
    (cached,) = (tmp_path / "cache").glob("pick_*")
    cached.write_bytes(cached.read_bytes()[:-50])
    assert (run(2).stdout, run(5).stdout) == ("0 6 True\n", "0 15 True\n")


def test_an_array_is_freed_though_a_helper_that_makes_none_took_a_view_of_it(run, tmp_path):
    (tmp_path / "program.py").write_text(VIEWS)
    first_sum, first_peak, second_sum, second_peak = map(int, run(1).stdout.split())
    assert first_sum == second_sum == 200 and second_peak < 1.05 * first_peak


def test_kernels_run_where_no_cache_can_be_written(run):
    done = run(2, VOSMETER_CACHE_DIR="/dev/null/cache")
    assert done.stdout == "0 6 True\n" and "VOSMETER_CACHE_DIR" in done.stderr


def test_with_bounds_checks_a_bad_index_is_an_exception(run):
    done = run(2, index=4, NUMBA_BOUNDSCHECK="1")
    assert "IndexError" in done.stderr and "the kernel pick failed" in done.stderr


@pytest.mark.parametrize(
    "counts", [np.zeros(4, np.int32), np.zeros(8, np.uint8)[::2], np.zeros((2, 2), np.uint8)]
)
def test_an_array_of_another_layout_never_reaches_a_kernel(counts):
    with pytest.raises(TypeError, match="contiguous 1-d array of uint8"):
        coco._paint(counts, np.zeros((2, 2), np.uint8))
