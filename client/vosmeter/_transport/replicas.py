"""The channels to a server's replicas, and trying them in turn."""

import itertools
import random
import threading
import time
from pathlib import Path

import grpc

from vosmeter._transport.channels import Replica
from vosmeter._transport.settings import Connection, Tls
from vosmeter._transport.targets import is_local
from vosmeter_common.errors import OverloadedError, Reason, UnavailableError, VosmeterError, refusal
from vosmeter_common.wire.status import error_from

_OPTIONS = (
    ("grpc.lb_policy_name", "round_robin"),  # the default sends every stream to one address of a name
    ("grpc.use_local_subchannel_pool", 1),  # a forked child must not find its parent's sockets
    ("grpc.max_receive_message_length", -1),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    ("grpc.dns_min_time_between_resolutions_ms", 2_000),
    ("grpc.enable_retries", 0),  # the SDK replays streams itself, so gRPC need not buffer them
)
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2.0
_IMPLIED_TLS = (
    "A token goes to another machine over TLS only. For a private authority pass --tls-ca (tls=Tls(ca));"
    " for a server without TLS on a network that you trust, --no-tls (tls=False)"
)


class Replicas:
    """The replicas that a client was given, which take its jobs in turn."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.metadata = (("authorization", f"Bearer {connection.token}"),) if connection.token else ()
        self.was_reached = False
        self._credentials = _credentials(connection.tls) if isinstance(connection.tls, Tls) else None
        self.all = [Replica(target, self._channel) for target in connection.targets]
        self._turns = itertools.count(random.SystemRandom().randrange(len(connection.targets)))

    def attempts(self) -> "Attempts":
        """A new job's tries, which begin at the next replica."""
        return Attempts(self, next(self._turns))

    def error_from(self, failure: grpc.RpcError, target: str) -> VosmeterError:
        """The error for a call that failed."""
        error = error_from(failure, target)
        if self._implies_tls(target) and not self.was_reached and isinstance(error, UnavailableError):
            return refusal(Reason.UNAVAILABLE, f"{error.problems[0].cause}. {_IMPLIED_TLS}")
        return error

    def close(self) -> None:
        """Close the channels. Another call opens them again."""
        for replica in self.all:
            replica.close()

    def _implies_tls(self, target: str) -> bool:
        return self.connection.tls is None and bool(self.connection.token) and not is_local(target)

    def _channel(self, target: str) -> grpc.Channel:
        # gRPC would send even a call to this machine through the proxy that https_proxy names.
        options = (*_OPTIONS, ("grpc.enable_http_proxy", int(not is_local(target))))
        if self.connection.tls or self._implies_tls(target):
            return grpc.secure_channel(target, self._credentials or grpc.ssl_channel_credentials(), options)
        return grpc.insecure_channel(target, options)


class Attempts:
    """One job's tries: each replica in turn, with back-off between rounds, until a deadline."""

    def __init__(self, replicas: Replicas, turn: int) -> None:
        self.given_up = threading.Event()
        self._replicas, self._turn = replicas, turn
        self._failures = self._silences = 0
        self._first_failure = 0.0

    @property
    def replica(self) -> Replica:
        """The one to try now."""
        replicas = self._replicas.all
        return replicas[self._turn % len(replicas)]

    def progressed(self) -> None:
        """The server has answered, so the deadline starts afresh."""
        self._replicas.was_reached = True
        self._failures = self._silences = 0

    def excuse(self, seconds: float) -> None:
        """Time in which nothing was asked of the server does not count towards the deadline."""
        self._first_failure += seconds

    def outlives_silence(self) -> bool:
        """After a replica has let the whole timeout pass: whether another has yet to get its own."""
        self._silences += 1
        if self._silences >= len(self._replicas.connection.targets):
            return False
        self._failures = 0
        return True

    def failed(self, error: VosmeterError) -> None:
        """Returns when it is time for the next try, or raises the error."""
        connection = self._replicas.connection
        if error.reason is Reason.DEADLINE and self.outlives_silence():
            self._turn += 1
            return
        self._replicas.was_reached |= not isinstance(error, UnavailableError)
        if not self._failures:
            self._first_failure = time.monotonic()
        allowed = connection.timeout if self._replicas.was_reached else connection.connect_timeout
        left = self._first_failure + min(allowed, connection.timeout) - time.monotonic()
        if left <= 0 or not isinstance(error, UnavailableError | OverloadedError):
            raise error
        self._failures, self._turn = self._failures + 1, self._turn + 1
        rounds, tried = divmod(self._failures, len(connection.targets))
        pause = 0 if tried else min(_LONGEST_PAUSE_SECONDS, _FIRST_PAUSE_SECONDS * 2 ** min(rounds - 1, 10))
        # The system's randomness, since a training job seeds every rank alike and must keep its own stream.
        if self.given_up.wait(min(left, pause * random.SystemRandom().uniform(0.5, 1))):
            raise error


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    if (tls.certificate is None) != (tls.key is None):
        raise refusal(Reason.BAD_OPTION, "mutual TLS needs both the certificate and its key")
    pems = (None if path is None else Path(path).read_bytes() for path in (tls.ca, tls.key, tls.certificate))
    return grpc.ssl_channel_credentials(*pems)
