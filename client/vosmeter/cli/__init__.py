"""The `vosmeter` command. Each subcommand's module imports what is heavy only when it runs."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from vosmeter_common import __version__
from vosmeter_common.errors import VosmeterError

# Each is a module of this package with a click command named `command`.
_COMMANDS = (
    "demo",
    "eval",
    "check",
    "compare",
    "table",
    "report",
    "render",
    "flicker",
    "serve",
    "health",
    "submit",
    "runs",
    "leaderboard",
    "token",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        ctx.meta["vosmeter.command"] = command, list(arguments)  # for the fixes that errors name
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VosmeterError as error:
            from vosmeter.cli.problems import print_problems

            print_problems(error.problems)
            ctx.exit(1)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:  # such as a full disk behind standard output
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="vosmeter")
def vosmeter() -> None:
    """Score video object segmentation: J (region), F (contour) and T (temporal stability)."""


def main() -> None:
    """Run the command line, as a process of its own."""
    # Nothing here multiplies matrices, and OpenBLAS's idle threads spin on the cores that score.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack a character of a name or a chart
    atexit.register(gc.freeze)  # spares the exit a last collection
    vosmeter()
