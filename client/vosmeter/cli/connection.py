"""The options of every command that can use a server."""

import functools
import gc
from collections.abc import Callable
from typing import Any

import click

from vosmeter.cli.options import Command, with_options

_FILE = click.Path(exists=True, dir_okay=False)


def with_client(*, needs_server: bool = False, scores: bool = True) -> Callable[[Command], Command]:
    """Add the connection options, and pass the command an open `client` in their place.

    A command that `scores` nothing gets None without --server.
    """
    is_embeddable = scores and not needs_server
    options = [
        click.option(
            "--server",
            metavar="HOST:PORT[,HOST:PORT]",
            required=needs_server,
            help="Score on a server, not in this process." if is_embeddable else "The server's replicas.",
        ),
        click.option("--token", envvar="VOSMETER_TOKEN", show_envvar=True, help="Your access token."),
        click.option(
            "--tls/--no-tls",
            default=None,
            help="Use TLS, trusting the public authorities.  [default: if a token goes to another machine]",
        ),
        click.option("--tls-ca", type=_FILE, help="Use TLS, trusting this PEM file."),
        click.option("--tls-cert", type=_FILE, help="Your certificate, for mutual TLS."),
        click.option("--tls-key", type=_FILE, help="Its private key."),
    ]
    if is_embeddable:
        text = "Threads that score in this process.  [default: one for each CPU]"
        options.append(click.option("--workers", type=click.IntRange(min=1), help=text))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def connected(
            server: str | None,
            token: str | None,
            tls: bool | None,
            tls_ca: str | None,
            tls_cert: str | None,
            tls_key: str | None,
            workers: int | None = None,
            **arguments: Any,
        ) -> None:
            gc.set_threshold(50_000)  # or collecting what the imports make takes a twentieth of a short run
            if not (scores or server):
                return command(client=None, **arguments)
            from vosmeter.client import Tls, connect, embedded

            files = tls_ca, tls_cert, tls_key
            if tls is False and any(files):
                raise click.UsageError("--no-tls goes with no other --tls option.")
            if server is None:
                client = embedded(workers=workers)
            else:
                client = connect(server, token=token, tls=Tls(*files) if any(files) else tls)
            with client:
                return command(client=client, **arguments)

        return with_options(options, connected)

    return decorate
