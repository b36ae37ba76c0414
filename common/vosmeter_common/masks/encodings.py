"""The forms in which masks travel. Nothing here is trusted until it is decoded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vosmeter_common.masks.decoded import Decoded
    from vosmeter_common.masks.shapes import Shapes


@dataclass(slots=True)
class Png:
    """The bytes of a PNG file."""

    data: bytes
    decoded: "dict[bool, Decoded] | None" = field(default=None, compare=False, repr=False)
    """Set for a file that several streams are sent. It keeps what decoding gave, by `as_grey`."""

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return len(self.data)

    @property
    def height(self) -> int:
        """The height that its header states, unchecked."""
        return int.from_bytes(self.data[20:24], "big")

    @property
    def width(self) -> int:
        """The width that its header states, unchecked."""
        return int.from_bytes(self.data[16:20], "big")


@dataclass(slots=True)
class Runs:
    """A run-length mask: row by row, `lengths[i]` pixels of `labels[i]`.

    Both are little-endian. Lengths have four bytes, and labels of four bytes are signed.
    """

    height: int
    width: int
    lengths: bytes
    labels: bytes
    label_bytes: int

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return len(self.lengths) + len(self.labels)


@dataclass(slots=True)
class Raw:
    """An uncompressed mask: row by row, one little-endian label for each pixel."""

    height: int
    width: int
    labels: bytes
    label_bytes: int

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return len(self.labels)


@dataclass(slots=True)
class CocoRle:
    """COCO's compressed run-length string of one binary mask."""

    height: int
    width: int
    counts: bytes
    is_shared: bool = field(default=False, compare=False, repr=False)
    """Several sequences have this very mask, so `decoded` keeps its runs once they are known."""
    decoded: "Shapes | None" = field(default=None, compare=False, repr=False)

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return len(self.counts)


Mask = Png | Runs | Raw | CocoRle


@dataclass(slots=True)
class LabelMap:
    """All objects in one mask, with 0 for background. If `ids` is given, label k stands for `ids[k - 1]`."""

    mask: Mask
    ids: tuple[int, ...] = ()

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return self.mask.nbytes

    @property
    def claimed_pixels(self) -> int:
        """The pixels that its headers state, unchecked."""
        return self.mask.height * self.mask.width


@dataclass(slots=True)
class ObjectMasks:
    """One mask for each id, set where it is not 0. They may overlap, and 0 can be an id."""

    masks: Mapping[int, Mask]
    decoded: "dict[bool, Decoded] | None" = field(default=None, compare=False, repr=False)
    """Set for masks that several streams are sent, as in `Png`."""

    @property
    def nbytes(self) -> int:
        """The bytes that it takes to send."""
        return sum(mask.nbytes for mask in self.masks.values())

    @property
    def claimed_pixels(self) -> int:
        """The pixels that its headers state, unchecked."""
        return sum(mask.height * mask.width for mask in self.masks.values())


Masks = LabelMap | ObjectMasks
