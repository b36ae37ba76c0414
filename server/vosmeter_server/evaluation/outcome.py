"""A complete sequence's result: the protocol applied to what was measured."""

from dataclasses import replace

from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.limits import MAX_SCORES
from vosmeter_common.masks.reading import TruthKind
from vosmeter_common.protocols import Protocol
from vosmeter_common.results import FlickerEvent, ObjectResult, SequenceResult
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.ledger import Ledger
from vosmeter_server.evaluation.meter import Meter
from vosmeter_server.evaluation.objects import ObjectScorer
from vosmeter_server.evaluation.roster import assign, check_proposals, roster_of
from vosmeter_server.evaluation.sheet import Sheet
from vosmeter_server.measures.extent import derived_attributes
from vosmeter_server.measures.frame import PREDICTED_AREA


def check_score_count(count: int) -> None:
    if count > MAX_SCORES:
        raise refusal(Reason.TOO_MANY_OBJECTS, f"its objects × frames are over the limit of {MAX_SCORES:,}")


def outcome(
    config: SequenceConfig,
    protocol: Protocol,
    meter: Meter,
    ledger: Ledger,
    sheet: Sheet,
    problems: list[Problem],
) -> SequenceResult:
    """Raises the protocol's own refusals, or else the `problems` found earlier."""
    has_truth = meter.reading.kind is not TruthKind.ABSENT
    if meter.chain is not None and has_truth and protocol.skips_ends:
        meter.chain.prompt_with_earliest()
    pairs = {meter.timeline.number(at): pair for at, pair in meter.chain.pairs.items()} if meter.chain else {}
    scorer = ObjectScorer(config, protocol, meter.timeline, sheet, pairs)
    objects, warnings = _against_truth(scorer, meter, ledger) if has_truth else (_without_truth(scorer), [])
    if problems:
        raise error_of(problems)
    assert meter.size is not None
    numbers = set(sheet.numbers)
    predicted = set(meter.timeline.needing_prediction(sheet.numbers)) if has_truth else numbers
    events = _events(meter, numbers - ledger.without_prediction)
    if not has_truth and ledger.predicted_ids == {255} and not config.labelled:
        objects, events = [replace(objects[0], id=1)], [replace(event, object=1) for event in events]
    return SequenceResult(
        config.name,
        protocol.name,
        meter.comparison.tolerance,
        *meter.size,
        objects=tuple(objects),
        truth_digest=ledger.digest("truth", numbers) if has_truth else None,
        prediction_digest=ledger.digest("prediction", predicted),
        binary_truth=meter.reading.kind is TruthKind.BINARY and meter.reading.stored_ids("truth") == {255},
        derived_attributes=derived_attributes(ledger.extents(), *meter.size),
        warnings=tuple(warnings),
        events=tuple(events),
    )


def _against_truth(
    scorer: ObjectScorer, meter: Meter, ledger: Ledger
) -> tuple[list[ObjectResult], list[str]]:
    sheet, protocol = scorer.sheet, scorer.protocol
    roster = roster_of(sheet, scorer.timeline, protocol, scorer.config)
    if roster.problems and not meter.is_hidden:
        raise error_of(roster.problems)
    check_score_count(len(roster.objects) * len(sheet.numbers))
    if not protocol.max_proposals:
        return [scorer.against_truth(each) for each in roster.objects], roster.warnings
    # A prediction may repeat the truth's void, which is then no proposal.
    proposals = ledger.predicted_ids - {255} | sheet.sightings(PREDICTED_AREA, sheet.numbers).keys()
    if not meter.is_hidden:
        check_proposals(proposals, protocol)
    assigned = assign(sheet, roster.objects, proposals, protocol)
    return [scorer.against_truth(each, assigned[each]) for each in roster.objects], roster.warnings


def _without_truth(scorer: ObjectScorer) -> list[ObjectResult]:
    ids = scorer.sheet.sightings(PREDICTED_AREA, scorer.sheet.numbers)
    if not ids or len(scorer.sheet.numbers) < 2:
        cause = "nothing to score: without truth there is T alone, which needs an object and two frames"
        raise refusal(Reason.NOTHING_TO_SCORE, cause)
    return [scorer.without_truth(each) for each in ids]


def _events(meter: Meter, predicted: set[int]) -> list[FlickerEvent]:
    if meter.flicker is None:
        return []
    t: dict[int, dict[int, float]] = {}
    for position, pair in meter.chain.pairs.items() if meter.chain else ():
        for object_id, score in pair.items():
            if isinstance(score, float):
                t.setdefault(object_id, {})[position] = score
    return meter.flicker.events({meter.timeline.position_from(number): number for number in predicted}, t)
