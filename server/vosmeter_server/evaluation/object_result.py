"""One object's result, as its protocol sums it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vosmeter_common.native import Float64s
from vosmeter_common.protocols import Protocol
from vosmeter_common.results import ObjectResult, Statistics
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.temporal_pairs import PairScores
from vosmeter_server.evaluation.timeline import Timeline
from vosmeter_server.measures.frame import F_NEW, NOBODY, F, J
from vosmeter_server.measures.statistics import (
    disappearance_and_reappearance,
    mean_of_defined,
    mean_recall_decay,
)
from vosmeter_server.measures.temporal import Undefined

_FIRST_FRAME = "first-frame"


@dataclass(frozen=True)
class ObjectScorer:
    config: SequenceConfig
    protocol: Protocol
    timeline: Timeline
    table: ScoreTable
    pairs: dict[int, PairScores]
    """By the number of the later frame."""

    def against_truth(self, object_id: int, proposal: int | None = None) -> ObjectResult:
        frames = self.timeline.scored(self.table.numbers, object_id)
        indices = self.table.indices(frames)
        if self.protocol.from_first_sighting:
            first = int(np.argmax(self.table.areas(object_id)[indices] > 0))
            frames, indices = frames[first:], indices[first:]

        def values(column: int) -> Float64s:
            if proposal is None:
                return self.table.column(column, object_id, object_id, 1)[indices]
            return self.table.of_proposal(column, object_id, proposal)[indices]

        columns = {name: column for name, column in (("J", J), ("F", F)) if name in self.config.measures}
        measures = {name: mean_recall_decay(values(column)) for name, column in columns.items()}
        if self.protocol.scores_last_quarter and "J" in measures:
            measures["J_last"] = replace(mean_recall_decay(values(J)[3 * len(frames) // 4 :]), values=())
        if self.protocol.adaptive and "F" in measures:
            measures["F_new"] = mean_recall_decay(values(F_NEW))
        if self.protocol.adaptive and len(columns) == 2:
            is_present = self.table.true_areas(object_id)[indices] > 0
            stretches = disappearance_and_reappearance((values(J) + values(F_NEW)) / 2, is_present)
            measures["disappear_J&F_new"], measures["reappear_J&F_new"] = map(Statistics, stretches)
        undefined: dict[int, str] = {}
        if "T" in self.config.measures:
            measures["T"], undefined = self._t(object_id if proposal is None else proposal, frames)
        proposal = None if proposal == NOBODY else proposal
        return ObjectResult(self.config.name, object_id, tuple(frames), measures, undefined, proposal)

    def without_truth(self, object_id: int) -> ObjectResult:
        t, undefined = self._t(object_id, self.table.numbers)
        return ObjectResult(self.config.name, object_id, tuple(self.table.numbers), {"T": t}, undefined)

    def _t(self, predicted_id: int, frames: Sequence[int]) -> tuple[Statistics, dict[int, str]]:
        values, undefined = np.full(len(frames), np.nan), {}
        for index, number in enumerate(frames):
            score = self.pairs.get(number, {}).get(predicted_id, Undefined.NO_CONTOUR)
            if isinstance(score, Undefined):
                undefined[number] = _FIRST_FRAME if number == self.table.numbers[0] else score.value
            else:
                values[index] = score
        return mean_of_defined(values), undefined
