"""Building and loading kernels, in fresh processes."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.support.cli import strangers_folder
from tests.support.programs import ROOT, output_of
from vosmeter_common.masks import coco, inflating

HELPER = """
import math
from vosmeter_common.native import helper
FACTOR = {factor}
@helper
def scale(x: int) -> int:
    {body}
"""
PROGRAM = """
import sys
import numpy as np
from scaling import scale
from vosmeter_common.native import Int64s, kernel, together

@kernel
def pick(values: Int64s, index: int, room: int) -> int:
    return scale(np.empty(room, np.int64).ndim * values[index])

def job(index, room):
    print((yield pick.later(np.arange(4), index, room)), end=" ")

together([job(0, 1), job(*map(int, sys.argv[1:]))])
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
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def start(factor=2, body="return FACTOR * x", index=3, room=1, **variables):
        (tmp_path / "new.py").write_text(HELPER.format(factor=factor, body=body))
        (tmp_path / "new.py").replace(tmp_path / "scaling.py")
        command = [sys.executable, "-B", tmp_path / "program.py", str(index), str(room)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=os.environ | variables, text=True, **pipes)

    return start


def test_a_kernel_is_built_once_for_each_state_of_its_code_and_constants(start, tmp_path):
    def run(**edits):
        return start(VOSMETER_BUILD_DIR=str(tmp_path / "built"), **edits)

    at_once = [process.communicate() for process in [run(), run(), run()]]
    assert all(printed.startswith("0 6 ") for printed, _ in at_once)
    assert sum(log.count("Compiling the kernel pick") for _, log in at_once) == 1
    reworded = '"""Only words."""\n\n    return FACTOR * x  # differ'
    assert run(body=reworded).communicate() == ("0 6 False\n", "")
    assert run(factor=5).communicate()[0] == "0 15 True\n"
    assert run(body="return FACTOR + x").communicate()[0] == "2 5 True\n"
    assert run().communicate() == ("0 6 False\n", "")


def test_a_build_runs_no_file_of_the_working_folder(start, tmp_path, monkeypatch):
    monkeypatch.chdir(strangers_folder(tmp_path / "submission"))
    assert start(VOSMETER_BUILD_DIR=str(tmp_path / "built")).communicate()[0] == "0 6 True\n"


def test_an_array_is_freed_though_a_helper_that_makes_none_took_a_view_of_it(start, tmp_path):
    (tmp_path / "program.py").write_text(VIEWS)
    first_sum, first_peak, second_sum, second_peak = map(int, start().communicate()[0].split())
    assert first_sum == second_sum == 200 and second_peak < 1.05 * first_peak


def test_the_build_asks_for_each_package_that_a_module_with_kernels_imports():
    code = "import sys; before = {*sys.modules}; import build_kernels; build_kernels.all_kernels()"
    imported = output_of(
        sys.executable, "-c", f"{code}; print(*{{*sys.modules}} - before)", cwd=ROOT / "tools"
    )
    packages = {name.partition(".")[0] for name in imported.split() if not name.startswith("vosmeter")}
    packages -= {*sys.stdlib_module_names, "build_kernels", "numpy"}  # Numba brings NumPy
    requires = re.search(r"^requires = .*", (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[0]
    for name in packages:
        assert {"PIL": "pillow"}.get(name, name).replace("_", "-") in requires


def test_a_failure_in_a_kernel_is_an_exception(start):
    assert "ValueError: the kernel pick failed: negative dimensions" in start(room=-1).communicate()[1]


def test_with_bounds_checks_a_bad_index_is_an_exception(start):
    assert "IndexError: the kernel pick failed" in start(index=4, NUMBA_BOUNDSCHECK="1").communicate()[1]


def test_a_function_that_each_system_rounds_in_its_own_way_is_refused(start):
    assert "TypeError: a kernel needs" in start(body="return int(math.exp(x))").communicate()[1]


def test_a_build_that_this_processor_cannot_run_is_refused(start):
    assert "this processor runs only" in start(VOSMETER_KERNELS="riscv").communicate()[1]


@pytest.mark.parametrize(
    "counts", [np.zeros(4, np.int32), np.zeros(8, np.uint8)[::2], np.zeros((2, 2), np.uint8)]
)
def test_an_array_of_another_layout_never_reaches_a_kernel(counts):
    with pytest.raises(TypeError, match="contiguous 1-d array of uint8"):
        coco._row_runs.later(counts, 2, 2, *np.zeros((2, 4, 8), np.int32))


@pytest.mark.skipif(sys.platform != "linux", reason="its wheels for Windows export no C functions")
def test_kernels_find_the_functions_of_zlib_ng():
    """Without them every PNG is still read right, by Pillow, but several times as slowly."""
    assert len(inflating.ZLIB) and inflating.ZLIB.all()
