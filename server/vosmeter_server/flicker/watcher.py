"""Takes a sequence's frames in any order, and names its events at the finish."""

import math
import threading
from collections.abc import Mapping, Sequence

from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.results import FlickerEvent
from vosmeter_server.flicker.events import rank_events
from vosmeter_server.flicker.features import Survey, change_between, survey
from vosmeter_server.flicker.tracks import History


class FlickerWatcher:
    """Neighbouring frames have neighbouring positions. `cuts` holds the first position of each new shot."""

    def __init__(self, cuts: Sequence[int]) -> None:
        self.waiting_bytes = 0
        self._cuts = frozenset(cuts)
        self._lock = threading.Lock()
        self._history = History()
        # By (a frame's position, that of the neighbour for which it waits).
        self._waiting: dict[tuple[int, int], Survey] = {}

    def see(self, position: int, shapes: Shapes) -> None:
        """Once for each frame, from any thread."""
        seen = survey(shapes)
        with self._lock:
            self._history.add_frame(position, shapes, seen.figures)
            earlier = self._meet(position, position - 1, seen)
            later = self._meet(position, position + 1, seen)
        for end, first, second in ((position, earlier, seen), (position + 1, seen, later)):
            if first and second:
                change = change_between(first, second, shapes.height, shapes.width)
                with self._lock:
                    self._history.add_change(end, change)

    def events(self, frames: Mapping[int, int], t: Mapping[int, Mapping[int, float]]) -> list[FlickerEvent]:
        """Worst first. `frames` numbers each position seen; `t[id][position]` is of the pair ending there."""
        return rank_events(self._history.tracks(self._cuts, t), frames, math.prod(self._history.size))

    def _meet(self, position: int, neighbour: int, seen: Survey) -> Survey | None:
        """The neighbour, if it has arrived. Otherwise this frame is kept for it."""
        if max(position, neighbour) in self._cuts:
            return None
        met = self._waiting.pop((neighbour, position), None)
        if met is None:
            self._waiting[position, neighbour] = seen
        # A frame that waits for both neighbours is held, and counted, once.
        owner, other_side = (
            (neighbour, 2 * neighbour - position) if met else (position, 2 * position - neighbour)
        )
        if (owner, other_side) not in self._waiting:
            self.waiting_bytes += -met.nbytes if met else seen.nbytes
        return met
