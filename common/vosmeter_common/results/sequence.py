"""The result of one sequence."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.scores import ObjectResult, Scored, Statistics, mean_over


def frame_name(number: int) -> str:
    """How results write a frame, whatever its file was called."""
    return f"{number:05d}"


@dataclass(frozen=True, slots=True)
class FlickerEvent:
    """Something to look at in a prediction. docs/flicker.md defines each kind."""

    kind: str
    object: int
    frames: tuple[int, ...]
    box: tuple[int, int, int, int]
    """Left, top, right and bottom in pixels; the last two are exclusive."""
    severity: float
    other_object: int | None = None


@dataclass(frozen=True)
class SequenceResult(Scored):
    """One sequence's objects, and the plain means of their scores."""

    name: str
    protocol: str
    tolerance: float
    height: int
    width: int
    objects: tuple[ObjectResult, ...] = field(repr=False)
    truth_digest: str | None = field(repr=False)
    """Of the truth's pixels, ids and frame numbers, however they were encoded. None without truth."""
    prediction_digest: str = field(repr=False)
    """Likewise, of the scored frames of the prediction."""
    binary_truth: bool = False
    """The truth holds no value but 0 and 255."""
    derived_attributes: tuple[str, ...] = ()
    """Those of LR, FM, SV and OV that the truth's masks show."""
    warnings: tuple[str, ...] = ()
    events: tuple[FlickerEvent, ...] = ()
    video: str = field(default="", repr=False)
    """The video that it is on, which several expressions may share."""
    meaning: PixelMeaning | None = field(default=None, repr=False, compare=False)
    """How its masks were read. None on a hidden data set, and in results of the first release."""
    measures: Mapping[str, Statistics] = field(init=False)
    figures: Mapping[str, float | None] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        summary = mean_over(self.objects)
        object.__setattr__(self, "measures", summary.measures)
        object.__setattr__(self, "figures", summary.figures)
        protocol = protocol_named(self.protocol or DEFAULT_PROTOCOL)
        object.__setattr__(self, "video", self.video or protocol.video_of(self.name))
        if groups := protocol.groups_of(self.name):
            grouped = tuple(each if each.groups else replace(each, groups=groups) for each in self.objects)
            object.__setattr__(self, "objects", grouped)
