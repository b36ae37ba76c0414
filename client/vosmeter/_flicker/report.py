"""The events of one or more sequences, ranked together, and T for each frame."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from vosmeter_common.results import FlickerEvent, ObjectResult, SequenceResult
from vosmeter_common.results.document import FORMAT, dump_event, dump_object


@dataclass(frozen=True, slots=True, kw_only=True)
class SequenceEvent(FlickerEvent):
    """A flicker event, with the sequence that it is in."""

    sequence: str
    timecode: str | None
    """Of its first frame, if the frame rate is known."""


@dataclass(frozen=True)
class FlickerReport:
    """What `flicker` found: the events of all sequences ranked together, and each sequence's T."""

    sequences: tuple[SequenceResult, ...]
    fps: float | None = None
    warnings: tuple[str, ...] = ()
    events: tuple[SequenceEvent, ...] = field(init=False)
    """Worst first."""

    def __post_init__(self) -> None:
        ranked = sorted(self._located(), key=lambda event: -event.severity)
        object.__setattr__(self, "events", tuple(ranked))

    @property
    def objects(self) -> tuple[ObjectResult, ...]:
        """Each one's `t.values` line up with its `frames`."""
        return tuple(result for each in self.sequences for result in each.objects)

    def to_dict(self) -> dict[str, Any]:
        """The document that `vosmeter flicker --json` writes."""
        return {
            "format": FORMAT,
            "fps": self.fps,
            "events": [dump_event(event) for event in self.events],
            "sequences": [
                {"name": each.name, "height": each.height, "width": each.width} for each in self.sequences
            ],
            "objects": [dump_object(result) for result in self.objects],
            "warnings": list(self.warnings),
        }

    def _located(self) -> Iterable[SequenceEvent]:
        for each in self.sequences:
            for event in each.events:
                start = timecode(event.frames[0], self.fps) if self.fps else None
                yield SequenceEvent(**asdict(event), sequence=each.name, timecode=start)


def timecode(frame: int, fps: float) -> str:
    """Non-drop HH:MM:SS:FF, with frame 0 at zero. As in editors, 23.976 counts 24 frames to the second."""
    seconds, frames = divmod(frame, max(round(fps), 1))
    return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}:{frames:02d}"
