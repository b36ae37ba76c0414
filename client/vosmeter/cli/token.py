"""`vosmeter token`: make an access token."""

from pathlib import Path

import click

from vosmeter_common.tokens import Caller, Role, add_token


@click.command("token")
@click.argument("team")
@click.option(
    "--role",
    type=click.Choice([role.value for role in Role]),
    default=Role.PARTICIPANT.value,
    show_default=True,
    help="An organiser sees every team's runs in full, on hidden data sets too.",
)
@click.option(
    "--tokens",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    envvar="VOSMETER_TOKENS",
    show_envvar=True,
    help="The server's token file, which gets the token's hash.",
)
def command(team: str, role: str, path: Path) -> None:
    """Make an access token for TEAM.

    It is printed once and kept nowhere. To revoke it, delete its line from the file.
    """
    click.echo(add_token(path, Caller(team, Role(role))))
