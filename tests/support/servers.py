"""`vosmeter serve` as a real process on loopback."""

import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.cli import VOSMETER
from vosmeter._launch import local_server
from vosmeter_server.service.settings import Settings


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return outcome


def in_process(**settings):
    """A server on a thread of this process, for tests that look inside it. It gives its address."""
    return local_server(Settings(listen="127.0.0.1:0", metrics="off", **settings))


class Server:
    """Listens on free ports unless the arguments say otherwise, and keeps its default store to itself."""

    def __init__(self, *arguments, env=None):
        self._folder = tempfile.TemporaryDirectory()
        self._log_path = Path(self._folder.name, "log")
        command = [
            *VOSMETER,
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--metrics",
            "127.0.0.1:0",
            *map(str, arguments),
        ]
        with self._log_path.open("w") as log:
            variables = os.environ | {"XDG_DATA_HOME": self._folder.name} | (env or {})
            self.process = self._start(command, log, variables)

    def __enter__(self):
        try:
            started = eventually(self._started, seconds=180)
        except BaseException:
            self.__exit__()
            raise
        self.address, self.metrics_address = started["address"], started["metrics"]
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log_path.read_text()

    def metrics_text(self):
        with urllib.request.urlopen(f"http://{self.metrics_address}/metrics", timeout=30) as response:
            return response.read().decode()

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        samples = (
            each for family in text_string_to_metric_families(self.metrics_text()) for each in family.samples
        )
        return sum(
            each.value for each in samples if each.name == name and labels.items() <= each.labels.items()
        )

    def _start(self, command, log, variables):
        return subprocess.Popen(command, stderr=log, env=variables)

    def _started(self):
        assert self.process.poll() is None, self.log
        lines = self.log.splitlines(keepends=True)
        return next(
            (json.loads(each) for each in lines if '"message": "serving"' in each and "\n" in each), None
        )
