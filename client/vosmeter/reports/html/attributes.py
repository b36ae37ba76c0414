"""The page's two views of attributes: which hurt most, and which go together."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vosmeter.reports.html.subject import Subject, change
from vosmeter.reports.html.tables import CHANGE, Bar, Row, Table, paired_cells
from vosmeter_common.results import Result
from vosmeter_common.results.attributes import ATTRIBUTES, Tags
from vosmeter_common.results.ranking import merit
from vosmeter_common.scores import mean_of
from vosmeter_common.text import score_text

_MOST_IN_MATRIX = 24
_CONFOUNDED_PHI, _MOST_CONFOUNDED = 0.5, 5


class Overlap(NamedTuple):
    """How many sequences have both of two attributes, how many have either, and the two's correlation."""

    one: str
    other: str
    both: int
    either: int
    phi: float


class AttributeViews(NamedTuple):
    """What the template shows under "Attributes"."""

    caption: list[str]
    ranking: Table
    overlaps: dict[str, list[Overlap]]
    """The matrix, row by row, of the most common attributes."""
    confounded: list[Overlap]
    """The pairs that go together most."""


def sequence_tags(result: Result) -> tuple[Tags, bool]:
    """The attributes of each sequence whose attributes are known, and whether they are derived ones."""
    tags = result.tags or {}
    given = {each.name: tags[each.name] for each in result.sequences if each.name in tags}
    derived = {each.name: each.derived_attributes for each in result.sequences if each.truth_digest}
    return (given, False) if given else (derived, True)


def attribute_views(subject: Subject, tags: Tags, *, derived: bool) -> AttributeViews | None:
    """The ranking and the matrix of these tags, or None if no sequence has one."""
    having: dict[str, set[str]] = {}
    for name, own in tags.items():
        for tag in own:
            having.setdefault(tag, set()).add(name)
    if not having:
        return None
    having = dict(sorted(having.items()))
    common = sorted(having, key=lambda tag: -len(having[tag]))[:_MOST_IN_MATRIX]
    overlaps = {one: [_overlap(one, other, having, len(tags)) for other in common] for one in common}
    pairs = (overlaps[one][other] for (_, one), (other, _) in itertools.combinations(enumerate(common), 2))
    confounded = sorted((each for each in pairs if each.phi >= _CONFOUNDED_PHI), key=lambda each: -each.phi)
    which, first = (
        ("that have", "B's greatest loss") if subject.comparison else ("with and without", "The most harmful")
    )
    caption = [f"{subject.ranking} over the sequences {which} each attribute. {first} comes first."]
    if derived:
        caption.append("These are derived from the truth's masks; give your own tags with --attributes.")
    elif len(tags) < (count := len(subject.results[0].sequences)):
        caption.append(f"Tags are known for {len(tags):,} of the {count:,} sequences.")
    return AttributeViews(
        caption, _ranking(subject, having, set(tags)), overlaps, confounded[:_MOST_CONFOUNDED]
    )


def _ranking(subject: Subject, having: Mapping[str, set[str]], known: set[str]) -> Table:
    by_name = [{each.name: each.means for each in result.sequences} for result in subject.results]
    others = [name for name in subject.measures if name != subject.ranking]

    def means(tag: str, figure: str) -> list[float | None]:
        """A figure's means without and with the attribute, or under A and B."""
        sides = [having[tag]] if subject.comparison else [known - having[tag], having[tag]]
        return [mean_of(scores[name].get(figure) for name in side) for scores in by_name for side in sides]

    changes = {tag: change(means(tag, subject.ranking)) for tag in having}
    order = sorted(having, key=lambda tag: (changes[tag] is None, merit(subject.ranking, changes[tag] or 0)))
    rows = []
    for tag, bar in zip(order, _bars([changes[tag] or 0 for tag in order], subject.ranking), strict=True):
        cells = [f"{len(having[tag]):,}", *paired_cells(means(tag, subject.ranking))]
        cells += (score_text(change(means(tag, name)), signed=True) for name in others)
        rows.append(Row(tag, cells, ATTRIBUTES.get(tag, ""), f"attribute:{tag}", bar))
    sides = ["A", "B", CHANGE] if subject.comparison else ["without", "with", "change"]
    header = ["attribute", "sequences", *sides, *(f"Δ{name}" for name in others)]
    return Table(header, rows, f"Δ{subject.ranking}")


def _bars(changes: Sequence[float], figure: str) -> list[Bar]:
    low, high = min(*changes, 0), max(*changes, 0)
    scale = 96 / (high - low or 1)
    zero = 2 - low * scale
    return [
        Bar(
            round(zero, 1),
            round(zero + min(each, 0) * scale, 1),
            round(abs(each) * scale, 1),
            merit(figure, each) < 0,
        )
        for each in changes
    ]


def _overlap(one: str, other: str, having: Mapping[str, set[str]], total: int) -> Overlap:
    both, ones, others = len(having[one] & having[other]), len(having[one]), len(having[other])
    spread = math.sqrt(ones * (total - ones) * others * (total - others))
    return Overlap(
        one, other, both, ones + others - both, (total * both - ones * others) / spread if spread else 0
    )
