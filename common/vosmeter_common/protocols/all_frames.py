"""Plain use, with no benchmark behind it: every frame and every id of the truth counts."""

from vosmeter_common.protocols.base import LabelRules, Protocol, Sightings, Value255


class AllFrames(Protocol):
    """Objects may enter at any frame."""

    def is_object(self, seen: Sightings) -> bool:
        return seen.in_any_frame


ALL_FRAMES = AllFrames("all-frames", labels=LabelRules(Value255.VOID), has_prompt=False)
