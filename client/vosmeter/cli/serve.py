"""`vosmeter serve`."""

import os
import signal
from typing import Any

import click


@click.command(
    "serve", epilog="Each option can also be set by a variable: --max-streams by VOSMETER_MAX_STREAMS."
)
@click.option("--listen", metavar="HOST:PORT", help="Where to serve gRPC.  [default: 127.0.0.1:50051]")
@click.option(
    "--metrics", metavar="HOST:PORT|off", help="Where to serve /metrics.  [default: 127.0.0.1:9464]"
)
@click.option("--dataset", metavar="NAME=PATH", multiple=True, help="Host this truth. May be repeated.")
@click.option("--store", metavar="URL", help="Where runs are kept.  [default: SQLite in your data folder]")
@click.option("--config", metavar="FILE", help="A YAML file of these settings, and of data sets.")
@click.option("--tokens", metavar="FILE", help="Admit only the tokens that `vosmeter token` put there.")
@click.option("--allow-anonymous", is_flag=True, default=None, help="Off loopback too, runs need no token.")
@click.option("--tls-cert", metavar="FILE", help="Serve TLS with this PEM certificate chain.")
@click.option("--tls-key", metavar="FILE", help="Its private key.")
@click.option("--tls-client-ca", metavar="FILE", help="Require client certificates from this authority.")
@click.option("--workers", type=int, help="Threads that score.  [default: the container's CPUs]")
@click.option("--max-streams", type=int, help="Open streams, past which more are refused.  [default: 512]")
@click.option("--max-team-streams", type=int, help="Of those, one team's.  [default: half]")
@click.option("--max-team-store-mib", type=int, help="What one team's runs may take.  [default: 10240]")
@click.option("--memory-mib", type=int, help="What the whole server may use.  [default: 1536]")
@click.option("--cache-mib", type=int, help="Of that, for decoded truth.  [default: a third]")
@click.option("--idle-seconds", type=float, help="When a silent stream is ended.  [default: 600]")
@click.option("--drain-seconds", type=float, help="How long open streams get after SIGTERM.  [default: 25]")
@click.option("--drain-delay-seconds", type=float, help="How long new ones are still taken.  [default: 0]")
@click.option("--max-connection-seconds", type=float, help="When clients look for replicas.  [default: 300]")
@click.option("--log-level", metavar="debug|info|warning|error", help="[default: info]")
def command(**flags: Any) -> None:
    """Run the gRPC server."""
    # Until it serves there is nothing to drain, and process 1 would ignore a signal that has no handler.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    from vosmeter._launch import serve

    serve(**flags)
