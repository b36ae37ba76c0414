"""For options that several commands take as a group."""

from collections.abc import Callable, Sequence

Command = Callable[..., None]


def with_options(options: Sequence[Callable[[Command], Command]], command: Command) -> Command:
    """As if they stood above it as decorators, in this order."""
    for option in reversed(options):
        command = option(command)
    return command
