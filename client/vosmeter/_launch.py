"""The one place where the client reaches the server's package: to start it."""

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.listener import Listener
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation import Pipeline, SequenceEvaluator, Workers

if TYPE_CHECKING:
    from vosmeter_server.service.settings import Settings

_NEEDS_SERVER = "hosted data sets and runs need a server"
_SERVER_ADVICE = "Name one with `--server|vosmeter.connect()`."


class _LocalLine(Pipeline):
    def check_deadline(self) -> None:
        return None


class EmbeddedTransport:
    """Scores on threads of this process. It opens no port and no store."""

    def __init__(self, workers: int | None) -> None:
        # Threads do not survive a fork, so each process has its own.
        self._workers_of = functools.cache(lambda _process: Workers(workers))

    def open(self, config: SequenceConfig, listener: Listener) -> _LocalLine:
        """The line of a new sequence."""
        if config.dataset is not None or config.run is not None:
            raise refusal(Reason.MISCONFIGURED, _NEEDS_SERVER, advice=_SERVER_ADVICE)
        return _LocalLine(SequenceEvaluator(config), self._workers_of(os.getpid()), listener)

    def call(self, stub: type[Any], method: str, request: Any) -> Any:
        """Refuse a call that only a server can answer."""
        raise refusal(Reason.MISCONFIGURED, _NEEDS_SERVER, advice=_SERVER_ADVICE)

    call_each = call

    def close(self) -> None:
        """Stop this process's workers."""
        self._workers_of(os.getpid()).shutdown(wait=False, cancel_futures=True)
        self._workers_of.cache_clear()


def serve(**flags: Any) -> None:
    """Run the server until it is told to stop."""
    from vosmeter_server.service import server, settings

    server.serve(settings.load_settings(**flags))


@contextlib.contextmanager
def local_server(settings: "Settings | None" = None) -> Iterator[str]:
    """A real gRPC server on a thread and a free loopback port. Gives its address."""
    import asyncio
    import threading

    from vosmeter_server.service.server import running
    from vosmeter_server.service.settings import Settings

    # Constructed without validation, so that no VOSMETER_* variable applies.
    server = running(settings or Settings.model_construct(listen="127.0.0.1:0", metrics="off"))
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        address = loop.run_until_complete(server.__aenter__())
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield address
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.run_until_complete(server.__aexit__(None, None, None))
