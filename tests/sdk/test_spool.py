"""The frames that the SDK keeps for a replay, when the temporary folder takes no more."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource, sys, numpy, vosmeter
from vosmeter._transport import spool
spool.MEMORY_BYTES = 100_000
noise = numpy.random.default_rng(0).integers(2, size=(100, 100))
with vosmeter.connect(sys.argv[1]) as client:
    client.sequence("kernels").add(0, noise).result()
    # As on a full disk, a write is cut short and the next one fails.
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
    try:
        with client.sequence("clip", measures="J") as sequence:
            for number in range(40):
                sequence.add(number, noise, truth=noise)
    except vosmeter.MisconfiguredError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
@pytest.mark.parametrize("room", [30_000, 200_000], ids=["on leaving memory", "later"])
def test_a_full_temporary_folder_is_named(server, tmp_path, monkeypatch, room):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, server.address, str(room)], text=True)
    assert printed.startswith(f"sequence 'clip', {tmp_path}: its frames are kept in the temporary folder")
    assert "TMPDIR" in printed
