"""Which ids are a sequence's objects, and which predicted id stands for each."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from vosmeter_common.errors import Problem, Reason, refusal
from vosmeter_common.protocols import Protocol
from vosmeter_common.protocols.base import Sightings
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.timeline import Timeline
from vosmeter_server.measures.frame import NOBODY, PREDICTED_AREA, RIVAL, TRUTH_AREA, F, J

_ONLY_PROMPTED = Sightings(1, in_first_frame=True, in_scored_frames=False, in_any_frame=True)


@dataclass
class ScoredObjects:
    """A sequence's objects, and what is wrong with its other ids."""

    objects: list[int]
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def scored_objects(
    table: ScoreTable, timeline: Timeline, protocol: Protocol, config: SequenceConfig
) -> ScoredObjects:
    """The ids that the protocol scores. A sequence without any is refused."""
    scored = timeline.needing_prediction(table.numbers)
    if not scored:
        cause = f"nothing to score: {protocol.name} scores none of its {len(table.numbers)} frames"
        cause += ", since it leaves out the first and last" * (not protocol.scored(range(2)))
        raise refusal(Reason.NOTHING_TO_SCORE, cause, side="truth")
    in_truth = table.sightings(TRUTH_AREA, table.numbers)
    found = ScoredObjects(_objects(table, timeline, protocol, config, in_truth))
    other_truth = {each: seen for each, seen in in_truth.items() if each not in found.objects}
    predicted = {} if protocol.frame.max_proposals else table.sightings(PREDICTED_AREA, scored)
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
        where = "any frame"
        if in_truth:
            where = "its first frame" if protocol.is_object(_ONLY_PROMPTED) else "the scored frames"
        cause = f"nothing to score: there is no object in {where}"
        raise refusal(Reason.NOTHING_TO_SCORE, cause, side="truth")
    if not protocol.frame.max_proposals and (swaps := _swaps(table, found.objects)):
        found.warnings.append(f"the ids look permuted: {swaps}")
    return found


def unknown_id(object_id: int, frame: int, area: int) -> Problem:
    """The problem of a predicted id that the truth lacks."""
    cause = f"the id {object_id} ({area} pixels) is not in the truth"
    return Problem(Reason.UNKNOWN_ID, cause, frame=frame, side="prediction")


def check_proposals(proposals: Collection[int], protocol: Protocol) -> None:
    """Refuse more proposals than the protocol allows. An id that is skipped counts as one."""
    count = max(proposals, default=0) + (0 in proposals)
    if count > protocol.frame.max_proposals:
        cause = f"its ids go up to {max(proposals)}, which makes {count} proposals"
        raise refusal(
            Reason.TOO_MANY_PROPOSALS,
            f"{cause}; {protocol.frame.max_proposals} are allowed",
            side="prediction",
        )


def assign(table: ScoreTable, objects: list[int], proposals: set[int], protocol: Protocol) -> dict[int, int]:
    """Each object's proposal, or NOBODY for an empty one, with the greatest sum of J&F."""
    from scipy.optimize import linear_sum_assignment

    numbered = range(
        0 if 0 in proposals else 1, min(max(proposals, default=0), protocol.frame.max_proposals) + 1
    )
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
    objects = []
    for each in sorted({*in_truth, *(config.objects or ()), *[1] * protocol.labels.merges}):
        scored = timeline.scored(table.numbers, each)
        first_seen, _ = in_truth.get(each, (None, 0))
        seen = Sightings(
            each,
            in_first_frame=first_seen == config.object_frames.get(each, table.numbers)[0],
            in_scored_frames=bool(table.true_areas(each)[table.indices(scored)].any()),
            in_any_frame=first_seen is not None,
            is_listed=None if config.objects is None else each in config.objects,
            has_own_frames=each in config.object_frames,
        )
        if scored and protocol.is_object(seen):
            objects.append(each)
    return objects


def _swaps(table: ScoreTable, objects: list[int]) -> str:
    """The objects that one other predicted id fits on most of the frames that show them."""
    swaps = {}
    for each in sorted(table.with_rivals().intersection(objects)):
        rivals = table.column(RIVAL, each, each, NOBODY)[table.true_areas(each) > 0]
        usual = int(np.sort(rivals)[len(rivals) // 2])
        if usual != NOBODY and 2 * np.count_nonzero(rivals == usual) >= len(rivals):
            swaps[each] = usual
    # An object that is taken for one that keeps its own id is the model's mistake, and no permutation.
    moved = {each: usual for each, usual in swaps.items() if usual in swaps or usual not in objects}
    return ", ".join(f"object {each} is predicted as {usual}" for each, usual in moved.items())
