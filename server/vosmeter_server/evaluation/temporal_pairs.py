"""T between neighbouring frames, whatever the order in which they come."""

import threading

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_WAITING_BYTES
from vosmeter_common.masks.shapes import Shapes
from vosmeter_server.measures.temporal import Contour, Undefined, describe, instability

PairScores = dict[int, float | Undefined]

# Contours take some twenty times the room of their runs. Past this they are described again when needed.
_CONTOUR_BYTES = 32 * 2**20


class _Contours:
    """One frame's objects: described as far as there is room, and otherwise kept as runs."""

    def __init__(self, shapes: Shapes | None, room: int) -> None:
        self.ids = None if shapes is None else shapes.ids
        """None for a frame without masks, which is in no pair."""
        self.nbytes = self.open_sides = 0
        self._described: dict[int, Contour | Undefined] = {}
        self._shapes: Shapes | None = None
        for object_id in self.ids or ():
            assert shapes is not None
            if self.nbytes >= room:
                self._shapes = shapes
                self.nbytes += shapes.nbytes
                break
            contour = self._described[object_id] = describe(shapes.runs_of(object_id))
            self.nbytes += 0 if isinstance(contour, Undefined) else contour.nbytes

    def of(self, object_id: int) -> Contour | Undefined:
        if object_id in self._described or self._shapes is None:
            return self._described.get(object_id, Undefined.NO_CONTOUR)
        return describe(self._shapes.runs_of(object_id))


def too_many_waiting() -> VosmeterError:
    """The refusal of a stream whose frames come too far out of order."""
    cause = f"over {MAX_WAITING_BYTES >> 20} MiB of contours and masks wait for neighbouring frames"
    return refusal(Reason.TOO_MANY_WAITING, cause)


class TemporalPairs:
    """Scores each pair of neighbouring frames, and forgets a frame once both its pairs are. Thread-safe."""

    def __init__(self, last_position: int | None) -> None:
        self.pairs: dict[int, PairScores] = {}
        """By the position of the later frame."""
        self.waiting_bytes = 0
        self._last_position = last_position
        self._waiting: dict[int, _Contours] = {}
        self._earliest: dict[int, tuple[Shapes | None, Shapes | None]] = {}
        self._lock = threading.Lock()

    def link(self, position: int, shapes: Shapes | None, truth: Shapes | None) -> None:
        """Score the frame's pairs with the neighbours that have come."""
        fills_gap = position - 1 in self._waiting and position + 1 in self._waiting
        this = _Contours(shapes, _CONTOUR_BYTES - (0 if fills_gap else self.waiting_bytes))
        with self._lock:
            before, after = self._meet(position - 1), self._meet(position + 1)
            this.open_sides = (before is None and position > 0) + (
                after is None and position != self._last_position
            )
            if this.open_sides:
                self._waiting[position] = this
                self.waiting_bytes += this.nbytes
            if self._last_position is None and 0 not in self._earliest:
                self._earliest[position] = (truth, shapes) if position else (None, None)
                if len(self._earliest) > 2:
                    del self._earliest[max(self._earliest)]
        self._score(position, before, this)
        self._score(position + 1, this, after)

    def prompt_with_earliest(self) -> None:
        """Let the first frame's truth stand in, where only the finish tells which frame is first."""
        if len(self._earliest) == 2 and (first := min(self._earliest)) > 0:
            truth, following = self._earliest[first][0], self._earliest[max(self._earliest)][1]
            self._score(first + 1, _Contours(truth, 0), _Contours(following, 0))

    def _meet(self, position: int) -> _Contours | None:
        neighbour = self._waiting.get(position)
        if neighbour is not None:
            neighbour.open_sides -= 1
            if not neighbour.open_sides:
                self.waiting_bytes -= self._waiting.pop(position).nbytes
        return neighbour

    def _score(self, position: int, earlier: _Contours | None, later: _Contours | None) -> None:
        if earlier is None or later is None or earlier.ids is None or later.ids is None:
            return
        scores: PairScores = {}
        for object_id in sorted({*earlier.ids, *later.ids}):
            first = earlier.of(object_id)
            if isinstance(first, Undefined):
                scores[object_id] = first
            else:
                second = later.of(object_id)
                scores[object_id] = second if isinstance(second, Undefined) else instability(first, second)
        self.pairs[position] = scores
