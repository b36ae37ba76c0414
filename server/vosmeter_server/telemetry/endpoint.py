"""The HTTP server for /metrics."""

import contextlib
import socket
import threading
from collections.abc import Iterator
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import prometheus_client

from vosmeter_common.errors import Reason, refusal

_ALL_INTERFACES = ("0.0.0.0", "::")


class _Handler(WSGIRequestHandler):
    timeout = 30

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def __init__(self, listening: socket.socket) -> None:
        super().__init__(listening.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listening
        self.server_name, self.server_port = listening.getsockname()[:2]
        self.setup_environ()


@contextlib.contextmanager
def serving_metrics(registry: prometheus_client.CollectorRegistry, address: str) -> Iterator[str]:
    """Serves the registry at HOST:PORT meanwhile, and gives the address with the port that it got."""
    host, _, port = address.rpartition(":")
    try:
        server = _Server(_listening(host.strip("[]"), int(port)))
    except OSError as error:
        raise refusal(Reason.MISCONFIGURED, f"cannot serve metrics on {address}: {error}") from None
    prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
    server.set_app(prometheus_client.make_wsgi_app(registry))
    threading.Thread(target=server.serve_forever, name="vosmeter-metrics", daemon=True).start()
    with server:
        try:
            yield f"{host}:{server.server_port}"
        finally:
            server.shutdown()


def _listening(host: str, port: int) -> socket.socket:
    """As for gRPC, all interfaces means those of IPv4 and of IPv6."""
    if host in _ALL_INTERFACES and socket.has_dualstack_ipv6():
        return socket.create_server(("::", port), family=socket.AF_INET6, dualstack_ipv6=True)
    family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    return socket.create_server(address, family=family)
