"""Which frames a sequence has, and their order."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from vosmeter_common.errors import Problem, Reason, error_of
from vosmeter_common.protocols import Protocol
from vosmeter_common.stream import SequenceConfig

_MOST_LISTED = 20


class Timeline:
    """A sequence's frames in order. Neighbours have neighbouring positions, whatever their numbers.

    Where no frames were declared, a frame's position is its number.
    """

    def __init__(self, config: SequenceConfig, protocol: Protocol) -> None:
        self.declared = config.frames
        self._positions = {number: index for index, number in enumerate(config.frames or ())}
        self._object_frames = config.object_frames
        self._protocol = protocol
        self._prompted: dict[int, list[int]] = {}
        for object_id, frames in config.object_frames.items():
            self._prompted.setdefault(frames[0], []).append(object_id)

    @property
    def last_position(self) -> int | None:
        """The last frame's position, if the frames were declared."""
        return None if self.declared is None else len(self.declared) - 1

    def position(self, number: int) -> int | None:
        """A frame's position, or None if it is not among those declared."""
        return number if self.declared is None else self._positions.get(number)

    def position_from(self, number: int) -> int:
        """The position of the first frame from this number on."""
        return number if self.declared is None else bisect_left(self.declared, number)

    def number(self, position: int) -> int:
        """The number of the frame at a position."""
        return position if self.declared is None else self.declared[position]

    def objects_starting_at(self, number: int) -> Sequence[int]:
        """The objects whose own frames begin with this one."""
        return self._prompted.get(number, ())

    def whole(self, arrived: Collection[int]) -> Sequence[int]:
        """All frame numbers in order, or the refusal that names those missing."""
        numbers = self.declared or sorted(arrived)
        if self.declared is not None:
            problems = missing([number for number in numbers if number not in arrived], "never arrived")
        else:
            gaps = [(before + 1, after - 1) for before, after in pairwise(numbers) if after > before + 1]
            problems = _missing_stretches(gaps, "never arrived (declare sparse frames with frames=)")
        if problems:
            raise error_of(problems)
        return numbers

    def scored(self, numbers: Sequence[int], object_id: int) -> Sequence[int]:
        """Those of the sequence's frames on which an object is scored."""
        return self._protocol.scored(self._object_frames.get(object_id, numbers))

    def needing_prediction(self, numbers: Sequence[int]) -> Sequence[int]:
        """Those of the sequence's frames on which any object is scored."""
        if not self._object_frames:
            return self._protocol.scored(numbers)
        return sorted({number for each in self._object_frames for number in self.scored(numbers, each)})


def missing(numbers: Iterable[int], what: str) -> list[Problem]:
    """One problem that names all these missing frames, if there are any."""
    stretches: list[tuple[int, int]] = []
    for number in numbers:
        first = stretches.pop()[0] if stretches and stretches[-1][1] == number - 1 else number
        stretches.append((first, number))
    return _missing_stretches(stretches, what)


def _missing_stretches(stretches: Sequence[tuple[int, int]], what: str) -> list[Problem]:
    if not stretches:
        return []
    count = sum(last - first + 1 for first, last in stretches)
    listed = ", ".join(
        f"{first}–{last}" if last > first else str(first) for first, last in stretches[:_MOST_LISTED]
    )
    more = ", …" if len(stretches) > _MOST_LISTED else ""
    cause = f"missing: it {what}" if count == 1 else f"missing: {count} frames ({listed}{more}) {what}"
    return [Problem(Reason.MISSING_FRAME, cause, frame=stretches[0][0])]
