"""The result of one sequence."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vosmeter_common.results.summary import Scored, Statistics, mean_over


def frame_name(number: int) -> str:
    """How results write a frame, whatever its file was called."""
    return f"{number:05d}"


@dataclass(frozen=True)
class ObjectResult(Scored):
    sequence: str
    id: int
    frames: tuple[int, ...] = field(repr=False)
    measures: Mapping[str, Statistics]
    t_undefined: Mapping[int, str] = field(default_factory=dict, repr=False)
    """By frame, why its T is None."""
    proposal: int | None = None
    """The predicted id assigned to this object, where ids are proposals and it got a real one."""


@dataclass(frozen=True, slots=True)
class FlickerEvent:
    kind: str
    object: int
    frames: tuple[int, ...]
    box: tuple[int, int, int, int]
    """Left, top, right and bottom in pixels; the last two are exclusive."""
    severity: float
    other_object: int | None = None


@dataclass(frozen=True)
class SequenceResult(Scored):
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
    measures: Mapping[str, Statistics] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "measures", mean_over(self.objects))
