"""The options of every command that can use a server."""

import contextlib
import functools
import gc
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from vosmeter.client import Client

Command = Callable[..., None]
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
        click.option("--tls", is_flag=True, help="Use TLS, trusting the public authorities."),
        click.option("--tls-ca", type=_FILE, help="Use TLS, trusting this PEM file."),
        click.option("--tls-cert", type=_FILE, help="Your certificate, for mutual TLS."),
        click.option("--tls-key", type=_FILE, help="Its private key."),
    ]
    if is_embeddable:
        text = "Threads that score in this process.  [default: one for each CPU]"
        options.append(click.option("--workers", type=click.IntRange(min=1), help=text))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def connected(**arguments: Any) -> None:
            gc.set_threshold(50_000)  # or collecting what the imports make takes a twentieth of a short run
            names = ("server", "token", "tls", "tls_ca", "tls_cert", "tls_key", "workers")
            server, *others = (arguments.pop(name, None) for name in names)
            with _client(server, *others) if scores or server else contextlib.nullcontext() as client:
                command(client=client, **arguments)

        return functools.reduce(lambda function, option: option(function), reversed(options), connected)

    return decorate


def _client(
    server: str | None,
    token: str | None,
    tls: bool,
    ca: str | None,
    cert: str | None,
    key: str | None,
    workers: int | None,
) -> "Client":
    from vosmeter.client import Tls, connect, embedded

    if server is None:
        return embedded(workers=workers)
    return connect(server, token=token, tls=Tls(ca, cert, key) if tls or ca or cert or key else None)
