"""T between neighbouring frames, whatever the order in which they come."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_WAITING_BYTES
from vosmeter_common.masks.shapes import Shapes
from vosmeter_server.measures.temporal import Contour, Undefined, describe, instability

PairScores = dict[int, float | Undefined]


@dataclass(slots=True)
class _Described:
    contours: Mapping[int, Contour | Undefined] | None
    """None for a frame without masks, which is in no pair."""
    nbytes: int = 0
    open_sides: int = 0


class _OnDemand(Mapping[int, Contour | Undefined]):
    """Keeps a frame's runs alone, and describes an object each time it is asked for."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes

    def __getitem__(self, object_id: int) -> Contour | Undefined:
        return describe(self._shapes.runs_of(object_id))

    def __iter__(self) -> Iterator[int]:
        return iter(self._shapes.ids)

    def __len__(self) -> int:
        return len(self._shapes.ids)


def too_many_waiting() -> VosmeterError:
    cause = f"over {MAX_WAITING_BYTES >> 20} MiB of contours and masks wait for neighbouring frames"
    return refusal(Reason.TOO_MANY_WAITING, cause)


class TemporalPairs:
    """Describes each frame once, and forgets it when both its pairs are scored. Thread-safe."""

    def __init__(self, last_position: int | None) -> None:
        self.pairs: dict[int, PairScores] = {}
        """By the position of the later frame."""
        self.waiting_bytes = 0
        self._last_position = last_position
        self._waiting: dict[int, _Described] = {}
        self._earliest: dict[int, tuple[Shapes | None, _Described]] = {}
        self._lock = threading.Lock()

    def link(self, position: int, shapes: Shapes | None, truth: Shapes | None) -> None:
        """Score the frame's pairs with the neighbours that have come."""
        this = _described(shapes)
        with self._lock:
            before, after = self._meet(position - 1), self._meet(position + 1)
            this.open_sides = (before is None and position > 0) + (
                after is None and position != self._last_position
            )
            if this.open_sides:
                self._waiting[position] = this
                self.waiting_bytes += this.nbytes
            if self._last_position is None:
                self._earliest[position] = truth, this
                if len(self._earliest) > 2:
                    del self._earliest[max(self._earliest)]
        self._score(position, before, this)
        self._score(position + 1, this, after)

    def prompt_with_earliest(self) -> None:
        """Let the first frame's truth stand in, where only the finish tells which frame is first."""
        if len(self._earliest) == 2 and (first := min(self._earliest)) > 0:
            self._score(
                first + 1, _described(self._earliest[first][0]), self._earliest[max(self._earliest)][1]
            )

    def _meet(self, position: int) -> _Described | None:
        neighbour = self._waiting.get(position)
        if neighbour is not None:
            neighbour.open_sides -= 1
            if not neighbour.open_sides:
                self.waiting_bytes -= self._waiting.pop(position).nbytes
        return neighbour

    def _score(self, position: int, earlier: _Described | None, later: _Described | None) -> None:
        if earlier is None or later is None or earlier.contours is None or later.contours is None:
            return
        scores: PairScores = {}
        for object_id in sorted(earlier.contours.keys() | later.contours.keys()):
            first = earlier.contours.get(object_id, Undefined.NO_CONTOUR)
            second = later.contours.get(object_id, Undefined.NO_CONTOUR)
            if isinstance(first, Undefined):
                scores[object_id] = first
            else:
                scores[object_id] = second if isinstance(second, Undefined) else instability(first, second)
        self.pairs[position] = scores


def _described(shapes: Shapes | None) -> _Described:
    if shapes is None:
        return _Described(None)
    contours: dict[int, Contour | Undefined] = {}
    nbytes = 0
    for object_id in shapes.ids:
        contour = contours[object_id] = describe(shapes.runs_of(object_id))
        nbytes += 0 if isinstance(contour, Undefined) else contour.nbytes
        if nbytes > MAX_WAITING_BYTES:
            raise too_many_waiting()
    return _Described(contours, nbytes)
