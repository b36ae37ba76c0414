"""`vosmeter serve` as a process of its own, forked from one that has done the imports, to start quickly."""

import multiprocessing
import os

from tests.support.cli import VOSMETER
from tests.support.servers import Server
from vosmeter.cli import vosmeter

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "alembic.command",
        "psycopg",
        "pytest",
        "scipy.optimize",
        "vosmeter_server.service.server",
        "vosmeter_server.store.runs",
    ]
)


class _Fork(_FORKS.Process):
    """With the methods of `subprocess.Popen` that tests use."""

    def __init__(self, arguments, log_path, variables):
        super().__init__(daemon=True)
        self._launch = arguments, log_path, variables

    def run(self):
        arguments, log_path, variables = self._launch
        os.dup2(os.open(log_path, os.O_WRONLY), 2)
        os.environ.clear()
        os.environ.update(variables)
        vosmeter(arguments)

    def poll(self):
        return self.exitcode

    def wait(self):
        self.join()
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkedServer(Server):
    def _start(self, command, log, variables):
        process = _Fork(command[len(VOSMETER) :], log.name, variables)
        process.start()
        return process
