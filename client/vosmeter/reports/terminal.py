"""A result in the terminal. The summary comes last, so that it is what stays on the screen."""

from collections.abc import Mapping, Sequence

import click

from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import Result
from vosmeter_common.results.attributes import ATTRIBUTES
from vosmeter_common.results.wording import (
    Block,
    Grid,
    headline_figures,
    headline_text,
    notes,
    object_blocks,
    summary_blocks,
)
from vosmeter_common.text import aligned, printable, score_text

_NOTES_OF_A_KIND = 10


def print_result(
    result: Result,
    *,
    all_objects: bool = False,
    by_attribute: bool = False,
    advice: str = "",
    err: bool = False,
) -> None:
    """Print the worst objects and the summary. `err` sends them to standard error, beside JSON."""
    print_blocks(
        *map(lines_of, object_blocks(result, all_objects=all_objects, advice=advice)),
        *map(lines_of, _attributes(result) if by_attribute else ()),
        note_lines(result),
        *map(lines_of, summary_blocks(result)),
        [bold(headline_text(result))],
        err=err,
    )


def print_results(
    results: Mapping[str, Result], *, all_objects: bool = False, by_attribute: bool = False, err: bool = False
) -> None:
    """Print a row for each result by name, with the best marked, below any details that are asked for."""
    from vosmeter.reports.benchmarks import benchmark_table
    from vosmeter.reports.comparable import comparable_sets

    blocks = []
    for name, each in results.items():
        details = object_blocks(each, all_objects=True) if all_objects else []
        details += _attributes(each) if by_attribute else []
        blocks += [[bold(printable(name))], *map(lines_of, details)] if details else []
    blocks.append([line for name, each in results.items() for line in note_lines(each, name)])
    for alike in comparable_sets(results):
        first = next(iter(alike.values()))
        columns = [*protocol_named(first.protocol).columns, *headline_figures(first)]
        table = benchmark_table(alike, columns=[name for name in columns if name in first.means])
        legend = ["* is the best." * (len(alike) > 1), "For ↓, lower is better." * ("↓" in table)]
        blocks += [lines_of(summary_blocks(first)[0]), table.splitlines()[1:]]
        shared = [text for text in first.notes if all(text in each.notes for each in alike.values())]
        blocks.append(lines_of(list(filter(None, [" ".join(legend).strip(), *shared]))))
    print_blocks(*blocks, err=err)


def print_headlines(results: Mapping[str, Result], *, named: bool, err: bool = False) -> None:
    """Print one line for each result, `named` or not. What a reader must know goes to standard error."""
    for name, each in results.items():
        caveat = protocol_named(each.protocol).caveat
        for line in [*note_lines(each, name * named), *filter(None, [caveat])]:
            click.echo(line, err=True)
    for line in aligned([[name] * named + [headline_text(each)] for name, each in results.items()], labels=2):
        click.echo(line, err=err)


def print_blocks(*blocks: Sequence[str], err: bool = False) -> None:
    """Print each block's lines, with an empty line between any two blocks."""
    click.echo("\n\n".join("\n".join(lines) for lines in blocks if lines), err=err)


def lines_of(block: Block) -> list[str]:
    """A table's or a text's lines, without control characters."""
    return (
        table_lines(block.rows, labels=block.labels)
        if isinstance(block, Grid)
        else list(map(printable, block))
    )


def table_lines(rows: Sequence[Sequence[str]], *, labels: int = 1) -> list[str]:
    """Aligned lines, the first in bold."""
    header, *body = aligned(rows, labels=labels)
    return [bold(header), *body]


def bold(line: str) -> str:
    """The line in bold, where the output is a terminal."""
    return click.style(line, bold=True)


def note_lines(result: Result, name: str = "") -> list[str]:
    """The first `notes` of each kind. `name` tells the result from others."""
    lines = []
    for kind, texts in notes(result).items():
        label = click.style(printable(f"{kind} ({name}):" if name else f"{kind}:"), fg="yellow")
        lines += [f"{label} {printable(text)}" for text in texts[:_NOTES_OF_A_KIND]]
        if len(texts) > _NOTES_OF_A_KIND:
            lines.append(f"{label} {len(texts) - _NOTES_OF_A_KIND:,} more; --json has them all")
    return lines


def _attributes(result: Result) -> list[Block]:
    """Each measure's mean over the sequences with an attribute, beside that over those without it."""
    if not (attributes := result.attributes):
        return []
    first = next(iter(attributes.values()))
    sides = [f"{name} {side}" for name in first.means for side in ("with", "without")]
    rows = [["attribute", "", "sequences", *sides]]
    for tag, each in attributes.items():
        rows.append([tag + "*" * each.derived, ATTRIBUTES.get(tag, ""), str(each.sequences)])
        for name, mean in each.means.items():
            gain = each.gains[name]
            rows[-1] += [score_text(mean), score_text(None if mean is None or gain is None else mean + gain)]
    caption = []
    if first.derived:
        caption.append("* Derived from the truth's masks. Give your own tags with --attributes.")
    elif (tagged := first.sequences + first.without) < len(result.sequences):
        caption.append(f"Tags are known for {tagged:,} of the {len(result.sequences):,} sequences.")
    return [Grid(rows, labels=2), caption]
