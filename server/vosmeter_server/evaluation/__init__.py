"""One sequence's state, from its frames to its result. Nothing here knows of gRPC."""

from vosmeter_server.evaluation.evaluator import SequenceEvaluator
from vosmeter_server.evaluation.pipeline import Pipeline, TimedAnswers
from vosmeter_server.evaluation.supplied_truth import SuppliedTruth
from vosmeter_server.evaluation.workers import Workers

__all__ = [
    "Pipeline",
    "SequenceEvaluator",
    "SuppliedTruth",
    "TimedAnswers",
    "Workers",
]
