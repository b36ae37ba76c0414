"""What a server answers on a stream, to and from protobuf."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from vosmeter_common.errors import Problem
from vosmeter_common.protocols.units import Description
from vosmeter_common.results import FlickerEvent, ObjectResult, SequenceResult, Statistics
from vosmeter_common.stream import Answers, FrameScores, LateT, ObjectScores, Overlap
from vosmeter_common.wire.requests import dump_description, dump_meaning, load_description, load_meaning
from vosmeter_common.wire.status import reason_named
from vosmeter_common.wire.v1 import results_pb2, scorer_pb2


def _slots(record: Any) -> dict[str, Any]:
    """These records name their fields as their messages do."""
    return {name: getattr(record, name) for name in record.__slots__}


def _record(kind: type[Any], message: Message, **defaults: Any) -> Any:
    known = {field.name: value for field, value in message.ListFields() if field.name in kind.__slots__}
    return kind(**defaults | known)


def dump_answers(answers: Answers) -> scorer_pb2.ScoreSequenceResponse:
    """The response that answers a batch of frames."""
    response = scorer_pb2.ScoreSequenceResponse()
    response.scores.frames_answered = answers.count
    for scores in answers.scores:
        message = response.scores.frames.add(number=scores.frame)
        for each in scores.objects.values():
            message.objects.add(**_slots(each))
        for late in scores.late_t:
            message.late_t.add(**_slots(late))
        for overlap in scores.overlaps:
            message.overlaps.add(**_slots(overlap))
    return response


def load_answers(message: scorer_pb2.ScoreBatch) -> Answers:
    """The answers in a message."""
    scores = [
        FrameScores(
            frame.number,
            {each.id: _record(ObjectScores, each, id=0) for each in frame.objects},
            [_record(LateT, each, frame=0, id=0, t=None) for each in frame.late_t],
            [_record(Overlap, each, id=0, proposal=0, j=None, f=None) for each in frame.overlaps],
        )
        for frame in message.frames
    ]
    return Answers(message.frames_answered, scores)


def dump_problems(problems: Iterable[Problem]) -> scorer_pb2.ScoreSequenceResponse:
    """The response that lists these problems."""
    response = scorer_pb2.ScoreSequenceResponse()
    for each in problems:
        response.problems.problems.add(
            reason=each.reason.value,
            cause=each.cause,
            sequence=each.sequence,
            frame=each.frame,
            side=each.side,
            advice=each.advice,
        )
    return response


def load_problems(message: scorer_pb2.ProblemList) -> list[Problem]:
    """The problems in a message."""
    return [replace(_record(Problem, each), reason=reason_named(each.reason)) for each in message.problems]


def dump_result(result: SequenceResult) -> results_pb2.SequenceResult:
    """A sequence's result as its message."""
    return results_pb2.SequenceResult(
        name=result.name,
        protocol=result.protocol,
        tolerance=result.tolerance,
        height_pixels=result.height,
        width_pixels=result.width,
        measures=dump_measures(result.measures),
        objects=[
            results_pb2.ObjectResult(
                id=each.id,
                frames=each.frames,
                measures=dump_measures(each.measures),
                t_undefined=each.t_undefined,
                proposal=each.proposal,
                figures=dump_figures(each.figures),
                description=dump_description(Description(each.groups, each.text, each.row_name)),
            )
            for each in result.objects
        ],
        truth_digest=result.truth_digest,
        prediction_digest=result.prediction_digest,
        binary_truth=result.binary_truth,
        derived_attributes=result.derived_attributes,
        warnings=result.warnings,
        video=result.video,
        meaning=dump_meaning(result.meaning),
        events=[
            results_pb2.FlickerEvent(
                kind=each.kind,
                object=each.object,
                frames=each.frames,
                box_pixels=each.box,
                severity=each.severity,
                other_object=each.other_object,
            )
            for each in result.events
        ],
    )


def load_result(message: results_pb2.SequenceResult) -> SequenceResult:
    """The sequence's result in a message."""
    return SequenceResult(
        name=message.name,
        protocol=message.protocol,
        tolerance=message.tolerance,
        height=message.height_pixels,
        width=message.width_pixels,
        objects=tuple(
            ObjectResult(
                message.name,
                each.id,
                tuple(each.frames),
                load_measures(each.measures),
                dict(sorted(each.t_undefined.items())),
                each.proposal if each.HasField("proposal") else None,
                load_figures(each.figures),
                *load_description(each.description),
            )
            for each in message.objects
        ),
        truth_digest=message.truth_digest if message.HasField("truth_digest") else None,
        prediction_digest=message.prediction_digest,
        binary_truth=message.binary_truth,
        derived_attributes=tuple(message.derived_attributes),
        warnings=tuple(message.warnings),
        video=message.video,
        meaning=load_meaning(message.meaning) if message.HasField("meaning") else None,
        events=tuple(map(_load_event, message.events)),
    )


def _load_event(message: results_pb2.FlickerEvent) -> FlickerEvent:
    left, top, right, bottom = message.box_pixels
    other = message.other_object if message.HasField("other_object") else None
    box = left, top, right, bottom
    return FlickerEvent(message.kind, message.object, tuple(message.frames), box, message.severity, other)


def dump_measures(measures: Mapping[str, Statistics]) -> list[results_pb2.Statistics]:
    """A message for each measure."""
    return [
        results_pb2.Statistics(
            measure=name,
            mean=each.mean,
            recall=each.recall,
            decay=each.decay,
            values=[math.nan if value is None else value for value in each.values],
        )
        for name, each in measures.items()
    ]


def load_measures(messages: Iterable[results_pb2.Statistics]) -> dict[str, Statistics]:
    """The measures in these messages, by name."""
    measures = {}
    for each in messages:
        measures[each.measure] = Statistics(
            each.mean if each.HasField("mean") else None,
            each.recall if each.HasField("recall") else None,
            each.decay if each.HasField("decay") else None,
            tuple([None if math.isnan(value) else value for value in each.values]),
        )
    return measures


def dump_figures(figures: Mapping[str, float | None]) -> list[results_pb2.Figure]:
    """A message for each figure."""
    return [results_pb2.Figure(name=name, value=value) for name, value in figures.items()]


def load_figures(messages: Iterable[results_pb2.Figure]) -> dict[str, float | None]:
    """The figures in these messages, by name."""
    return {each.name: each.value if each.HasField("value") else None for each in messages}
