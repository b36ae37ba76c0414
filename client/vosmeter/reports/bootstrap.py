"""Confidence intervals by a percentile bootstrap. It draws videos, since their objects go together."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import ObjectResult, Result
from vosmeter_common.results.aggregation import aggregated, grouped
from vosmeter_common.scores import BLENDS, blends

CONFIDENCE = 0.95
RESAMPLES = 10_000
_DRAWS_AT_ONCE = 1_000_000

Floats = NDArray[np.float64]
Interval = tuple[float, float]


def intervals(result: Result, seed: int = 0) -> dict[str, Interval]:
    """The middle 95% of each of `all_means`, for those that rest on two or more videos."""
    return _middles(_resampled(result, seed))


def change_intervals(a: Result, b: Result, seed: int = 0) -> dict[str, Interval]:
    """The same of B minus A, for two results on one truth. Both get the same draws."""
    of_a, of_b = _resampled(a, seed), _resampled(b, seed)
    return _middles({name: of_b[name] - of_a[name] for name in of_a if name in of_b})


def _middles(draws: Mapping[str, Floats]) -> dict[str, Interval]:
    tail = (1 - CONFIDENCE) / 2
    ends = {
        name: np.nanquantile(each, [tail, 1 - tail])
        for name, each in draws.items()
        if np.isfinite(each).any()
    }
    return {name: (float(low), float(high)) for name, (low, high) in ends.items()}


def _resampled(result: Result, seed: int) -> dict[str, Floats]:
    """Each of `all_means` in every draw. NaN where a draw has no object that defines it."""
    if not result.sequences:
        return {}
    protocol, objects = protocol_named(result.protocol), result.objects
    index_of = {video: index for index, video in enumerate(sorted({each.video for each in result.sequences}))}
    video_of = {each.name: index_of[each.video] for each in result.sequences}
    names = list(dict.fromkeys(name for each in objects for name in each.means if name not in BLENDS))

    def totals(members: Sequence[ObjectResult]) -> Floats:
        """By video and name, the sum of the objects' means, and their number."""
        sums, counts = table = np.zeros((2, len(index_of), len(names)))
        for each in members:
            means = np.array(list(map(each.means.get, names)), np.float64)
            sums[video_of[each.sequence]] += np.nan_to_num(means)
            counts[video_of[each.sequence]] += ~np.isnan(means)
        counts[:, np.count_nonzero(counts, axis=0) < 2] = np.nan  # one video shows no spread
        return table

    groups = grouped(objects, protocol)
    tables = np.stack([totals(members) for members in (objects, *groups.values())])
    drawn = np.concatenate([times @ tables for times in _times_drawn(len(index_of), seed)], axis=2)
    with np.errstate(invalid="ignore"):
        overall, *of_groups = (dict(zip(names, (sums / counts).T, strict=True)) for sums, counts in drawn)
    by_group = dict(zip(groups, of_groups, strict=True))
    return aggregated(protocol, overall, by_group) | {
        f"{group}/{name}": draws
        for group, own in by_group.items()
        for name, draws in (own | blends(own)).items()
    }


def _times_drawn(count: int, seed: int) -> Iterator[Floats]:
    """Tables with a row for each draw, and in it how often each video was drawn."""
    rng = np.random.default_rng(seed)
    for batch in np.array_split(np.arange(RESAMPLES), -(-RESAMPLES * count // _DRAWS_AT_ONCE)):
        yield rng.multinomial(count, np.full(count, 1 / count), len(batch)).astype(np.float64)
