"""A user's CSV of tags: a list for each sequence, a row for each tag, or a column of ticks for each tag."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from vosmeter_common.datasets.tags.spelling import NameSpellings, TagSpellings, folded, tick
from vosmeter_common.results.attributes import ATTRIBUTES, Tags

_NAME_HEADING = re.compile(r"(sequence|seq|video|clip)s?( ?(name|id))?|name")
_LIST_HEADING = re.compile(r"(attribute|attr|tag|challenge)s?( ?\d+)?")


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: Sequence[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def has_heading(self, heading: re.Pattern[str]) -> bool:
        return any(heading.fullmatch(folded(cell)) for cell in self.cells)


def parse_sheet(text: str, names: Collection[str]) -> tuple[Tags, list[str]]:
    """The tags of those of `names` that have a row, and the other rows' names. Raises ValueError."""
    sequences, spellings = NameSpellings(names), TagSpellings()
    header, rows = _split_header(_rows(text), sequences)
    name_column = _name_column(header, rows, sequences)
    named = [(name, row) for row in rows if (name := sequences.find(row.at(name_column)))]
    if not named:
        return {}, []
    lists, ticks = _tag_columns(header, [row for _, row in named], name_column, spellings)
    tags: dict[str, set[str]] = {}
    for name, row in named:
        own = tags.setdefault(name, set())
        for column, cell in enumerate(row.cells):
            if column in lists:
                own.update(_listed(row, cell, spellings))
            elif column in ticks and tick(cell):
                own.add(ticks[column])
    # A row of one cell is a title or a remark.
    others = [row.at(name_column) for row in rows if sum(map(bool, row.cells)) > 1]
    others = [name for name in dict.fromkeys(others) if name and not sequences.find(name)]
    return {name: tuple(sorted(own)) for name, own in tags.items()}, others


def _rows(text: str) -> list[_Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=_delimiter(text), skipinitialspace=True, strict=True
    )
    try:
        rows = [_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not CSV ({error})") from None
    return [row for row in rows if any(row.cells)]


def _delimiter(text: str) -> str:
    """The one that comes first on most lines. Another may separate the tags inside a cell."""
    unquoted = re.sub(r'"[^"]*"', "", text)
    firsts = Counter(found[0] for line in unquoted.splitlines() if (found := re.search(r"[,;\t]", line)))
    return max(",;\t", key=firsts.__getitem__)


def _split_header(rows: list[_Row], sequences: NameSpellings) -> tuple[Sequence[str], list[_Row]]:
    """The header, if there is one, and the rows below it. Whatever is above it is a title."""

    def is_above_data(row: _Row) -> bool:
        return row.has_heading(_LIST_HEADING) or not any(map(sequences.find, row.cells))

    wide = [row for row in itertools.takewhile(is_above_data, rows) if any(row.cells[1:])]
    headers = [row for row in wide if row.has_heading(_NAME_HEADING) or row.has_heading(_LIST_HEADING)]
    if not headers and any(tick(cell) for row in rows for cell in row.cells[1:]):
        headers = [row for row in wide if all(tick(cell) is None for cell in row.cells[1:] if cell)]
    if not headers:
        return (), rows
    return headers[-1].cells, [row for row in rows if row.line > headers[-1].line]


def _name_column(header: Sequence[str], rows: list[_Row], sequences: NameSpellings) -> int:
    """Of the columns that name sequences, one that is headed so, or else the one that names most."""
    found = {(column, sequences.find(cell)) for row in rows for column, cell in enumerate(row.cells)}
    counts = Counter(column for column, name in found if name)
    headed = {column for column, heading in enumerate(header) if _NAME_HEADING.fullmatch(folded(heading))}
    return min(counts, key=lambda column: (column not in headed, -counts[column], column), default=0)


def _tag_columns(
    header: Sequence[str], rows: list[_Row], name_column: int, spellings: TagSpellings
) -> tuple[set[int], dict[int, str]]:
    """The columns that list tags, and by column the tag that its ticks stand for. Others are notes."""
    after_name = range(name_column + 1, max(len(row.cells) for row in rows))
    if not header:
        return set(after_name), {}
    headings = {column: heading for column, heading in enumerate(header) if heading and column != name_column}
    lists = {column for column, heading in headings.items() if _LIST_HEADING.fullmatch(folded(heading))}
    ticks = {} if lists else dict(_tick_columns(headings, rows, spellings))
    if ticks:
        return set(), ticks
    if not lists and len(headings) != 1:
        raise ValueError("no column holds tags: head one `attributes`, or give each tag a column of 1 and 0")
    lists = lists or set(headings)
    # A list that was typed without quotes spills into columns that have no heading.
    return lists | {column for column in after_name if column > min(lists) and column not in headings}, {}


def _tick_columns(
    headings: dict[int, str], rows: list[_Row], spellings: TagSpellings
) -> Iterator[tuple[int, str]]:
    filled: dict[int, list[_Row]] = {column: [] for column in headings}
    for row in rows:
        for column, cell in enumerate(row.cells):
            if cell and column in filled:
                filled[column].append(row)
    for column, heading in headings.items():
        tag = spellings.one(heading)
        others = [row for row in filled[column] if tick(row.at(column)) is None]
        if others and tag not in ATTRIBUTES and 2 * len(others) >= len(filled[column]):
            continue
        if others:
            cell = others[0].at(column)
            raise ValueError(f"line {others[0].line} has {cell!r} under {heading!r}; write 1 or 0")
        yield column, tag


def _listed(row: _Row, cell: str, spellings: TagSpellings) -> list[str]:
    tags = spellings.listed_in(cell)
    if any(tick(tag) is not None for tag in tags):
        raise ValueError(f"line {row.line} has {cell!r} for a tag; ticks need a header that names the tags")
    return tags
