"""The ground truth masks of the units that a protocol names."""

from collections.abc import Mapping

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.errors import Problem, Reason, error_of
from vosmeter_common.protocols.units import Unit


def masks_of_units(dataset: Dataset, units: Mapping[str, Unit]) -> dict[str, SequenceFiles]:
    """Each unit's masks, by its name."""
    if lacking := [each.video for each in units.values() if each.video not in dataset.sequences]:
        cause = "the truth has no such sequence"
        raise error_of([Problem(Reason.NOT_FOUND, cause, name, path=dataset.path) for name in lacking])
    return {name: dataset.sequences[unit.video] for name, unit in units.items()}
