"""Truth that the server supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from vosmeter_common.masks.labels import TruthKind
from vosmeter_common.masks.shapes import Decoded


@dataclass(frozen=True)
class SuppliedTruth:
    """The config must declare the frames."""

    read: Callable[[int], Decoded]
    """By frame number; called from any thread."""
    kind: TruthKind
    """Of the whole sequence, so that nothing depends on the order of the frames."""
    hidden: bool = False
    """Refuse nothing that depends on the truth's pixels."""
    public_ids: frozenset[int] | None = None
    """What a hidden sequence's predicted ids are checked against, if anything."""
