"""Where a command's output goes: JSON, files, and the progress bar."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click


class OutputPath(click.Path):
    """Refused before the work starts if it could not be written afterwards. Missing folders are made then."""

    def __init__(self, *, folder: bool = False, allow_dash: bool = False) -> None:
        super().__init__(
            file_okay=not folder, dir_okay=folder, writable=True, readable=False, allow_dash=allow_dash
        )

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value).absolute()
        if value == "":
            self.fail("The path is empty.", param, ctx)
        if value != "-" and not os.path.lexists(path):
            nearest = next(filter(os.path.lexists, path.parents))
            if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
                self.fail(f"{str(nearest)!r} is not a folder that can be written to.", param, ctx)
        return super().convert(value, param, ctx)


json_option = click.option(
    "--json",
    "json_path",
    type=OutputPath(allow_dash=True),
    metavar="FILE|-",
    help="Write JSON to this file, or alone to standard output.",
)


def write_json(document: Any, path: str) -> None:
    import json

    text = json.dumps(document, allow_nan=False)
    if path == "-":
        click.echo(text)
    else:
        write_text(path, f"{text}\n")


def write_text(path: str | Path, text: str) -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise click.ClickException(f"{path} could not be written: {error.strerror}") from None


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
