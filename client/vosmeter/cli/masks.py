"""The options of the commands that read mask files."""

import dataclasses
import functools
from typing import Any

import click

from vosmeter.cli.options import Command, with_options


class _Protocols(click.Choice):  # type: ignore[type-arg]
    """The protocols' names. They are loaded when asked for, which spares `--help` a fifth of its time."""

    def __init__(self) -> None:
        self.case_sensitive = True

    @functools.cached_property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from vosmeter_common.protocols import PROTOCOLS

        return tuple(PROTOCOLS)


protocol_option = click.option("--protocol", type=_Protocols(), help="[default: chosen from the truth]")
threshold_option = click.option(
    "--threshold",
    type=float,
    is_flag=False,
    flag_value=0.5,
    metavar="[LEVEL]",
    help="Make soft masks and JPEG binary: above this share of white (0.5), or from 1 up this level of 255.",
)
channel_option = click.option("--channel", type=click.Choice(["alpha"]), help="The mask is this channel.")
void_option = click.option(
    "--void", type=int, metavar="ID", help="A value that is no object, as 255 is in most benchmarks."
)


def truth_options(command: Command) -> Command:
    """A decorator that adds the options `protocol`, `set_name` and `sequences` to a command."""
    options = [
        protocol_option,
        click.option(
            "--set", "set_name", metavar="NAME", help="A list under ImageSets, as in val or 2016/val."
        ),
        click.option(
            "--sequences",
            metavar="FILE|a,b",
            help="Only these sequences: a file with a name a line, or names.",
        ),
    ]
    return with_options(options, command)


def conversion_options(command: Command) -> Command:
    """A decorator that adds the options of `Conversions`, and passes them to a command as `conversions`."""
    options = [
        click.option("--resize", is_flag=True, help="Scale the prediction to its truth (nearest neighbour)."),
        threshold_option,
        channel_option,
        click.option(
            "--frame-offset",
            type=int,
            metavar="N",
            help="The prediction's frame numbers are the truth's plus N. 0 says that they do line up.",
        ),
        void_option,
    ]

    @functools.wraps(command)
    def converting(**arguments: Any) -> None:
        from vosmeter.files.conversions import Conversions

        asked = {each.name: arguments.pop(each.name) for each in dataclasses.fields(Conversions)}
        command(conversions=Conversions(**asked), **arguments)

    return with_options(options, converting)
