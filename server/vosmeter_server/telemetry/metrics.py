"""The Prometheus series. Every label has a small, fixed set of values."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from vosmeter_common import __version__
from vosmeter_common.errors import Reason
from vosmeter_common.results import SequenceResult
from vosmeter_server.evaluation import TimedAnswers

_RPC_LABELS = ("grpc_type", "grpc_service", "grpc_method")
_RPC_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)
_SCORE_BUCKETS = (0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1, 1.5, 2.5)
_STAGES = ("queue", "decode", "j_and_f", "t")


class Metrics:
    """One server's series, in a registry of their own."""

    def __init__(self, workers: int, max_streams: int) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(name, text, labels, registry=registry)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, registry=registry)

        self.rpc_started = counter("grpc_server_started", "Calls started.", *_RPC_LABELS)
        self.rpc_handled = counter("grpc_server_handled", "Calls ended.", *_RPC_LABELS, "grpc_code")
        self.rpc_received = counter("grpc_server_msg_received", "Messages received.", *_RPC_LABELS)
        self.rpc_sent = counter("grpc_server_msg_sent", "Messages sent.", *_RPC_LABELS)
        self.rpc_seconds = Histogram(
            "grpc_server_handling_seconds",
            "Length of calls.",
            _RPC_LABELS,
            registry=registry,
            buckets=_RPC_BUCKETS,
        )
        self.mask_bytes = counter("vosmeter_received_bytes", "Encoded masks received.")
        self.sequences = counter("vosmeter_sequences", "Sequences completed.")
        self.open_sequences = gauge("vosmeter_open_sequences", "Streams open now.")
        self.refusals = counter("vosmeter_refusals", "Calls refused or abandoned.", "reason")
        for reason in Reason:
            self.refusals.labels(reason.value)
        self._frames = counter("vosmeter_frames", "Frames answered.")
        stage_seconds = counter("vosmeter_stage_seconds", "Time that frames spent in each stage.", "stage")
        self._stages = [stage_seconds.labels(stage) for stage in _STAGES]
        self._scores = Histogram(
            "vosmeter_score", "Each object's mean.", ["measure"], registry=registry, buckets=_SCORE_BUCKETS
        )
        self._held_bytes = gauge("vosmeter_held_bytes", "Memory that the streams hold.")
        self._max_held_bytes = gauge("vosmeter_max_held_bytes", "Memory past which streams are slowed.")
        gauge("vosmeter_workers", "Threads that score.").set(workers)
        gauge("vosmeter_max_open_sequences", "Streams past which new ones are refused.").set(max_streams)
        gauge("vosmeter_build_info", "The running version.", "version").labels(__version__).set(1)

    def watch_memory(self, held_bytes: Callable[[], int], limit: int) -> None:
        """Report the streams' memory, which is asked for at each scrape."""
        self._held_bytes.set_function(held_bytes)
        self._max_held_bytes.set(limit)

    def count_progress(self, progress: TimedAnswers) -> None:
        """Count frames that a stream has answered, and their time."""
        self._frames.inc(progress.count)
        self.count_stages(progress)

    def count_stages(self, progress: TimedAnswers) -> None:
        """Count the time that frames spent in each stage."""
        spent = progress.queue_seconds, progress.decode_seconds, progress.compare_seconds, progress.t_seconds
        for stage, seconds in zip(self._stages, spent, strict=True):
            stage.inc(seconds)

    def count_scores(self, result: SequenceResult) -> None:
        """Count each object's means. Never call it for hidden truth."""
        for each in result.objects:
            for measure, statistics in (("J", each.j), ("F", each.f), ("T", each.t)):
                if statistics.mean is not None:
                    self._scores.labels(measure).observe(statistics.mean)
