"""From objects to their summary, as the protocol aggregates them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from vosmeter_common.protocols.base import Means, Protocol
from vosmeter_common.scores import BLENDS, ObjectResult, Statistics, Summary, blends, mean_over


def summarised(objects: Sequence[ObjectResult], protocol: Protocol) -> Summary:
    """The summary of one or more objects, with its groups."""
    plain = mean_over(objects)
    groups = {name: mean_over(members) for name, members in grouped(objects, protocol).items()}

    def aggregate(part: str) -> dict[str, float | None]:
        of_groups = {name: _part(each, part, like=plain) for name, each in groups.items()}
        values = aggregated(protocol, _part(plain, part, like=plain), of_groups)
        return {name: None if math.isnan(value) else float(value) for name, value in values.items()}

    means, recalls, decays = map(aggregate, ("mean", "recall", "decay"))
    return Summary(
        {name: Statistics(means[name], recalls[name], decays[name]) for name in plain.measures},
        {name: value for name, value in means.items() if name not in plain.measures},
        {name: each for name, each in groups.items() if each.measures},
    )


def grouped(objects: Sequence[ObjectResult], protocol: Protocol) -> dict[str, list[ObjectResult]]:
    """Each group's objects. There are no groups unless every object is in one."""
    if not all(each.groups for each in objects):
        return {}
    names = dict.fromkeys([*protocol.groups, *sorted({name for each in objects for name in each.groups})])
    return {name: [each for each in objects if name in each.groups] for name in names}


def aggregated(protocol: Protocol, overall: Means, groups: Mapping[str, Means]) -> dict[str, Any]:
    """A summary's numbers, from the plain means of all objects and of each group."""
    means = {**overall, **blends(overall)}
    means |= protocol.aggregate(means, {name: {**each, **blends(each)} for name, each in groups.items()})
    return means | blends(means)


def _part(summary: Summary, part: str, *, like: Summary) -> Means:
    """The mean, recall or decay of each measure and figure that `like` has."""
    values = {name: getattr(summary.measures.get(name), part, None) for name in like.measures}
    values |= {name: summary.figures.get(name) for name in like.figures if name not in BLENDS}
    return {name: math.nan if value is None else value for name, value in values.items()}
