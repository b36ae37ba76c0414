"""The SDK's public names."""

from vosmeter.client import Client, Pending, Sequence, Tls, connect, embedded
from vosmeter.files.scoring import evaluate
from vosmeter.flickering.report import FlickerReport
from vosmeter.flickering.search import flicker
from vosmeter.hosted.blocking import Run
from vosmeter.hosted.values import DatasetInfo, Manifest, RunInfo, RunStatus
from vosmeter.reports.comparison import Comparison, compare
from vosmeter.reports.correlation import correlations
from vosmeter.reports.html.report import write_report
from vosmeter.reports.methods import method_table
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
from vosmeter_common.results import FlickerEvent, ObjectResult, Result, SequenceResult, Statistics
from vosmeter_common.stream import FrameScores, ObjectScores

__all__ = [
    "AbandonedError",
    "AuthenticationError",
    "Client",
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
    "compare",
    "connect",
    "correlations",
    "embedded",
    "evaluate",
    "flicker",
    "method_table",
    "write_report",
]
