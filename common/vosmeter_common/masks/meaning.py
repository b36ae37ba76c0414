"""What a sequence's pixel values mean, as one value."""

import enum
from dataclasses import dataclass


class TruthKind(enum.Enum):
    """Which values a sequence's ground truth holds."""

    BINARY = "binary"  # no value but 0 and 255
    ONE_OBJECT = "one-object"  # no id but 1
    LABELS = "labels"
    ABSENT = "absent"


class IdsFrom(enum.Enum):
    """Where an image's ids are, for the few images that can be read in more than one way."""

    STORED_VALUES = "stored-values"  # a palette's indices, or greys at their own bit depth
    GREYS = "greys"  # the greys that it shows, from 0 to 255
    COLOURS = "colours"  # likewise, but a grey of the standard palette is that colour's id


@dataclass(frozen=True, slots=True)
class PixelMeaning:
    """All that a whole sequence decides about its masks, so that any one frame can be read by itself.

    A result has the one that was used. A config may give one, and nothing is then guessed from the frames.
    """

    truth_kind: TruthKind
    truth_ids: IdsFrom = IdsFrom.GREYS
    predicted_ids: IdsFrom = IdsFrom.GREYS
    white_is_object: bool = False
    """A predicted frame with no value but 0 and 255 shows object 1, and not void."""
    void: int | None = None
    """A value other than 255 that is no object."""

    def to_dict(self) -> dict[str, str | int | None]:
        """The fields as JSON and protobuf hold them."""
        values = {name: getattr(self, name) for name in self.__slots__}
        return {name: getattr(each, "value", each) for name, each in values.items()}

    @classmethod
    def of(
        cls, truth_kind: str, truth_ids: str, predicted_ids: str, white_is_object: bool, void: int | None
    ) -> "PixelMeaning":
        """The value that `to_dict` gave these fields. Raises ValueError for an unknown name."""
        return cls(TruthKind(truth_kind), IdsFrom(truth_ids), IdsFrom(predicted_ids), white_is_object, void)
