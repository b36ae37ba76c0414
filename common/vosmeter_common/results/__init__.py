"""Scores of objects, sequences and data sets."""

from vosmeter_common.results.attributes import AttributeScores
from vosmeter_common.results.data import Provenance
from vosmeter_common.results.dataset import Result
from vosmeter_common.results.sequence import FlickerEvent, SequenceResult, frame_name
from vosmeter_common.scores import ObjectResult, Statistics, Summary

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
