"""A complete sequence's result: the protocol applied to what was measured."""

from dataclasses import replace

from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.limits import MAX_SCORES
from vosmeter_common.masks.decoded import WHITE
from vosmeter_common.masks.meaning import TruthKind
from vosmeter_common.protocols import PROTOCOLS, Protocol
from vosmeter_common.protocols.base import Sightings
from vosmeter_common.results import FlickerEvent, ObjectResult, SequenceResult
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.frame_scorer import FrameScorer
from vosmeter_server.evaluation.object_result import ObjectScorer
from vosmeter_server.evaluation.score_log import ScoreLog
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.scored_objects import assign, check_proposals, scored_objects
from vosmeter_server.measures.extent import derived_attributes
from vosmeter_server.measures.frame import PREDICTED_AREA


def check_score_count(count: int) -> None:
    """Refuse a sequence whose objects × frames are past the limit."""
    if count > MAX_SCORES:
        raise refusal(Reason.TOO_MANY_OBJECTS, f"its objects × frames are over the limit of {MAX_SCORES:,}")


def sequence_result(
    config: SequenceConfig,
    protocol: Protocol,
    frame_scorer: FrameScorer,
    log: ScoreLog,
    table: ScoreTable,
    problems: list[Problem],
) -> SequenceResult:
    """A complete sequence's result. Raises the protocol's refusals, or else the `problems` found earlier."""
    has_truth = frame_scorer.interpreter.kind is not TruthKind.ABSENT
    if frame_scorer.temporal is not None and has_truth and protocol.has_prompt:
        frame_scorer.temporal.prompt_with_earliest()
    pairs = (
        {frame_scorer.timeline.number(at): pair for at, pair in frame_scorer.temporal.pairs.items()}
        if frame_scorer.temporal
        else {}
    )
    scorer = ObjectScorer(config, protocol, frame_scorer.timeline, table, pairs)
    objects, warnings = (
        _against_truth(scorer, frame_scorer, log) if has_truth else (_without_truth(scorer), [])
    )
    if problems:
        raise error_of(problems)
    assert frame_scorer.size is not None
    numbers = set(table.numbers)
    predicted = set(frame_scorer.timeline.needing_prediction(table.numbers)) if has_truth else numbers
    events = _events(frame_scorer, numbers - log.without_prediction)
    interpreter = frame_scorer.interpreter
    if not has_truth:
        objects, events = _with_white_as(interpreter.white_without_truth(), objects, events)
    return SequenceResult(
        config.name,
        protocol.name,
        frame_scorer.options.tolerance,
        *frame_scorer.size,
        objects=tuple(objects),
        truth_digest=log.digest("truth", numbers) if has_truth else None,
        prediction_digest=log.digest("prediction", predicted),
        binary_truth=interpreter.kind is TruthKind.BINARY and interpreter.ids("truth") == {WHITE},
        derived_attributes=derived_attributes(log.extents(), *frame_scorer.size),
        warnings=(*warnings, *interpreter.warnings()),
        meaning=interpreter.meaning,
        events=tuple(events),
        video=config.video or "",
    )


def _against_truth(
    scorer: ObjectScorer, frame_scorer: FrameScorer, log: ScoreLog
) -> tuple[list[ObjectResult], list[str]]:
    table, protocol = scorer.table, scorer.protocol
    found = scored_objects(table, scorer.timeline, protocol, scorer.config)
    if found.problems:
        raise error_of([_advised(each, frame_scorer, protocol) for each in found.problems])
    check_score_count(len(found.objects) * len(table.numbers))
    if not protocol.frame.max_proposals:
        return [scorer.against_truth(each) for each in found.objects], found.warnings
    # A prediction may repeat the truth's void, which is then no proposal.
    proposals = log.predicted_ids - {255} | table.sightings(PREDICTED_AREA, table.numbers).keys()
    check_proposals(proposals, protocol)
    assigned = assign(table, found.objects, proposals, protocol)
    return [scorer.against_truth(each, assigned[each]) for each in found.objects], found.warnings


def _advised(problem: Problem, frame_scorer: FrameScorer, protocol: Protocol) -> Problem:
    """The problem of an id that is no object, with the protocols that would score it."""
    interpreter = frame_scorer.interpreter
    others = [
        each for each in PROTOCOLS.values() if each.annotations and not each.groups and not each.labels.merges
    ]
    if problem.reason is Reason.LATE_OBJECT:
        late = Sightings(1, in_first_frame=False, in_scored_frames=True, in_any_frame=True)
        names = [
            each.name for each in others if each.is_object(late) and each.has_prompt == protocol.has_prompt
        ]
        listed = " or ".join(f"`--protocol {name}`" for name in names)
        return replace(problem, advice=f"Score objects that enter late with {listed}." if names else "")
    # A folder for each predicted id may be a folder for each expression, and those are not proposals.
    most = 0 if interpreter.has_named_prediction else max(interpreter.ids("prediction") - {WHITE}, default=0)
    matching = next((each.name for each in others if 0 < most <= each.frame.max_proposals), None)
    if problem.reason is Reason.UNKNOWN_ID and matching:
        return replace(problem, advice=f"If the ids are free proposals, pass `--protocol {matching}`.")
    return problem


def _without_truth(scorer: ObjectScorer) -> list[ObjectResult]:
    ids = scorer.table.sightings(PREDICTED_AREA, scorer.table.numbers)
    if not ids or len(scorer.table.numbers) < 2:
        cause = "nothing to score: without truth there is T alone, which needs an object and two frames"
        raise refusal(Reason.NOTHING_TO_SCORE, cause)
    return [scorer.without_truth(each) for each in ids]


def _with_white_as(
    white: int | None, objects: list[ObjectResult], events: list[FlickerEvent]
) -> tuple[list[ObjectResult], list[FlickerEvent]]:
    """Without truth, frames that hold 255 alone are measured before it is known what that is."""
    if white == 1:
        return [replace(each, id=1) for each in objects], [replace(each, object=1) for each in events]
    if white is None:
        objects = [each for each in objects if each.id != WHITE]
        events = [each for each in events if WHITE not in (each.object, each.other_object)]
    return objects, events


def _events(frame_scorer: FrameScorer, predicted: set[int]) -> list[FlickerEvent]:
    if frame_scorer.flicker is None:
        return []
    t: dict[int, dict[int, float]] = {}
    for position, pair in frame_scorer.temporal.pairs.items() if frame_scorer.temporal else ():
        for object_id, score in pair.items():
            if isinstance(score, float):
                t.setdefault(object_id, {})[position] = score
    return frame_scorer.flicker.events(
        {frame_scorer.timeline.position_from(number): number for number in predicted}, t
    )
