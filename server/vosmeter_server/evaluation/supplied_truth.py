"""Truth that the server supplies."""

from collections.abc import Callable
from typing import NamedTuple

from vosmeter_common.masks.decoded import Decoded
from vosmeter_common.masks.meaning import PixelMeaning


class SuppliedTruth(NamedTuple):
    """A sequence's ground truth, where the stream brings none. The config must declare the frames."""

    read: Callable[[int], Decoded]
    """By frame number; called from any thread."""
    meaning: PixelMeaning
    """Of the whole sequence, so that nothing depends on the order of the frames."""
    drops_other_ids: bool = False
    """The sender may not know the ids, so a predicted one that is no object is never an error."""
    has_true_ids: bool = True
    """If not, the number of its objects says nothing about a prediction."""
