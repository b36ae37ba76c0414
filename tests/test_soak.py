import sys

import pytest

from tests.support.programs import ROOT, output_of


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_short_soak():
    """In a process of its own, where no other test's threads are counted."""
    program = "import tests.soak as s; s.assert_no_leak(s.soak(rounds=3, round_seconds=1, idle_seconds=2))"
    assert "Nothing leaked" in output_of(sys.executable, "-c", program, cwd=ROOT)
