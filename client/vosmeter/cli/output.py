"""Where a command's output goes: JSON, files, and the progress bar.

A command declares each file with `output_option`, and writes it with `write_json` or `write_text`. A file
that fails does not stop the command, which reports it at its end and exits with 1.
"""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from vosmeter._outputs import AnyPath, OutputCheck, check_folder, replace_text
from vosmeter.cli.options import Command
from vosmeter_common.errors import VosmeterError

NAME = "{name}"
_FAILURES = "vosmeter.failed_outputs"


class OutputPath(click.Path):
    """The type of an option that names a file or a folder to write."""

    def __init__(self, *, folder: bool = False, allow_dash: bool = False) -> None:
        super().__init__(file_okay=not folder, dir_okay=folder, readable=False, allow_dash=allow_dash)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """The path, unless it is empty."""
        if value == "":
            self.fail("The path is empty.", param, ctx)
        return super().convert(value, param, ctx)


def output_option(
    flag: str, name: str, *, folder: bool = False, allow_dash: bool = False, **settings: Any
) -> Callable[[Command], Command]:
    """A decorator for an option that names an output. `settings` are those of `click.option`.

    Before the command starts, the path is checked against every other argument that names a file or folder.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def writing(**arguments: Any) -> None:
            check_outputs()
            failures = click.get_current_context().meta.setdefault(_FAILURES, [])
            try:
                command(**arguments)
            finally:
                has_failed = bool(failures)
                while failures:
                    click.ClickException(failures.pop(0)).show()
            if has_failed:
                raise click.exceptions.Exit(1)

        path_type = OutputPath(folder=folder, allow_dash=allow_dash)
        return click.option(flag, name, type=path_type, **settings)(writing)

    return decorate


json_option = output_option(
    "--json",
    "json_path",
    allow_dash=True,
    metavar="FILE|-",
    help="Write JSON to this file, or alone to standard output.",
)


def check_outputs(*more_inputs: object, names: Sequence[str] = ()) -> None:
    """Refuse the running command's outputs if one cannot be written, or would replace an input or another.

    This is done before the command starts. Call it again with inputs that no argument names, or with the
    `names` that stand for `{name}` in a path.
    """
    outputs = [
        (option, each)
        for option, path in _outputs().items()
        for each in ([named(path, name) for name in names] if names and NAME in path else [path])
    ]
    files = OutputCheck([*command_inputs(), *more_inputs], [path for _, path in outputs])
    for option, path in outputs:
        try:
            if isinstance(option.type, OutputPath) and option.type.dir_okay:
                check_folder(path)
            else:
                files.check(path)
        except VosmeterError as error:
            raise click.BadParameter(str(error), param=option) from None


def named(path: str, name: str) -> str:
    """The path with a name in the place of `{name}`. The name adds no folder to it."""
    return path.replace(NAME, re.sub(r"[/\\:]+", "-", name).strip(".-"))


def command_inputs() -> list[object]:
    """The values of the running command's arguments and options that may name something to read."""
    context = click.get_current_context()
    values = [
        context.params.get(str(each.name))
        for each in context.command.params
        if not isinstance(each.type, OutputPath | click.Choice)
    ]
    return [each for value in values for each in (value if isinstance(value, tuple) else [value])]


def _outputs() -> dict[click.Parameter, str]:
    context = click.get_current_context()
    return {
        each: path
        for each in context.command.params
        if isinstance(each.type, OutputPath) and (path := context.params.get(str(each.name)))
        if not (path == "-" and each.type.allow_dash)
    }


@contextlib.contextmanager
def failing_later(path: AnyPath) -> Iterator[None]:
    """A block that makes one output. If it fails the command goes on, and reports that at its end."""
    try:
        yield
    except (OSError, VosmeterError) as error:
        cause = getattr(error, "strerror", None) or error
        click.get_current_context().meta[_FAILURES].append(f"{path} could not be written: {cause}")


def write_json(document: Any, path: str) -> None:
    """Write a document to a file or, for "-", to standard output."""
    import json

    text = json.dumps(document, allow_nan=False)
    if path == "-":
        with failing_later("Standard output"):
            click.echo(text)
    else:
        write_text(path, f"{text}\n")


def write_text(path: AnyPath, text: str) -> None:
    """Write a file as a whole."""
    with failing_later(path):
        replace_text(path, text)


def write_folder(folder: AnyPath, texts: dict[str, str]) -> None:
    """Write files whose names the user did not choose, but none over a file that an argument names."""
    files = [each for each in command_inputs() if isinstance(each, str) and not os.path.isdir(each)]  # noqa: PTH112
    others = [each for each in _outputs().values() if not os.path.isdir(each)]  # noqa: PTH112
    for name, text in texts.items():
        with failing_later(path := Path(folder, name)):
            OutputCheck(files, [path, *others]).check(path)
            replace_text(path, text)


@contextlib.contextmanager
def progress_bar(label: str = "Scoring") -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function of the frames done and their total, or None if standard error is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    with contextlib.ExitStack() as stack:
        bars: list[Any] = []

        def show(done: int, total: int) -> None:
            if not bars:
                bar = click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr)
                bars.append(stack.enter_context(bar))
            bars[0].update(done - bars[0].pos)

        yield show
