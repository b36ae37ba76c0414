"""Runs the commands that docs/operations.md gives for a backup and for a restore."""

import os
import re
from pathlib import Path

from tests.support.programs import ROOT, output_of, program


def back_up(url, folder):
    _run(url, folder, "back up")


def restore(url, folder):
    _run(url, folder, "restore")


def _run(url, folder, step):
    page = (ROOT / "docs/operations.md").read_text("utf-8")
    is_sqlite = url.startswith("sqlite")
    ((command, name),) = re.findall(
        rf"^(({'sqlite3' if is_sqlite else r'pg_[a-z]+'}) .*)# {step}$", page, re.M
    )
    variables = {"PATH": str(Path(program(name)).parent), "VOSMETER_STORE": url}
    assert not is_sqlite or url == f"sqlite:///{folder}/runs.db"
    output_of("sh", "-c", command, cwd=folder, env=os.environ | variables)
