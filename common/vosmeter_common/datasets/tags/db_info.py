"""DAVIS's own list of sequences: `db_info.yml` of 2016 and `db_info.yaml` of 2017."""

from collections.abc import Collection
from typing import Any

import yaml

from vosmeter_common.results.attributes import Tags

_MAX_DEPTH = 32
_NOT_THE_PAPERS = "ROT"
# A base loader keeps every value as text, so a sequence named 0012 stays that.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


def parse_db_info(text: str, names: Collection[str]) -> Tags:
    """The tags of those of `names` that are tagged. Raises ValueError with the cause."""
    tags = {}
    for entry in _entries(text):
        if entry["name"] not in names or "attributes" not in entry:
            continue
        own = entry["attributes"] or []
        if not isinstance(own, list) or not all(isinstance(tag, str) for tag in own):
            raise ValueError(f"the attributes of {entry['name']!r} are not a list such as [FM, OCC]")
        # Only the sequences of 2016 were tagged, so an empty list on a later one means unknown.
        if own or entry.get("year", "2016") == "2016":
            tags[entry["name"]] = tuple(sorted(set(own) - {_NOT_THE_PAPERS}))
    return tags


def _entries(text: str) -> list[dict[str, Any]]:
    try:
        _check_depth(text)
        document = yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        raise ValueError(f"this is not YAML ({' '.join(str(error).split())})") from None
    entries = document.get("sequences") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get("name"), str) for entry in entries
    ):
        raise ValueError("a db_info file has a list `sequences`, each with `name` and `attributes`")
    return entries


def _check_depth(text: str) -> None:
    """The C loader recurses without a limit of its own."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise ValueError(f"it nests more than {_MAX_DEPTH} levels deep")
