"""A result in words and tables, for `print`, the terminal and notebooks alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from vosmeter_common.protocols import higher_is_better
from vosmeter_common.results.data import ResultData
from vosmeter_common.results.ranking import object_figures, ranking_measure, worst_first
from vosmeter_common.stream import DEFAULT_TOLERANCE
from vosmeter_common.text import aligned, counted, printable, score_text, some_names

OBJECTS_SHOWN = 10
_TEXT_SHOWN = 60


class Grid(NamedTuple):
    """A table of texts whose first row is its header, and whose first `labels` columns hold words."""

    rows: Sequence[Sequence[str]]
    labels: int = 1


Block = Grid | Sequence[str]
"""A table, or lines of text."""


class Labelled(Protocol):
    """An object, as a table's row names it."""

    @property
    def sequence(self) -> str:
        """Its sequence's name."""

    @property
    def id(self) -> int:
        """Its id in the truth."""

    @property
    def groups(self) -> tuple[str, ...]:
        """The benchmark's groups that it is in."""

    @property
    def text(self) -> str | None:
        """The expression that refers to it."""


def as_text(blocks: Iterable[Block]) -> str:
    """The blocks with aligned columns, and an empty line between any two."""
    lines = (aligned(b.rows, labels=b.labels) if isinstance(b, Grid) else map(printable, b) for b in blocks)
    return "\n\n".join(filter(None, map("\n".join, lines)))


def as_html(blocks: Iterable[Block]) -> str:
    """The blocks for a notebook. The classes keep MathJax from reading a `$` in a name."""

    import html

    def tags(tag: str, texts: Iterable[str]) -> str:
        return "".join(f"<{tag}>{html.escape(printable(text))}</{tag}>" for text in texts)

    def table(header: Sequence[str], *body: Sequence[str]) -> str:
        rows = "".join(f"<tr>{tags('td', row)}</tr>" for row in body)
        return f"<table><thead><tr>{tags('th', header)}</tr></thead><tbody>{rows}</tbody></table>"

    parts = (table(*each.rows) if isinstance(each, Grid) else tags("div", each) for each in blocks)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def summary_blocks(result: ResultData) -> list[Block]:
    """What was scored, the groups, the measures, and how to read them."""
    facts = [f"{label}: {text}" for label, text in coverage(result).items()]
    lower = [name for name in object_figures(result) or result.measures if not higher_is_better(name)]
    lower += ["decay"] * any(each.decay is not None for each in result.measures.values())
    direction = [f"For {' and '.join(lower)}, lower is better."] if lower else []
    return [facts, _groups(result), Grid(measure_rows(result)), [*direction, *result.notes]]


def coverage(result: ResultData) -> dict[str, str]:
    """What was scored and by which rules, under labels."""
    provenance = result.provenance
    facts = {"Protocol": result.protocol}
    if provenance.protocol_rule:
        facts["Protocol"] += f" ({provenance.protocol_rule})"
    if result.sequences and result.sequences[0].tolerance != DEFAULT_TOLERANCE:
        facts["Tolerance"] = f"{result.sequences[0].tolerance:g}, not the benchmark's {DEFAULT_TOLERANCE:g}"
    if provenance.set_name:
        facts["Set"] = provenance.set_name
    if not result.sequences:
        return facts | {"Scored": "a hidden data set, which gives its summary only"}
    scored = f"{counted(len(result.sequences), 'sequence')}, {counted(len(result.objects), 'object')}"
    left_out = f"; {counted(len(provenance.left_out), 'sequence')} left out" if provenance.left_out else ""
    return facts | {"Scored": scored + left_out}


def notes(result: ResultData) -> dict[str, Sequence[str]]:
    """By kind, what a reader must know to trust the figures."""
    extra = result.provenance.extra_sequences
    not_scored = f"{counted(len(extra), 'predicted sequence')} outside the set ({some_names(extra)})"
    return {
        "Converted": result.provenance.conversions,
        "Not scored": [not_scored] if extra else [],
        "Warning": result.warnings,
    }


def measure_rows(result: ResultData) -> list[list[str]]:
    """A header; each measure's mean, recall and decay; and the figures that the headline lacks."""
    rows = [["", "mean", "recall", "decay"]]
    for name, each in result.measures.items():
        parts = ("" if part is None else score_text(part) for part in (each.recall, each.decay))
        rows.append([name, score_text(each.mean), *parts])
    shown = headline_figures(result)
    return rows + [
        [name, score_text(each), "", ""] for name, each in result.figures.items() if name not in shown
    ]


def _groups(result: ResultData) -> Block:
    names = [name for name in result.means if any(name in each.means for each in result.groups.values())]
    rows = [[group, *(score_text(each.means.get(n)) for n in names)] for group, each in result.groups.items()]
    return Grid([["group", *names], *rows]) if rows else []


def headline_text(result: ResultData) -> str:
    """The headline's figures on one line."""
    return "   ".join(f"{name} {score_text(value)}" for name, value in headline_figures(result).items())


def headline_figures(result: ResultData) -> dict[str, float | None]:
    """The benchmark's own figures first, then J&F, J, F and T."""
    means = result.means
    return result.headline | {name: means[name] for name in ("J&F", "J", "F", "T") if name in means}


def object_blocks(result: ResultData, *, all_objects: bool = False, advice: str = "") -> list[Block]:
    """A table of the objects or, of many, the worst. `advice` says how to see the others."""
    objects, names = list(result.objects), object_figures(result)
    caption = []
    if len(objects) > OBJECTS_SHOWN and not all_objects:
        worst = f"The {OBJECTS_SHOWN} worst of {len(objects):,} objects, by {ranking_measure(result)}"
        caption = [f"{worst} ({advice}):" if advice else f"{worst}:"]
        objects = worst_first(result)[:OBJECTS_SHOWN]
    has_proposals = any(each.proposal is not None for each in objects)
    scores = [["proposal"] * has_proposals + names]
    for each in objects:
        means, proposal = each.means, "-" if each.proposal is None else str(each.proposal)
        scores.append([proposal] * has_proposals + [score_text(means.get(name)) for name in names])
    return [caption, object_grid(objects, scores)] if objects else []


def object_grid(objects: Sequence[Labelled], scores: Sequence[Sequence[str]]) -> Grid:
    """A row for each object: its labels and then its `scores`, whose first row is their header."""
    columns = {
        "sequence": [each.sequence for each in objects],
        "object": [str(each.id) for each in objects],
        "group": [", ".join(each.groups) for each in objects],
        "expression": [_shortened(each.text or "") for each in objects],
    }
    labels = [[title, *texts] for title, texts in columns.items() if any(texts)]
    return Grid([[*words, *own] for *words, own in zip(*labels, scores, strict=True)], len(labels))


def _shortened(text: str) -> str:
    return text if len(text) <= _TEXT_SHOWN else f"{text[: _TEXT_SHOWN - 3]}..."
