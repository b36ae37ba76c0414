"""Follows the Dockerfile without a container engine.

Each stage is an empty root folder under bubblewrap. This machine's /usr and /etc, read-only, stand in for the
base image, which is Debian too.
"""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tests.support.programs import ROOT, output_of, program

_BASE_FOLDERS = ("/usr", "/etc", "/bin", "/lib", "/lib64", "/sys")
# How this machine reaches its package index.
_NETWORK_VARIABLES = ("PIP_", "UV_", "SSL_", "HTTPS_PROXY", "NO_PROXY")


def instructions():
    lines = (ROOT / "Dockerfile").read_text().replace("\\\n", " ").splitlines()
    return [tuple(line.split(None, 1)) for line in lines if line.strip() and not line.startswith("#")]


def variables_in(argument):
    return dict(each.split("=", 1) for each in shlex.split(argument))


@dataclass
class Stage:
    root: Path
    env: dict = field(default_factory=lambda: {"PATH": "/usr/bin:/bin"})
    metadata: dict = field(default_factory=lambda: {"WORKDIR": "/", "USER": "0:0"})

    def path(self, name):
        return self.root / Path(self.metadata["WORKDIR"], name).relative_to("/")

    def run(self, script):
        network = {
            name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK_VARIABLES)
        }
        command = [*self._mounts(), "--tmpfs", "/tmp", *self.as_user(), "sh", "-c", script]
        output_of("bwrap", *command, env=network | self.env)

    @contextlib.contextmanager
    def started(self, log, *options, command=None):
        """As process 1, with a read-only root and a network of its own. `options` go to bubblewrap."""
        command = [*json.loads(self.metadata["ENTRYPOINT"]), *(command or json.loads(self.metadata["CMD"]))]
        isolation = (
            "--remount-ro",
            "/",
            "--remount-ro",
            "/dev",
            "--unshare-net",
            "--unshare-pid",
            "--as-pid-1",
        )
        arguments = [*self._mounts(), *options, *isolation, "--info-fd", "1", *self.as_user(), *command]
        with (
            log.open("w") as file,
            subprocess.Popen(
                [program("bwrap"), *arguments], env=self.env, stdout=subprocess.PIPE, stderr=file
            ) as process,
        ):
            pid = json.load(process.stdout)["child-pid"]
            try:
                yield Container(self, process, pid)
            finally:
                if process.poll() is None:
                    os.kill(pid, signal.SIGKILL)

    def _mounts(self):
        base = [word for folder in _BASE_FOLDERS for word in ("--ro-bind-try", folder, folder)]
        special = ("--proc", "/proc", "--dev", "/dev", "--chdir", self.metadata["WORKDIR"])
        return ["--bind", self.root, "/", *base, *special]

    def as_user(self):
        user, group = self.metadata["USER"].split(":")
        return ["setpriv", "--reuid", user, "--regid", group, "--clear-groups", "--no-new-privs"]


@dataclass
class Container:
    stage: Stage
    process: subprocess.Popen
    pid: int

    def exec(self, *command):
        entry = [program("nsenter"), "--target", str(self.pid), "--mount", "--net", "--pid", "--root", "--wd"]
        command = [*entry, *self.stage.as_user(), *command]
        return subprocess.run(
            command, env=self.stage.env, capture_output=True, text=True, timeout=100, check=False
        )

    def is_healthy(self):
        check = json.loads(self.stage.metadata["HEALTHCHECK"].partition("CMD")[2])
        return self.exec(*check).returncode == 0


def build(folder, before_run):
    """The last stage. `before_run(stage, script)` is called ahead of each RUN."""
    stages = {"context": _context(folder / "context")}
    for word, argument in instructions():
        if word == "FROM":
            stage = stages[argument.split()[-1]] = Stage(folder / f"stage{len(stages)}")
            stage.root.mkdir()
        elif word == "RUN":
            before_run(stage, argument)
            stage.run(argument)
        elif word == "ENV":
            stage.env |= {
                name: Template(text).substitute(stage.env) for name, text in variables_in(argument).items()
            }
        elif word == "COPY":
            *option, source, target = argument.split()
            origin = stages[option[0].removeprefix("--from=") if option else "context"]
            _copy(origin.root / source.lstrip("/"), stage.path(target))
        else:
            assert word in ("WORKDIR", "USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD")
            stage.metadata[word] = argument
            stage.path(".").mkdir(exist_ok=True)
    return stage


def _context(folder):
    everything, *allowed, caches = (ROOT / ".dockerignore").read_text().split()
    assert (everything, caches) == ("*", "**/__pycache__")
    for name in allowed:
        assert name.startswith("!")
        _copy(ROOT / name[1:], folder / name[1:], ignore=shutil.ignore_patterns("__pycache__"))
    return Stage(folder)


def _copy(source, target, ignore=None):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=ignore, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)
