"""`vosmeter health`."""

from typing import TYPE_CHECKING, cast

import click

from vosmeter.cli.connection import with_client

if TYPE_CHECKING:
    from vosmeter.client import Client


@click.command("health")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=3,
    show_default=True,
    help="Seconds to wait for the answers.",
)
@with_client(needs_server=True)
def command(client: "Client", timeout: float) -> None:
    """Ask each replica whether it serves; fail unless all do."""
    import grpc
    from grpc_health.v1 import health_pb2, health_pb2_grpc

    from vosmeter._transport.remote import RemoteTransport
    from vosmeter_common.text import printable

    # Not through the client's calls: they would try again, and on another replica.
    replicas = cast(RemoteTransport, client._transport).replicas.all
    request = health_pb2.HealthCheckRequest()
    answers = [health_pb2_grpc.HealthStub(each.channel).Check.future(request, timeout) for each in replicas]
    statuses = []
    for replica, answer in zip(replicas, answers, strict=True):
        try:
            statuses.append(health_pb2.HealthCheckResponse.ServingStatus.Name(answer.result().status))
        except grpc.RpcError as failure:
            statuses.append(f"{failure.code().name}: {failure.details()}")
        click.echo(printable(f"{replica.target} {statuses[-1]}"))
    if set(statuses) != {"SERVING"}:
        raise SystemExit(1)
