"""Truth that the server supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from vosmeter_common.masks.labels import TruthKind
from vosmeter_common.masks.shapes import Decoded


@dataclass(frozen=True)
class SuppliedTruth:
    """A sequence's ground truth, where the stream brings none. The config must declare the frames."""

    read: Callable[[int], Decoded]
    """By frame number; called from any thread."""
    kind: TruthKind
    """Of the whole sequence, so that nothing depends on the order of the frames."""
    drops_other_ids: bool = False
    """The sender may not know the ids, so a predicted one that is no object is never an error."""
