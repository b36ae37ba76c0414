"""What surrounds every call to a vosmeter service: its metrics, and turning errors into statuses."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.wire.status import status_of
from vosmeter_server.service.access import Access
from vosmeter_server.telemetry.metrics import Metrics

logger = logging.getLogger("vosmeter.service")
Context = grpc.aio.ServicerContext[Any, Any]


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Counts each call, and turns a servicer's `VosmeterError` into a status and a line of the log.

    Servicers that stream their answers are asynchronous generators.
    """

    def __init__(self, metrics: Metrics, access: Access, idle_seconds: float) -> None:
        self.open_calls = 0
        self._metrics, self._access = metrics, access
        self._idle_seconds = idle_seconds

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        details: grpc.HandlerCallDetails,
    ) -> Any:
        """The method's handler, wrapped if it is one of vosmeter's own."""
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/vosmeter."):
            return handler
        kind, behaviour, make = (
            ("bidi_stream", handler.stream_stream, grpc.stream_stream_rpc_method_handler)
            if handler.request_streaming
            else ("server_stream", handler.unary_stream, grpc.unary_stream_rpc_method_handler)
            if handler.response_streaming
            else ("unary", handler.unary_unary, grpc.unary_unary_rpc_method_handler)
        )
        labels = (kind, *details.method.split("/")[1:])

        async def handle(request: Any, context: Context) -> Any:
            async with self._reported(labels, context):
                received, sent = (
                    self._metrics.rpc_received.labels(*labels),
                    self._metrics.rpc_sent.labels(*labels),
                )

                def parse(data: bytes) -> Any:
                    received.inc()
                    return _parsed(handler.request_deserializer, data)

                request = _received(context, parse) if handler.request_streaming else parse(request)
                if not handler.response_streaming:
                    response = await behaviour(request, context)
                    sent.inc()
                    return response
                has_headers = False
                async with contextlib.aclosing(behaviour(request, context)) as responses:
                    async for response in responses:
                        if not has_headers:
                            # Sent with a message that stalls, they go again with the status, which is lost.
                            await self._deliver(context.send_initial_metadata(()))
                            has_headers = True
                        await self._deliver(context.write(response))
                        sent.inc()
                return None

        return make(handle, response_serializer=handler.response_serializer)

    async def _deliver(self, sending: Awaitable[None]) -> None:
        try:
            await _never_cancelled(sending, self._idle_seconds)
        except asyncio.TimeoutError:
            raise refusal(Reason.IDLE, f"the client read nothing for {self._idle_seconds:g} s") from None
        except (grpc.aio.InternalError, asyncio.InvalidStateError):
            raise refusal(Reason.ABANDONED, "the client went away") from None

    @contextlib.asynccontextmanager
    async def _reported(self, labels: tuple[str, ...], context: Context) -> AsyncIterator[None]:
        self._metrics.rpc_started.labels(*labels).inc()
        self.open_calls += 1
        started, code, error = time.perf_counter(), grpc.StatusCode.CANCELLED, None
        try:
            yield
            code = grpc.StatusCode.OK
        except asyncio.CancelledError:
            self._metrics.refusals.labels(Reason.ABANDONED.value).inc()
            raise
        except VosmeterError as refused:
            error = refused
            error.__traceback__ = error.__context__ = None  # they hold the call's masks in a cycle
        except Exception:
            logger.exception("call failed", extra={"method": labels[-1]})
            error = refusal(Reason.INTERNAL, "the server failed; its log has the cause")
        finally:
            self.open_calls -= 1
            code = code if error is None else status_of(error)[0]
            self._metrics.rpc_handled.labels(*labels, code.name).inc()
            self._metrics.rpc_seconds.labels(*labels).observe(time.perf_counter() - started)
        if error is not None:
            code, text, trailers = status_of(error)
            self._metrics.refusals.labels(error.reason.value).inc()
            facts = {"method": labels[-1], "reason": error.reason.value, "cause": text}
            logger.info("refused", extra={**facts, "team": self._team(context)})
            context.set_code(code)
            context.set_details(text)
            context.set_trailing_metadata(trailers)

    def _team(self, context: Context) -> str | None:
        try:
            return self._access.team(context.invocation_metadata())
        except VosmeterError:
            return None


async def _never_cancelled(operation: Awaitable[Any], timeout: float | None = None) -> Any:
    """gRPC never frees the message of a read or write that is cancelled. Left alone, it ends anyway."""
    task = asyncio.ensure_future(operation)
    task.add_done_callback(lambda done: done.cancelled() or done.exception())  # or asyncio would log it
    await asyncio.wait([task], timeout=timeout)
    if not task.done():
        raise asyncio.TimeoutError
    return task.result()


async def _received(context: Context, parse: Callable[[bytes], Any]) -> AsyncIterator[Any]:
    """No name holds a message while the stream waits, since it may have 64 MiB."""
    while isinstance((messages := [await _never_cancelled(context.read())])[0], bytes):
        yield parse(messages.pop())


def _parsed(deserializer: Callable[[bytes], Any], data: bytes) -> Any:
    try:
        return deserializer(data)
    except DecodeError:
        raise refusal(Reason.BAD_OPTION, "the message is not valid protobuf of the expected type") from None
