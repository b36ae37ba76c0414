"""The real data, which may not be redistributed. Tests that need it skip where it is absent."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("VOSMETER_TEST_DATA") or Path(__file__).parents[3] / "shared" / "data")
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="no real data: set VOSMETER_TEST_DATA")


def expected(name):
    return json.loads((DATA / "expected" / f"{name}.json").read_text())
