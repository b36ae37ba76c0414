"""What is said on one sequence's stream, whichever transport carries it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from vosmeter_common import limits
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.encodings import Masks
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.protocols import protocol_named
from vosmeter_common.protocols.units import Description

MEASURES = ("J", "F", "T")
DEFAULT_TOLERANCE = 0.008
_MOST_GROUPS, _LONGEST_TEXT = 8, 10_000


class RunBinding(NamedTuple):
    """The run in which a sequence is stored."""

    run_id: str
    store_id: str
    keep_first: bool = False


@dataclass(frozen=True, slots=True)
class FlickerOptions:
    """The settings of a search for flicker."""

    cuts: tuple[int, ...] = ()
    """The first frame of each new shot. No event spans a cut."""

    def __post_init__(self) -> None:
        if not all(0 <= each <= limits.MAX_FRAME_NUMBER for each in self.cuts):
            raise refusal(Reason.BAD_OPTION, f"cuts are frame numbers, from 0 to {limits.MAX_FRAME_NUMBER}")


@dataclass(frozen=True, slots=True)
class SequenceConfig:
    """A stream's first message. The comments in scorer.proto are the reference for each field."""

    name: str
    protocol: str | None = None
    measures: tuple[str, ...] = MEASURES
    frames: tuple[int, ...] | None = None
    tolerance: float | None = None
    objects: tuple[int, ...] | None = None
    object_frames: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    labelled: bool = False
    live_scores: bool = True
    list_problems: bool = False
    flicker: FlickerOptions | None = None
    dataset: str | None = None
    run: RunBinding | None = None
    video: str | None = None
    descriptions: Mapping[int, Description] = field(default_factory=dict)
    void: int | None = None
    meaning: PixelMeaning | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= limits.MAX_NAME_LENGTH:
            raise refusal(
                Reason.BAD_OPTION, f"a sequence's name has 1 to {limits.MAX_NAME_LENGTH} characters"
            )
        if self.protocol is not None:
            protocol_named(self.protocol)
        object.__setattr__(self, "measures", checked_measures(self.measures))
        check_tolerance(self.tolerance)
        check_void(self.void)
        check_void(self.meaning.void if self.meaning else None)
        if self.frames is not None:
            object.__setattr__(self, "frames", self._checked_frames(self.frames))
        ids = {*(self.objects or ()), *self.object_frames, *self.descriptions}
        if len(ids) > limits.MAX_OBJECTS:
            cause = f"{len(ids)} objects are declared; the limit is {limits.MAX_OBJECTS}"
            raise refusal(Reason.TOO_MANY_OBJECTS, cause, sequence=self.name)
        if not all(0 <= each <= limits.MAX_ID for each in ids):
            raise refusal(Reason.BAD_OPTION, f"ids go from 0 to {limits.MAX_ID}", sequence=self.name)
        _check_descriptions(self)
        own_frames = {each: self._checked_frames(frames) for each, frames in self.object_frames.items()}
        if not set().union(*own_frames.values()) <= set(self.frames or ()):
            raise refusal(Reason.BAD_OPTION, "an object's frames must be declared frames", sequence=self.name)
        object.__setattr__(self, "object_frames", own_frames)

    def _checked_frames(self, frames: tuple[int, ...]) -> tuple[int, ...]:
        check_frame_count(len(frames), self.name)
        if not frames or min(frames) < 0 or max(frames) > limits.MAX_FRAME_NUMBER:
            cause = f"declare at least one frame, with numbers from 0 to {limits.MAX_FRAME_NUMBER}"
            raise refusal(Reason.BAD_OPTION, cause, sequence=self.name)
        return tuple(sorted(set(frames)))


def _check_descriptions(config: SequenceConfig) -> None:
    names = [config.video or "", *(name for each in config.descriptions.values() for name in each.groups)]
    names += (each.row_name or "" for each in config.descriptions.values())
    if max(map(len, names)) > limits.MAX_NAME_LENGTH or not all(
        len(each.groups) <= _MOST_GROUPS and len(each.text or "") <= _LONGEST_TEXT
        for each in config.descriptions.values()
    ):
        cause = (
            f"an object has at most {_MOST_GROUPS} groups and a text of {_LONGEST_TEXT:,} characters, "
            f"and a video or a group a name of {limits.MAX_NAME_LENGTH}"
        )
        raise refusal(Reason.BAD_OPTION, cause, sequence=config.name)


def checked_measures(measures: str | Iterable[str]) -> tuple[str, ...]:
    """Reads "J,F" as well as ["f", "j"]."""
    names = {
        name.strip().upper() for name in (measures.split(",") if isinstance(measures, str) else measures)
    }
    if not names or not names <= set(MEASURES):
        raise refusal(Reason.BAD_OPTION, f"the measures are one or more of J, F and T, not {sorted(names)}")
    return tuple(name for name in MEASURES if name in names)


def check_tolerance(tolerance: float | None) -> None:
    """Refuse a tolerance for F that is neither a share of the diagonal nor whole pixels."""
    if tolerance is not None and not (
        0 < tolerance < 1 or (tolerance >= 1 and float(tolerance).is_integer())
    ):
        raise refusal(
            Reason.BAD_OPTION,
            f"the tolerance is a share of the diagonal between 0 and 1, or whole pixels, not {tolerance}",
        )


def check_void(void: int | None) -> None:
    """Refuse a void that no mask can hold."""
    if void is not None and not (isinstance(void, int) and 0 < abs(void) <= limits.MAX_ID):
        cause = f"the void is a whole number of 32 bits other than 0, not {void!r}"
        raise refusal(Reason.BAD_OPTION, cause)


def check_frame_count(count: int, sequence: str) -> None:
    """Refuse a sequence with too many frames."""
    if count > limits.MAX_FRAMES:
        cause = f"it has {count} frames or more; the limit is {limits.MAX_FRAMES}"
        raise refusal(Reason.TOO_MANY_FRAMES, cause, sequence=sequence)


@dataclass(slots=True)
class Frame:
    """One frame's masks, still encoded. Either side may be absent."""

    number: int
    prediction: Masks | None = None
    truth: Masks | None = None

    @property
    def nbytes(self) -> int:
        """The size of both sides, as they are encoded."""
        return (self.prediction.nbytes if self.prediction else 0) + (self.truth.nbytes if self.truth else 0)

    @property
    def claimed_pixels(self) -> int:
        """Unchecked, but no mask is decoded to more than it claims."""
        predicted = self.prediction.claimed_pixels if self.prediction else 0
        return predicted + (self.truth.claimed_pixels if self.truth else 0)


@dataclass(slots=True)
class ObjectScores:
    """One object in one frame. None is not measured, or not yet; the means are provisional."""

    id: int
    j: float | None = None
    f: float | None = None
    t: float | None = None
    """Of the pair that ends at this frame, if the frame before had arrived."""
    t_undefined: str | None = None
    """Why that pair has no T."""
    mean_j: float | None = None
    mean_f: float | None = None
    mean_t: float | None = None


@dataclass(slots=True)
class LateT:
    """T of the pair that ends at `frame`, which had to wait for the frame now answered."""

    frame: int
    id: int
    t: float | None
    t_undefined: str | None = None


@dataclass(slots=True)
class Overlap:
    """A proposal against an object that it overlaps."""

    id: int
    proposal: int
    j: float | None
    f: float | None


@dataclass(slots=True)
class FrameScores:
    """The answer to one frame."""

    frame: int
    objects: dict[int, ObjectScores] = field(default_factory=dict)
    late_t: list[LateT] = field(default_factory=list)
    overlaps: list[Overlap] = field(default_factory=list)
    """Only where predicted ids are proposals. There `objects` holds T alone, by proposal."""


@dataclass(slots=True)
class Answers:
    """Frames newly answered, in the order sent. `scores` is empty on a stream without live scores."""

    count: int = 0
    scores: list[FrameScores] = field(default_factory=list)
