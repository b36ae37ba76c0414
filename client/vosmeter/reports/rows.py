"""The tables and notes that the terminal and the HTML report share. A table's first row is its header."""

import math
from collections.abc import Mapping, Sequence

from vosmeter_common.results import AttributeScores, ObjectResult, Result
from vosmeter_common.results.attributes import ATTRIBUTES
from vosmeter_common.text import counted, score_text, some_names


def ranking_measure(result: Result) -> str:
    """The headline's first figure or, if that was not measured, the first that was."""
    return next(iter(result.headline or result.measures))


def merit(measure: str, value: float) -> float:
    """Turn a score or a difference so that higher is better. Only T counts the other way."""
    return -value if measure == "T" else value


def worst_first(result: Result) -> list[ObjectResult]:
    measure = ranking_measure(result)

    def rank(each: ObjectResult) -> float:
        mean = each.means.get(measure)
        return math.inf if mean is None else merit(measure, mean)

    return sorted(result.objects, key=rank)


def object_rows(result: Result, objects: Sequence[ObjectResult]) -> list[list[str]]:
    names = list(result.means)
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
