"""Scores of objects, sequences and data sets."""

from vosmeter_common.results.attributes import AttributeScores
from vosmeter_common.results.dataset import Provenance, Result
from vosmeter_common.results.sequence import FlickerEvent, ObjectResult, SequenceResult, frame_name
from vosmeter_common.results.summary import Statistics, Summary

__all__ = [
    "AttributeScores",
    "FlickerEvent",
    "ObjectResult",
    "Provenance",
    "Result",
    "SequenceResult",
    "Statistics",
    "Summary",
    "frame_name",
]
