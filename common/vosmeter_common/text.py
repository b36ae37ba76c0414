"""Text for terminals and spreadsheets. A table library would take longer to import than this to print."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot move the cursor or forge a line."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def spreadsheet_text(text: str) -> str:
    """For a CSV cell: a leading apostrophe keeps a spreadsheet from running it as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None is a blank cell. Pass users' names through `spreadsheet_text` first."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def score_text(value: float | None, *, signed: bool = False) -> str:
    """Three decimals, as papers print them, and a dash where undefined."""
    if value is None:
        return "-"
    rounded = round(value, 3) + 0.0  # adding zero turns -0.0 into 0.0
    return f"{rounded:+.3f}" if signed else f"{rounded:.3f}"


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in `1,200 frames`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_names(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - shown
    return ", ".join(names[:shown]) + (f" and {more:,} more" if more > 0 else "")


def aligned(rows: Sequence[Sequence[str]], *, labels: int = 1) -> list[str]:
    """One line a row. The first `labels` columns are flush left, and the others flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return cell + padding if column < labels else padding + cell

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in cells]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (each for each in text if not unicodedata.combining(each))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)


def json_fault(error: Exception) -> str:
    """In plain words, what an error that was raised while JSON was taken apart says about it."""
    if isinstance(error, KeyError):
        return f"it has no key {error}"
    return str(error) if isinstance(error, ValueError) else "it has another structure"


def composed(name: str) -> str:
    """A name with each accented letter as one character. macOS stores the é of café as two."""
    return unicodedata.normalize("NFC", name)
