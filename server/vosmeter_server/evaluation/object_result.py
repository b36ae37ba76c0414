"""One object's result, as its protocol sums it up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vosmeter_common.native import Float64s
from vosmeter_common.protocols import Protocol
from vosmeter_common.protocols.base import FrameValues
from vosmeter_common.protocols.units import Description
from vosmeter_common.results import ObjectResult, Statistics
from vosmeter_common.scores import mean_of
from vosmeter_common.stream import SequenceConfig
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.temporal_pairs import PairScores
from vosmeter_server.evaluation.timeline import Timeline
from vosmeter_server.measures.frame import F_NEW, NOBODY, F, J
from vosmeter_server.measures.temporal import Undefined

_FIRST_FRAME = "first-frame"


@dataclass(frozen=True)
class ObjectScorer:
    """Makes the results of a finished sequence's objects."""

    config: SequenceConfig
    protocol: Protocol
    timeline: Timeline
    table: ScoreTable
    pairs: dict[int, PairScores]
    """By the number of the later frame."""

    def against_truth(self, object_id: int, proposal: int | None = None) -> ObjectResult:
        """An object's result, against the predicted id of the same number or against its `proposal`."""
        frames = self.timeline.scored(self.table.numbers, object_id)
        indices = self.table.indices(frames)
        if self.protocol.from_first_sighting:
            areas = self.table.true_areas(object_id) + self.table.predicted_areas(object_id)
            first = int(np.argmax(areas[indices] > 0))
            frames, indices = frames[first:], indices[first:]

        def values(column: int) -> Float64s:
            if proposal is None:
                return self.table.column(column, object_id, object_id, 1)[indices]
            return self.table.of_proposal(column, object_id, proposal)[indices]

        predicted_id = object_id if proposal is None else proposal
        columns = {name: column for name, column in (("J", J), ("F", F)) if name in self.config.measures}
        if self.protocol.frame.adaptive and "F" in columns:
            columns["F_new"] = F_NEW
        described = self.config.descriptions.get(object_id) or Description()
        found = self.protocol.figures(
            FrameValues(
                {name: values(column).tolist() for name, column in columns.items()},
                self.table.true_areas(object_id)[indices].tolist(),
                self.table.predicted_areas(predicted_id)[indices].tolist(),
                described.groups,
            )
        )
        measures = {name: each for name, each in found.items() if isinstance(each, Statistics)}
        undefined: dict[int, str] = {}
        if "T" in self.config.measures:
            measures["T"], undefined = self._t(predicted_id, frames)
        return ObjectResult(
            self.config.name,
            object_id,
            tuple(frames),
            measures,
            undefined,
            None if proposal == NOBODY else proposal,
            {name: each for name, each in found.items() if not isinstance(each, Statistics)},
            described.groups,
            described.text,
            described.row_name,
        )

    def without_truth(self, object_id: int) -> ObjectResult:
        """A predicted id's T over all frames."""
        t, undefined = self._t(object_id, self.table.numbers)
        return ObjectResult(self.config.name, object_id, tuple(self.table.numbers), {"T": t}, undefined)

    def _t(self, predicted_id: int, frames: Sequence[int]) -> tuple[Statistics, dict[int, str]]:
        values: list[float | None] = []
        undefined = {}
        for number in frames:
            score = self.pairs.get(number, {}).get(predicted_id, Undefined.NO_CONTOUR)
            if isinstance(score, Undefined):
                undefined[number] = _FIRST_FRAME if number == self.table.numbers[0] else score.value
            values.append(None if isinstance(score, Undefined) else score)
        return Statistics(mean_of(values), values=tuple(values)), undefined
