"""Sequences' attributes, from DAVIS's db_info file or from a user's CSV."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from vosmeter_common.datasets import Dataset, Truth
from vosmeter_common.datasets.tags.spelling import NameSpellings
from vosmeter_common.datasets.tree import FolderTree, parent_of
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results.attributes import Tags
from vosmeter_common.text import some_names

MAX_FILE_BYTES = 16 * 2**20
MAX_TAGS = 500
_DB_INFO = ("db_info.yml", "db_info.yaml")


def find_tags(
    truth: Truth, given: str | os.PathLike[str] | None = None, warn: Callable[[str], object] = lambda _: None
) -> Tags | None:
    """The tags in the file `given` or else in a db_info beside the truth. None if no sequence has any.

    A video's tags are those of every sequence on it. `warn` is told of a CSV's rows that name neither.
    """
    names = {*truth.units, *(unit.video for unit in truth.units.values())}
    tags: Tags = {}
    if given is not None:
        tags, others = read_tags(given, names)
        unscored = {*truth.left_out, *(name.rpartition("/")[0] for name in truth.left_out)}
        known = NameSpellings(unscored | truth.dataset.sequences.keys())
        if unknown := [name for name in others if not known.find(name)]:
            warn(f"{Path(given).name}: the truth has no sequence {some_names(unknown)}: rows not used")
    elif found := _db_info_near(truth.dataset):
        path, data = found
        tags, _ = _parse(data, path, names)
    return {
        name: tuple(sorted({*tags.get(name, ()), *tags.get(unit.video, ())}))
        for name, unit in truth.units.items()
        if name in tags or unit.video in tags
    } or None


def read_tags(path: str | os.PathLike[str], names: Collection[str]) -> tuple[Tags, list[str]]:
    """The tags that a file gives to one or more of `names`, and the names in its other rows."""
    try:
        with Path(path).open("rb") as file:
            tags, others = _parse(file.read(MAX_FILE_BYTES + 1), str(path), frozenset(names))
    except OSError as error:
        raise refusal(Reason.NOT_FOUND, str(error.strerror), path=str(path)) from None
    if not tags:
        cause = f"it gives tags for none of the sequences, such as {min(names)!r}"
        raise refusal(Reason.BAD_TAGS, cause, path=str(path))
    return tags, others


def _db_info_near(dataset: Dataset) -> tuple[str, bytes] | None:
    """In the data set's folders, in the one above them (as DAVIS 2017's kit has it), or beside its zip."""
    if dataset.tree is None:
        return None
    folders = dict.fromkeys([*dataset.homes, *map(parent_of, dataset.homes)])
    for path in (f"{folder}/{name}" for folder in folders for name in _DB_INFO):
        if dataset.tree.is_file(path):
            return path, dataset.tree.read(path)
    on_disk = next(folder for folder in Path(dataset.path).parents if folder.is_dir())
    path = next(filter(os.path.isfile, (f"{on_disk.as_posix()}/{name}" for name in _DB_INFO)), "")
    return (path, FolderTree().read(path)) if path else None


def _parse(data: bytes, path: str, names: Collection[str]) -> tuple[Tags, list[str]]:
    """The tags, and the names in a CSV's other rows. A db_info lists other sets too, so none of its own."""
    if len(data) > MAX_FILE_BYTES:
        raise refusal(Reason.BAD_TAGS, f"it is larger than {MAX_FILE_BYTES >> 20} MiB", path=path)
    try:
        text = data.decode("utf-8-sig")
        if path.lower().endswith((".yml", ".yaml")):
            from vosmeter_common.datasets.tags.db_info import parse_db_info

            tags, others = parse_db_info(text, names), list[str]()
        else:
            from vosmeter_common.datasets.tags.spreadsheet import parse_sheet

            tags, others = parse_sheet(text, names)
    except UnicodeDecodeError:
        raise refusal(Reason.BAD_TAGS, "it is not UTF-8 text; save it as CSV UTF-8", path=path) from None
    except ValueError as error:
        raise refusal(Reason.BAD_TAGS, str(error), path=path) from None
    if (count := len({tag for own in tags.values() for tag in own})) > MAX_TAGS:
        raise refusal(Reason.BAD_TAGS, f"it has {count} different tags; the limit is {MAX_TAGS}", path=path)
    return tags, others
