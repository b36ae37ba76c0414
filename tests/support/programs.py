"""The other programs that tests run. Without one a test skips, except in CI."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
_IS_CI = os.environ.get("CI") == "true"
only_in_ci = pytest.mark.skipif(not _IS_CI, reason="installs every dependency anew: set CI=true")


def program(name):
    """From the PATH, or from where .ci/run and make install it. `name` may also be a path."""
    folders = (os.environ["PATH"], ROOT / ".tools/bin", ROOT / ".venv/bin", "/usr/sbin")
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return found or (pytest.fail if _IS_CI else pytest.skip)(f"{name} is not installed; .ci/run installs it")


def output_of(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=220, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextlib.contextmanager
def running(name, *arguments):
    with subprocess.Popen([program(name), *map(str, arguments)]) as process:
        try:
            yield process
        finally:
            process.terminate()


def write_certificate(folder):
    """tls.crt and tls.key, self-signed for 127.0.0.1."""
    folder.mkdir(parents=True, exist_ok=True)
    arguments = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=vosmeter"
        " -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
    )
    output_of("openssl", *arguments.split(), cwd=folder)


def replaced(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text
