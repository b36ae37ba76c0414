"""The costliest files, through the command line, in a process that dies if it takes too much."""

import json
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

from tests.files.writing import save
from tests.support import png_writer
from vosmeter import evaluate
from vosmeter_common import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

# Each CPU brings threads, whose stacks and buffers count as data.
CAPPED = """
import os, resource, runpy, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
for cap in (resource.RLIMIT_DATA, resource.RLIMIT_CPU):
    resource.setrlimit(cap, (int(sys.argv.pop(1)),) * 2)
runpy.run_module("vosmeter", run_name="__main__")
"""
BOMB_MIB = 1_024
BOARD_WIDTH = 4_000
BOARD_HEIGHT = 2 * limits.MAX_RUNS // BOARD_WIDTH


@pytest.fixture(autouse=True)
def _compiled(truth, prediction):
    """Compiling takes more than the caps allow."""
    evaluate(truth, prediction)


def capped_eval(truth, prediction, *, mib=400, cpu_seconds=10):
    arguments = [mib * 2**20, cpu_seconds, "eval", truth, prediction, "--json", "-"]
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def refusal_of(truth, prediction, **caps):
    done = capped_eval(truth, prediction, **caps)
    assert (done.returncode, done.stdout) == (1, "") and "Traceback" not in done.stderr, done.stderr
    return " ".join(done.stderr.split())


def deflated_zeros(mib):
    """Raw deflate. After a full flush a block stands alone, so it can be repeated."""
    deflater = zlib.compressobj(wbits=-15)
    block = deflater.compress(bytes(2**20)) + deflater.flush(zlib.Z_FULL_FLUSH)
    return block * mib + deflater.flush()


def checkerboard(*, shifted=False, extra_run=False):
    rows = np.tile(np.eye(2, dtype=np.uint8), (1, BOARD_WIDTH // 2))
    two_rows = png_writer.filtered(rows[::-1] if shifted else rows, 1, [0])
    last_row = b"\0" + bytes([extra_run]).ljust(BOARD_WIDTH // 8, b"\0")
    scanlines = zlib.compress(two_rows * (BOARD_HEIGHT // 2) + last_row)
    return png_writer.container(BOARD_HEIGHT + 1, BOARD_WIDTH, 1, png_writer.PALETTE, scanlines)


def still(folder, file):
    return save(folder, [file] * 4, encode=bytes)


@pytest.mark.parametrize(
    ("size", "cause"), [((32_768, 32_767), "the limit is 16384"), ((37, 61), "do not fit the size")]
)
def test_a_png_bomb_is_refused_whatever_size_it_declares(tmp_path, size, cause):
    bomb = png_writer.container(*size, 8, png_writer.GREY, b"\x78\x9c" + deflated_zeros(BOMB_MIB))
    folder = still(tmp_path / "bomb", bomb)
    assert cause in refusal_of(folder, folder)


@pytest.mark.parametrize(("declared", "cause"), [(BOMB_MIB * 2**20, "the limit is"), (900, "damaged")])
def test_a_zip_bomb_is_refused_whatever_size_it_declares(tmp_path, truth, declared, cause):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        for file in truth.glob("bear/*.png"):
            archive.writestr(f"bear/{file.name}", deflated_zeros(BOMB_MIB))
        for entry in archive.infolist():
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, declared
    assert cause in refusal_of(truth, archive.filename)


def test_the_largest_checkerboard_is_scored(tmp_path):
    truth = still(tmp_path / "board", checkerboard())
    prediction = still(tmp_path / "shifted", checkerboard(shifted=True))
    done = capped_eval(truth, prediction, mib=2_048, cpu_seconds=60)
    assert done.returncode == 0, done.stderr
    (scores,) = json.loads(done.stdout)["objects"]
    assert (scores["J"]["values"], scores["F"]["values"], scores["T"]["mean"]) == ([0, 0], [1, 1], None)


def test_a_checkerboard_with_one_more_run_is_refused(tmp_path):
    folder = still(tmp_path / "board", checkerboard(extra_run=True))
    assert f"over {limits.MAX_RUNS:,} runs" in refusal_of(folder, folder, mib=800)
