"""`vosmeter serve` as a process of its own, forked from one that has done the imports, to start quickly."""

import asyncio
import multiprocessing
import os
import threading

from tests.support.cli import VOSMETER
from tests.support.servers import Server
from vosmeter.cli import vosmeter
from vosmeter_server.hosting.cache import CachedFrames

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


def hang_on_the_last_clip():
    """Reading the hosted truth of clip-03 never ends."""
    read = CachedFrames.read
    CachedFrames.read = lambda self, number: (
        threading.Event().wait() if self._files.path.endswith("clip-03") else read(self, number)
    )


def without_the_loops_signal_handlers():
    def refuse(*_):
        raise NotImplementedError

    asyncio.SelectorEventLoop.add_signal_handler = refuse


class _Fork(_FORKS.Process):
    """With the methods of `subprocess.Popen` that tests use."""

    def __init__(self, arguments, log_path, variables, prepare):
        super().__init__(daemon=True)
        self._launch = arguments, log_path, variables, prepare

    def run(self):
        arguments, log_path, variables, prepare = self._launch
        os.dup2(os.open(log_path, os.O_WRONLY), 2)
        os.environ.clear()
        os.environ.update(variables)
        prepare()
        vosmeter(arguments)

    def poll(self):
        return self.exitcode

    def wait(self):
        self.join()
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkedServer(Server):
    def __init__(self, *arguments, env=None, prepare=tuple):
        """`prepare` is called in the new process, before it serves."""
        self._prepare = prepare
        super().__init__(*arguments, env=env)

    def _start(self, command, log, variables):
        process = _Fork(command[len(VOSMETER) :], log.name, variables, self._prepare)
        process.start()
        return process
