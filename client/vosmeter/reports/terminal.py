"""A result in the terminal. The summary comes last, so that it is what stays on the screen."""

from collections.abc import Sequence

import click

from vosmeter.reports.rows import attribute_caption, attribute_rows, notes, object_rows, worst_first
from vosmeter_common.results import Result
from vosmeter_common.results.wording import summary_lines
from vosmeter_common.text import aligned, printable

_ALL_OBJECTS = 70  # DAVIS 2017 val fits
_WORST_OBJECTS = 20
_NOTES_OF_A_KIND = 10


def print_result(result: Result, *, err: bool = False) -> None:
    """`err` sends it to standard error, for when standard output carries JSON."""
    *summary, headline = summary_lines(result)
    print_blocks(_objects(result), _attributes(result), _notes(result), [*summary, bold(headline)], err=err)


def print_blocks(*blocks: Sequence[str], err: bool = False) -> None:
    click.echo("\n\n".join("\n".join(lines) for lines in blocks if lines), err=err)


def table_lines(rows: Sequence[Sequence[str]], *, labels: int = 1) -> list[str]:
    header, *body = aligned(rows, labels=labels)
    return [bold(header), *body]


def bold(line: str) -> str:
    return click.style(line, bold=True)


def _objects(result: Result) -> list[str]:
    objects = result.objects
    if not objects:
        return []
    if len(objects) <= _ALL_OBJECTS:
        return table_lines(object_rows(result, objects))
    caption = f"The worst {_WORST_OBJECTS} of {len(objects):,} objects; --json and --html have them all."
    return [*table_lines(object_rows(result, worst_first(result)[:_WORST_OBJECTS])), caption]


def _attributes(result: Result) -> list[str]:
    attributes = result.attributes
    # With one sequence there is nothing to set an attribute against.
    if not attributes or len(result.sequences) == 1:
        return []
    return [*table_lines(attribute_rows(attributes), labels=2), *attribute_caption(result, attributes)]


def _notes(result: Result) -> list[str]:
    lines = []
    for kind, texts in notes(result).items():
        label = click.style(f"{kind}:", fg="yellow")
        lines += [f"{label} {printable(text)}" for text in texts[:_NOTES_OF_A_KIND]]
        if len(texts) > _NOTES_OF_A_KIND:
            lines.append(f"{label} {len(texts) - _NOTES_OF_A_KIND:,} more; --json has them all")
    return lines
