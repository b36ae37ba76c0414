"""How far J, F and T agree."""

import itertools
import statistics

from vosmeter_common.results import Result
from vosmeter_common.stream import MEASURES

_FEWEST_OBJECTS = 3  # two points always lie on a line


def correlations(result: Result) -> dict[tuple[str, str], float | None]:
    """Pearson's r between the objects' means, for each pair of measures. None where it is undefined."""
    measured = [name for name in MEASURES if name in result.measures]
    means = [each.means for each in result.objects]
    found: dict[tuple[str, str], float | None] = {}
    for one, other in itertools.combinations(measured, 2):
        points = [(x, y) for each in means if (x := each[one]) is not None and (y := each[other]) is not None]
        xs, ys = [x for x, _ in points], [y for _, y in points]
        defined = len(points) >= _FEWEST_OBJECTS and len(set(xs)) > 1 and len(set(ys)) > 1
        found[one, other] = statistics.correlation(xs, ys) if defined else None
    return found
