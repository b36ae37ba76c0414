"""The SDK's public names, as type checkers and `vosmeter.__getattr__` read them."""

from vosmeter._flicker.report import FlickerReport
from vosmeter._flicker.search import flicker
from vosmeter._runs.blocking import Run
from vosmeter._runs.values import DatasetInfo, Manifest, RunInfo, RunStatus
from vosmeter._score import ClipScores, score
from vosmeter.cli.problems import print_problems
from vosmeter.client import Client, Pending, Sequence, Tls, connect, embedded
from vosmeter.files.exports import benchmark_files
from vosmeter.files.inputs import open_truth
from vosmeter.files.scoring import evaluate
from vosmeter.reports.benchmarks import benchmark_table
from vosmeter.reports.comparison import Comparison, compare
from vosmeter.reports.correlation import correlations
from vosmeter.reports.html.report import write_report
from vosmeter.reports.methods import method_table
from vosmeter.reports.render.rendering import render
from vosmeter_common.errors import (
    AbandonedError,
    AuthenticationError,
    ConflictError,
    DeadlineError,
    IncompleteError,
    InternalError,
    InvalidInputError,
    LimitError,
    MisconfiguredError,
    NotFoundError,
    OverloadedError,
    PermissionDeniedError,
    Problem,
    Reason,
    UnavailableError,
    VosmeterError,
)
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.results import FlickerEvent, ObjectResult, Result, SequenceResult, Statistics
from vosmeter_common.stream import FrameScores, ObjectScores

__all__ = [
    "AbandonedError",
    "AuthenticationError",
    "Client",
    "ClipScores",
    "Comparison",
    "ConflictError",
    "DatasetInfo",
    "DeadlineError",
    "FlickerEvent",
    "FlickerReport",
    "FrameScores",
    "IncompleteError",
    "InternalError",
    "InvalidInputError",
    "LimitError",
    "Manifest",
    "MisconfiguredError",
    "NotFoundError",
    "ObjectResult",
    "ObjectScores",
    "OverloadedError",
    "Pending",
    "PermissionDeniedError",
    "PixelMeaning",
    "Problem",
    "Reason",
    "Result",
    "Run",
    "RunInfo",
    "RunStatus",
    "Sequence",
    "SequenceResult",
    "Statistics",
    "Tls",
    "UnavailableError",
    "VosmeterError",
    "benchmark_files",
    "benchmark_table",
    "compare",
    "connect",
    "correlations",
    "embedded",
    "evaluate",
    "flicker",
    "method_table",
    "open_truth",
    "print_problems",
    "render",
    "score",
    "write_report",
]
