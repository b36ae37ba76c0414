"""One sequence's state, from its frames to its result. Nothing here knows of gRPC."""

from vosmeter_server.evaluation.evaluator import SequenceEvaluator
from vosmeter_server.evaluation.hosted import HostedTruth
from vosmeter_server.evaluation.pipeline import Pipeline, Progress
from vosmeter_server.evaluation.workers import Workers

__all__ = [
    "HostedTruth",
    "Pipeline",
    "Progress",
    "SequenceEvaluator",
    "Workers",
]
