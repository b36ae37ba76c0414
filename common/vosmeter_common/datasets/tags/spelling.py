"""How people write names, tags and ticks in a spreadsheet's cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from vosmeter_common.results.attributes import ATTRIBUTES

_NOTHING = {"", "-", "–", "—", "none", "null", "nan", "na", "n/a"}
_YES = {"x", "×", "y", "yes", "true", "✓", "✔"}
_NO = {"n", "no", "false"} | _NOTHING


def folded(text: str) -> str:
    """The text without case, and with one space for any run of spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).casefold()).strip()


_PAPER_TAGS = {folded(spelling): tag for tag, meaning in ATTRIBUTES.items() for spelling in (tag, meaning)}


def tick(cell: str) -> bool | None:
    """Whether a cell says yes. None if it is neither a yes nor a no."""
    if (word := cell.casefold()) in _YES or word in _NO:
        return word in _YES
    try:
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    except ValueError:
        return None


class TagSpellings:
    """Gives each tag one spelling: the paper's, or else the first that was seen."""

    def __init__(self) -> None:
        self._known = dict(_PAPER_TAGS)

    def one(self, text: str) -> str:
        """The spelling of one tag."""
        return self._known.setdefault(folded(text), " ".join(text.split()))

    def listed_in(self, cell: str) -> list[str]:
        """The tags in a cell such as `FM, OCC`, `FM OCC`, `['FM', 'OCC']` or `fast motion; low light`."""
        if cell.casefold() in _NOTHING:
            return []
        tags: list[str] = []
        for piece in re.split(r"[,;|/\r\n]", cell):
            phrase = piece.strip().strip("[]'\". ")
            words = phrase.split()
            # Spaces separate only abbreviations: the user's own tag may be several words.
            abbreviated = phrase.isupper() or any(word.upper() in ATTRIBUTES for word in words)
            tags += words if abbreviated and folded(phrase) not in _PAPER_TAGS else [phrase]
        return [self.one(tag) for tag in tags if tag]


class NameSpellings:
    """Finds a sequence although a spreadsheet changed its case or dropped its leading zeros."""

    def __init__(self, names: Collection[str]) -> None:
        self._exact = set(names)
        counts = Counter(map(self._loose, names))
        self._by_loose = {self._loose(name): name for name in names if counts[self._loose(name)] == 1}

    def find(self, cell: str) -> str | None:
        """The sequence that a cell names, if any."""
        return cell if cell in self._exact else self._by_loose.get(self._loose(cell))

    @staticmethod
    def _loose(name: str) -> str:
        return name.lstrip("0") or "0" if name.isdecimal() else unicodedata.normalize("NFC", name).casefold()
