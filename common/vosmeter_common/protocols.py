"""Each benchmark's rules, as a value that the one evaluator follows."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

from vosmeter_common.errors import Reason, refusal


class Objects(enum.Enum):
    """Which ids are the objects."""

    MERGED = enum.auto()  # one object: every non-zero pixel
    FIRST_FRAME = enum.auto()
    SCORED_FRAMES = enum.auto()
    ALL_FRAMES = enum.auto()


class Value255(enum.Enum):
    """What 255 means in truth that is not binary."""

    OBJECT = enum.auto()
    BACKGROUND = enum.auto()
    VOID = enum.auto()


@dataclass(frozen=True, slots=True)
class Protocol:
    name: str
    objects: Objects
    value_255: Value255
    skips_ends: bool = True
    """The first frame is the prompt, and neither it nor the last is scored."""
    refuses_other_ids: bool = False
    """An id that is no object is an error. Otherwise it is dropped with a warning."""
    max_proposals: int = 0
    """If set, predicted ids are proposals, assigned to the objects at the finish."""
    from_first_sighting: bool = False
    keeps_overlaps: bool = False
    """Each object has a mask of its own. Otherwise the benchmark takes one label for each pixel."""
    takes_object_list: bool = False
    adaptive: bool = False
    """MOSEv2's smoothed J, its F and F_new, and its scores for disappearance and reappearance."""
    scores_last_quarter: bool = False
    headline: tuple[str, ...] = ("J&F",)

    def scored(self, frames: Sequence[int]) -> Sequence[int]:
        """Of the frames that have truth, in order, those that need a prediction."""
        return frames[1:-1] if self.skips_ends else frames


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("davis2016", Objects.MERGED, Value255.OBJECT),
        Protocol("davis2017", Objects.FIRST_FRAME, Value255.BACKGROUND, refuses_other_ids=True),
        Protocol(
            "davis2017-unsupervised", Objects.FIRST_FRAME, Value255.VOID, skips_ends=False, max_proposals=20
        ),
        Protocol(
            "sav", Objects.SCORED_FRAMES, Value255.OBJECT, from_first_sighting=True, keeps_overlaps=True
        ),
        Protocol(
            "mosev2",
            Objects.ALL_FRAMES,
            Value255.BACKGROUND,
            takes_object_list=True,
            adaptive=True,
            headline=("J&F_new",),
        ),
        Protocol(
            "vost",
            Objects.FIRST_FRAME,
            Value255.BACKGROUND,
            scores_last_quarter=True,
            headline=("J", "J_last"),
        ),
        Protocol("all-frames", Objects.ALL_FRAMES, Value255.VOID, skips_ends=False),
    )
}
DEFAULT_PROTOCOL = "davis2017"


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise refusal(Reason.BAD_OPTION, f"there is no protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
