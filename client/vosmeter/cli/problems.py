"""Problems for people: grouped by kind, each kind with its fix."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import click

from vosmeter_common.errors import Problem, Reason
from vosmeter_common.text import counted, printable

_LINES_OF_A_SEQUENCE = 10
_EXAMPLES = 3


def print_problems(problems: Sequence[Problem]) -> None:
    """To standard error."""
    if len(problems) == 1:
        click.echo(f"{_red('Error:')} {printable(str(problems[0]))}. {problems[0].fix}".rstrip(), err=True)
        return
    kinds: dict[Reason, dict[str | None, list[Problem]]] = {}
    for problem in problems:
        kinds.setdefault(problem.reason, {}).setdefault(problem.sequence, []).append(problem)
    lines = []
    for reason, sequences in kinds.items():
        count = sum(map(len, sequences.values()))
        lines.append(click.style(f"{reason.value.replace('-', ' ').capitalize()} ({count:,})", bold=True))
        lines += [f"  {printable(line)}" for own in sequences.values() for line in _lines(own)]
        lines += [f"  Fix: {reason.fix}", ""] if reason.fix else [""]
    click.echo("\n".join([*lines, f"{_red('Error:')} {counted(len(problems), 'problem')}."]), err=True)


def _red(text: str) -> str:
    return click.style(text, fg="red", bold=True)


def _lines(problems: list[Problem]) -> list[str]:
    """One sequence's problems of one kind. Of many, the first few stand for the rest."""
    if len(problems) <= _LINES_OF_A_SEQUENCE:
        return list(map(str, problems))
    shown = problems[:_EXAMPLES] + [each for each in problems[_EXAMPLES:] if each.frame is None]
    rest = [each.frame for each in problems[_EXAMPLES:] if each.frame is not None]
    return [*map(str, shown), *([f"  and {len(rest):,} more, in frames {_stretches(rest)}"] if rest else [])]


def _stretches(numbers: Iterable[int]) -> str:
    groups = groupby(enumerate(sorted(set(numbers))), key=lambda pair: pair[1] - pair[0])
    stretches = ([number for _, number in group] for _, group in groups)
    return ", ".join(f"{each[0]}–{each[-1]}" if len(each) > 1 else str(each[0]) for each in stretches)
