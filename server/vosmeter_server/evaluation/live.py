"""The answer to each frame, with the running means."""

from vosmeter_common.native import Float64Table
from vosmeter_common.stream import FrameScores, LateT, ObjectScores, Overlap
from vosmeter_server.evaluation.temporal_pairs import PairScores
from vosmeter_server.measures.frame import NOBODY, PREDICTED_ID, TRUTH_ID, F, J
from vosmeter_server.measures.temporal import Undefined


class _Means:
    def __init__(self) -> None:
        self._totals: dict[int, tuple[float, int]] = {}

    def add(self, object_id: int, value: float | None) -> None:
        if value is not None:
            total, count = self._totals.get(object_id, (0.0, 0))
            self._totals[object_id] = total + value, count + 1

    def of(self, object_id: int) -> float | None:
        total, count = self._totals.get(object_id, (0.0, 0))
        return total / count if count else None


class LiveScores:
    """Fills in each frame's answer, and keeps the running means."""

    def __init__(self, measures: tuple[str, ...], *, has_proposals: bool) -> None:
        self._has_j, self._has_f = "J" in measures, "F" in measures
        self._has_proposals = has_proposals
        self._j, self._f, self._t = _Means(), _Means(), _Means()

    def add_comparison(self, answer: FrameScores, rows: Float64Table, *, counts: bool) -> None:
        """Put a frame's J and F in its answer. `counts` is false for a repeat."""
        for row in rows.tolist():
            object_id = int(row[TRUTH_ID])
            j, f = row[J] if self._has_j else None, row[F] if self._has_f else None
            if not self._has_proposals:
                answer.objects[object_id] = ObjectScores(object_id, j, f)
                if counts:
                    self._j.add(object_id, j)
                    self._f.add(object_id, f)
            elif row[J] > 0 and NOBODY not in (object_id, row[PREDICTED_ID]):
                answer.overlaps.append(Overlap(object_id, int(row[PREDICTED_ID]), j, f))

    def add_pair(self, answer: FrameScores, later_frame: int, pair: PairScores, *, counts: bool) -> None:
        """Put in an answer the T of the pair that ends at `later_frame`."""
        for object_id, score in pair.items():
            t, undefined = (None, score.value) if isinstance(score, Undefined) else (score, None)
            if later_frame == answer.frame:
                scores = answer.objects.setdefault(object_id, ObjectScores(object_id))
                scores.t, scores.t_undefined = t, undefined
            else:
                answer.late_t.append(LateT(later_frame, object_id, t, undefined))
            if counts:
                self._t.add(object_id, t)

    def add_means(self, answer: FrameScores) -> None:
        """Give each object of an answer its means so far."""
        for object_id, scores in answer.objects.items():
            scores.mean_j, scores.mean_f = self._j.of(object_id), self._f.of(object_id)
            scores.mean_t = self._t.of(object_id)
