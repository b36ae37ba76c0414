"""Starts the gRPC server and its metrics, and drains them."""

import asyncio
import contextlib
import gc
import importlib
import logging
import signal
import threading
from collections.abc import AsyncIterator

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from vosmeter_common import __version__
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_MESSAGE_BYTES
from vosmeter_common.native import load_kernels
from vosmeter_common.wire.v1 import datasets_pb2_grpc, runs_pb2_grpc, scorer_pb2_grpc
from vosmeter_server.evaluation import Workers
from vosmeter_server.evaluation.scheduling import SharedWorkers
from vosmeter_server.hosting.loading import load_catalog
from vosmeter_server.hosting.runs import Runs
from vosmeter_server.service.access import Access
from vosmeter_server.service.allocator import returning_freed_memory
from vosmeter_server.service.backend import Backend
from vosmeter_server.service.calls import CallInterceptor
from vosmeter_server.service.connections import LOOKAHEAD_BYTES
from vosmeter_server.service.datasets import Datasets
from vosmeter_server.service.exchange import Capacity
from vosmeter_server.service.memory import MemoryBudget
from vosmeter_server.service.releases import KeptRunScorer
from vosmeter_server.service.runs import RunService
from vosmeter_server.service.scorer import Scorer
from vosmeter_server.service.settings import Settings
from vosmeter_server.service.tls import server_credentials
from vosmeter_server.telemetry.endpoint import serving_metrics
from vosmeter_server.telemetry.logs import configure_logging
from vosmeter_server.telemetry.metrics import Metrics

logger = logging.getLogger("vosmeter.service")
_SERVICES = ("vosmeter.v1.ScorerService", "vosmeter.v1.DatasetService", "vosmeter.v1.RunService")
# The evaluator imports these at their first use, so a server does that as soon as it serves.
_WARMED_MODULES = ("vosmeter_server.flicker", "scipy.optimize", "PIL.PngImagePlugin")


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT, and then drain."""
    configure_logging(settings.log_level)
    with returning_freed_memory():
        asyncio.run(_serve_until_signalled(settings))


async def _serve_until_signalled(settings: Settings) -> None:
    async with running(settings):
        gc.freeze()  # what start-up made stays for good, so collections need not walk it
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            try:
                loop.add_signal_handler(number, stop.set)
            except NotImplementedError:  # on Windows
                signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
        threading.Thread(target=_warm_up, name="vosmeter-warm-up", daemon=True).start()
        await stop.wait()


def _warm_up() -> None:
    for module in _WARMED_MODULES:
        importlib.import_module(module)


@contextlib.asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[str]:
    """A server that serves meanwhile, and its address. Leaving drains it."""
    with SharedWorkers(settings.workers) as workers, contextlib.ExitStack() as stack:
        credentials = server_credentials(settings)
        host = stack.enter_context(contextlib.closing(_host(settings, workers)))
        metrics = Metrics(workers.count, settings.max_streams)
        calls = CallInterceptor(metrics, host.access, settings.idle_seconds)
        server = grpc.aio.server(interceptors=[calls], options=_options(settings))
        team_streams = settings.max_team_streams or (settings.max_streams + 1) // 2
        memory = MemoryBudget(settings.stream_bytes)
        stack.enter_context(memory.watching())
        metrics.watch_memory(lambda: memory.used, memory.limit)
        capacity = Capacity(
            workers, metrics, settings.idle_seconds, settings.max_streams, team_streams, memory
        )
        kept_runs = KeptRunScorer(capacity, host)
        scorer_pb2_grpc.add_ScorerServiceServicer_to_server(Scorer(capacity, host), server)
        datasets_pb2_grpc.add_DatasetServiceServicer_to_server(Datasets(host), server)
        runs_pb2_grpc.add_RunServiceServicer_to_server(RunService(host, kept_runs), server)
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        reflection.enable_server_reflection(
            (*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME), server
        )
        load_kernels()
        address = _listen(server, settings, credentials)
        metrics_address = None
        if settings.metrics != "off":
            metrics_address = stack.enter_context(serving_metrics(metrics.registry, settings.metrics))
        for service in ("", *_SERVICES):
            await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
        await server.start()
        facts = {
            "address": address,
            "metrics": metrics_address,
            "workers": workers.count,
            "version": __version__,
        }
        logger.info("serving", extra=facts)
        async with kept_runs.resuming():
            try:
                yield address
            finally:
                await checks.enter_graceful_shutdown()
                await _drain(server, calls, settings)


def _host(settings: Settings, workers: Workers) -> Backend:
    access = Access(settings.tokens, trusts_anyone=settings.trusts_anyone)
    catalog = load_catalog(settings.datasets, settings.cache_bytes, workers)
    store_url = settings.store.get_secret_value() if settings.store else None
    return Backend(access, Runs(catalog, store_url, settings.max_team_store_mib * 2**20))


def _options(settings: Settings) -> list[tuple[str, int]]:
    return [
        ("grpc.so_reuseport", 0),  # or a second server would share the port silently
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        # Left to itself, gRPC widens every stream's window to many megabytes, and buffers that much unread.
        ("grpc.http2.bdp_probe", 0),
        ("grpc.http2.lookahead_bytes", LOOKAHEAD_BYTES),
        ("grpc.keepalive_time_ms", 60_000),
        ("grpc.keepalive_timeout_ms", 60_000),
        ("grpc.http2.ping_timeout_ms", 60_000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
        # Clients find new replicas when they reconnect. A grace here would kill live streams.
        ("grpc.max_connection_age_ms", int(settings.max_connection_seconds * 1000)),
    ]


def _listen(server: grpc.aio.Server, settings: Settings, credentials: grpc.ServerCredentials | None) -> str:
    try:
        if credentials is None:
            port = server.add_insecure_port(settings.listen)
        else:
            port = server.add_secure_port(settings.listen, credentials)
    except RuntimeError:
        raise refusal(
            Reason.MISCONFIGURED, f"cannot listen on {settings.listen}; is the port taken?"
        ) from None
    return f"{settings.listen.rpartition(':')[0]}:{port}"


async def _drain(server: grpc.aio.Server, calls: CallInterceptor, settings: Settings) -> None:
    logger.info("draining", extra={"open_calls": calls.open_calls})
    await asyncio.sleep(settings.drain_delay_seconds)
    stopping = asyncio.create_task(server.stop(settings.drain_seconds))
    # Only our own calls are waited for: an open health Watch would use up the whole grace.
    while calls.open_calls and not stopping.done():
        await asyncio.wait([stopping], timeout=0.05)
    await asyncio.gather(server.stop(1), stopping)
    logger.info("stopped")
