"""Problems for people: grouped by kind, each kind with its fix."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import click

from vosmeter_common.advice import Interface
from vosmeter_common.errors import Problem, Reason
from vosmeter_common.text import counted, printable

_LINES_OF_A_SEQUENCE = 10
_EXAMPLES = 3


def print_problems(problems: Sequence[Problem]) -> None:
    """Print problems to standard error, grouped by kind and with their fixes."""
    if interface := _running_command():
        problems = [replace(each, interface=interface) for each in problems]
    if len(problems) == 1:
        click.echo(
            f"{_red('Error:')} {printable(str(problems[0]))}. {printable(problems[0].fix)}".rstrip(), err=True
        )
        return
    kinds: dict[Reason, dict[str | None, list[Problem]]] = {}
    for problem in problems:
        kinds.setdefault(problem.reason, {}).setdefault(problem.sequence, []).append(problem)
    lines = []
    for reason, sequences in kinds.items():
        count = sum(map(len, sequences.values()))
        lines.append(click.style(f"{reason.value.replace('-', ' ').capitalize()} ({count:,})", bold=True))
        lines += [f"  {printable(line)}" for own in sequences.values() for line in _lines(own)]
        advised = {each.advice: each for own in sequences.values() for each in own}
        fixes = [fix for fix in dict.fromkeys(each.fix for each in advised.values()) if fix]
        lines += [*(f"  Fix: {printable(fix)}" for fix in fixes[:_EXAMPLES]), ""]
    click.echo("\n".join([*lines, f"{_red('Error:')} {counted(len(problems), 'problem')}."]), err=True)


def _running_command() -> Interface | None:
    context = click.get_current_context(silent=True)
    command, arguments = context.meta.get("vosmeter.command", (None, ())) if context else (None, ())
    if command is None:
        return None
    if command.name == "serve":
        return Interface("settings", ("protocol", "sequences", "void"))
    options = {name[2:] for each in command.params for name in each.opts if name.startswith("--")}
    words = [word for each in arguments for word in (each.split("=", 1) if each.startswith("--") else [each])]
    given = {word[2:]: value for word, value in pairwise([*words, ""]) if word.startswith("--")}
    if "dataset" in given:  # which has its own
        options -= {"protocol", "sequences"}
    return Interface("command", options, given)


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
