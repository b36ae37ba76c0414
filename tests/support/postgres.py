"""A private PostgreSQL cluster on loopback, from Debian's binaries."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.programs import program
from tests.support.servers import eventually, free_address

PASSWORD = "correct-horse-battery"
_PGBOUNCER = """
[databases]
* = host=127.0.0.1 port={}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {}
unix_socket_dir =
auth_type = plain
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""


class Postgres:
    def __init__(self):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
        self._bin = found[-1].parent
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._databases = itertools.count()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]

    def __enter__(self):
        self._home = Path(tempfile.mkdtemp(prefix="vosmeter-postgres-"))
        (self._home / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._home, self._user)
            shutil.chown(self._home / "password", self._user)
        self._run(
            "initdb", "-D", "data", "-U", "vosmeter", "-A", "password", "--pwfile=password", "--no-sync"
        )
        self.start()
        return self

    def __exit__(self, *_):
        if (self._home / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._home)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def new_database(self):
        """The URL of an empty database."""
        name = f"runs{next(self._databases)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "vosmeter", name)
        return f"postgresql://vosmeter:{PASSWORD}@127.0.0.1:{self._port}/{name}"

    @contextlib.contextmanager
    def behind_pgbouncer(self, url):
        """The same database's URL through a pool in transaction mode, which hands its sessions round."""
        address = free_address()
        (self._home / "users.txt").write_text(f'"vosmeter" "{PASSWORD}"\n')
        (self._home / "pgbouncer.ini").write_text(_PGBOUNCER.format(self._port, address.partition(":")[2]))
        command = [*self._as_user(), program("pgbouncer"), "pgbouncer.ini"]
        log = self._home / "pgbouncer.log"
        with log.open("w") as file, subprocess.Popen(command, cwd=self._home, stderr=file) as process:
            try:
                eventually(lambda: "process up" in log.read_text())
                yield url.replace(f"127.0.0.1:{self._port}", address)
            finally:
                process.kill()

    def _as_user(self):
        # Not subprocess's `user`: that forks, and gRPC's fork handlers can crash while a replica dies.
        return ["/usr/bin/setpriv", "--reuid", self._user] if self._user else []

    def _run(self, name, *args):
        done = subprocess.run(
            [*self._as_user(), self._bin / name, *args],
            cwd=self._home,
            env={"PGPASSWORD": PASSWORD, "LC_ALL": "C.UTF-8"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
