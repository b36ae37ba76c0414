"""The tables and notes that the terminal and the HTML report share. A table's first row is its header."""

import math
from collections.abc import Mapping, Sequence

from vosmeter_common.protocols import higher_is_better
from vosmeter_common.results import AttributeScores, ObjectResult, Result
from vosmeter_common.results.attributes import ATTRIBUTES
from vosmeter_common.text import counted, score_text, some_names


def object_figures(result: Result) -> list[str]:
    """The names of the summary's figures and measures that single objects have too."""
    known = {name for each in result.objects for name in each.means}
    return [name for name in result.means if name in known]


def ranking_measure(result: Result) -> str:
    """What objects are ranked by: the headline's first figure that they have, or else J&F or a measure."""
    names = object_figures(result)
    return next(name for name in (*result.headline, "J&F", *result.measures) if name in names or not names)


def merit(measure: str, value: float) -> float:
    """A score or a difference, with its sign turned so that higher is better."""
    return value if higher_is_better(measure) else -value


def worst_first(result: Result) -> list[ObjectResult]:
    measure = ranking_measure(result)

    def rank(each: ObjectResult) -> float:
        mean = each.means.get(measure)
        return math.inf if mean is None else merit(measure, mean)

    return sorted(result.objects, key=rank)


def object_rows(result: Result, objects: Sequence[ObjectResult]) -> list[list[str]]:
    names = object_figures(result)
    has_proposals = any(each.proposal is not None for each in objects)
    rows = [["sequence", "object", *["proposal"] * has_proposals, *names]]
    for each in objects:
        means = each.means
        proposal = ["-" if each.proposal is None else str(each.proposal)] * has_proposals
        rows.append(
            [each.sequence, str(each.id), *proposal, *(score_text(means.get(name)) for name in names)]
        )
    return rows


def attribute_rows(attributes: Mapping[str, AttributeScores]) -> list[list[str]]:
    measures = list(next(iter(attributes.values())).means)
    rows = [["attribute", "", "sequences", *(cell for name in measures for cell in (name, "gain"))]]
    for tag, each in attributes.items():
        row = [tag + "*" * each.derived, ATTRIBUTES.get(tag, ""), str(each.sequences)]
        for name in measures:
            row += [score_text(each.means[name]), score_text(each.gains[name], signed=True)]
        rows.append(row)
    return rows


def attribute_caption(result: Result, attributes: Mapping[str, AttributeScores]) -> list[str]:
    any_row = next(iter(attributes.values()))
    caption = ["Gain is the mean without the attribute minus the mean with it."]
    if any_row.derived:
        caption.append("* Derived from the truth's masks. Give your own tags with --attributes.")
    elif (tagged := any_row.sequences + any_row.without) < len(result.sequences):
        caption.append(f"Tags are known for {tagged:,} of the {len(result.sequences):,} sequences.")
    return caption


def notes(result: Result) -> dict[str, Sequence[str]]:
    """By kind, what a reader must know to trust the figures."""
    extra = result.provenance.extra_sequences
    not_scored = f"{counted(len(extra), 'predicted sequence')} outside the set ({some_names(extra)})"
    return {
        "Converted": result.provenance.conversions,
        "Not scored": [not_scored] if extra else [],
        "Warning": result.warnings,
    }
