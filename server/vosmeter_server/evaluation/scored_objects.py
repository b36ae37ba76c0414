"""Which ids are a sequence's objects, and which predicted id stands for each."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from vosmeter_common.errors import Problem, Reason, refusal
from vosmeter_common.protocols import Objects, Protocol
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.timeline import Timeline
from vosmeter_server.measures.frame import NOBODY, PREDICTED_AREA, RIVAL, TRUTH_AREA, F, J


@dataclass
class ScoredObjects:
    objects: list[int]
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def scored_objects(
    table: ScoreTable, timeline: Timeline, protocol: Protocol, config: SequenceConfig
) -> ScoredObjects:
    scored = timeline.needing_prediction(table.numbers)
    if not scored:
        cause = (
            f"nothing to score: {protocol.name} skips the first and last of its {len(table.numbers)} frames"
        )
        raise refusal(Reason.NOTHING_TO_SCORE, cause, side="truth")
    in_truth = table.sightings(TRUTH_AREA, table.numbers)
    found = ScoredObjects(_objects(table, timeline, protocol, config, in_truth))
    other_truth = {each: seen for each, seen in in_truth.items() if each not in found.objects}
    predicted = {} if protocol.max_proposals else table.sightings(PREDICTED_AREA, scored)
    other_predicted = {each: seen for each, seen in predicted.items() if each not in in_truth}
    if protocol.refuses_other_ids:
        for each, (frame, _) in other_truth.items():
            cause = f"the id {each} is not in the first frame, so {protocol.name} would not score it"
            found.problems.append(Problem(Reason.LATE_OBJECT, cause, frame=frame, side="truth"))
        found.problems += [unknown_id(each, *seen) for each, seen in other_predicted.items()]
    else:
        for side, others in (("truth", other_truth), ("prediction", other_predicted)):
            if dropped := sorted(others.keys() - found.objects):
                found.warnings.append(
                    f"the {side}'s ids {dropped} are no objects under {protocol.name}: dropped"
                )
    if not found.objects and not (protocol.refuses_other_ids and other_truth):
        where = {Objects.FIRST_FRAME: "its first frame", Objects.SCORED_FRAMES: "the scored frames"}
        cause = f"nothing to score: there is no object in {where.get(protocol.objects, 'any frame')}"
        raise refusal(Reason.NOTHING_TO_SCORE, cause, side="truth")
    if not protocol.max_proposals and (swaps := _swaps(table, found.objects)):
        found.warnings.append(f"the ids look permuted: {swaps}")
    return found


def unknown_id(object_id: int, frame: int, area: int) -> Problem:
    cause = f"the id {object_id} ({area} pixels) is not in the truth"
    if object_id == 255:
        cause += ", where 255 would be background"
    return Problem(Reason.UNKNOWN_ID, cause, frame=frame, side="prediction")


def check_proposals(proposals: Collection[int], protocol: Protocol) -> None:
    count = max(proposals, default=0) + (0 in proposals)
    if count > protocol.max_proposals:
        cause = f"its ids go up to {max(proposals)}, which makes {count} proposals"
        raise refusal(
            Reason.TOO_MANY_PROPOSALS, f"{cause}; {protocol.max_proposals} are allowed", side="prediction"
        )


def assign(table: ScoreTable, objects: list[int], proposals: set[int], protocol: Protocol) -> dict[int, int]:
    """Each object's proposal, or NOBODY for an empty one, with the greatest sum of J&F."""
    from scipy.optimize import linear_sum_assignment

    numbered = range(0 if 0 in proposals else 1, min(max(proposals, default=0), protocol.max_proposals) + 1)
    candidates = [each if each in proposals else NOBODY for each in numbered]
    candidates += [NOBODY] * (len(objects) - len(candidates))
    worth = {
        proposal: [
            sum(table.of_proposal(column, each, proposal).mean() for column in (J, F)) / 2 for each in objects
        ]
        for proposal in set(candidates)
    }
    chosen, owners = linear_sum_assignment(-np.array([worth[each] for each in candidates]))
    return {objects[owner]: candidates[index] for index, owner in zip(chosen, owners, strict=True)}


def _objects(
    table: ScoreTable,
    timeline: Timeline,
    protocol: Protocol,
    config: SequenceConfig,
    in_truth: dict[int, tuple[int, int]],
) -> list[int]:
    if protocol.takes_object_list and config.objects is not None:
        listed = sorted(set(config.objects))
    elif protocol.objects is Objects.FIRST_FRAME:
        first = table.numbers[0]
        listed = [
            each
            for each, (frame, _) in in_truth.items()
            if frame == config.object_frames.get(each, [first])[0]
        ]
    elif protocol.objects is Objects.SCORED_FRAMES:
        listed = [
            each
            for each in in_truth
            if table.true_areas(each)[table.indices(timeline.scored(table.numbers, each))].any()
        ]
    else:
        listed = list(in_truth)
    return [each for each in listed if timeline.scored(table.numbers, each)]


def _swaps(table: ScoreTable, objects: list[int]) -> str:
    """The objects that one other predicted id fits on most of the frames that show them."""
    swaps = {}
    for each in objects:
        rivals = table.column(RIVAL, each, each, NOBODY)[table.true_areas(each) > 0]
        usual = int(np.sort(rivals)[len(rivals) // 2]) if len(rivals) else NOBODY
        if usual != NOBODY and 2 * np.count_nonzero(rivals == usual) >= len(rivals):
            swaps[each] = usual
    # An object that is taken for one that keeps its own id is the model's mistake, and no permutation.
    moved = {each: usual for each, usual in swaps.items() if usual in swaps or usual not in objects}
    return ", ".join(f"object {each} is predicted as {usual}" for each, usual in moved.items())
