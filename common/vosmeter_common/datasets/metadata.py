"""Finds a benchmark's metadata: the JSON files with a `videos` map that come with a ground truth."""

import json
import re
from collections.abc import Collection, Iterator, Sequence

from vosmeter_common.datasets.tree import Tree, name_of, parent_of
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols.units import Metadata

_USUAL_NAME = re.compile(r"(\w+_)?meta(_expressions\w*)?\.json")
_VIDEOS_MAP = re.compile(rb'"videos"\s*:\s*\{')
_HEAD_BYTES = 2**16
_LEVELS_BELOW, _LEVELS_ABOVE = 5, 3
# A folder with more subfolders than this holds videos, and one with more JSON files their masks.
_MOST_FOLDERS, _MOST_FILES = 12, 40
_NOT_SEARCHED = ("Annotations", "JPEGImages", "ImageSets")
_EXPRESSIONS_FOLDER = "meta_expressions"


def find_metadata(tree: Tree, top: str) -> list[Metadata]:
    """The metadata at `top` and in its wrapper folders, or else the nearest above that lists its videos.

    A file is the metadata itself, or stands for its folder, as a JSON file of masks does.
    """
    if tree.is_file(top):
        return list(read_metadata(tree, top)) or list(
            _in_folder(tree, parent_of(top)) if top.endswith(".json") else ()
        )
    folders = list(_folders_from(tree, top, _LEVELS_BELOW))
    found = [each for folder in folders for each in _in_folder(tree, folder)]
    names = {name_of(top), *(name for folder in folders for name in tree.listing(folder).folders)}
    names.update(tree.listing(f"{top}/Annotations").folders)
    if found := found + list(_of_split(tree, top)):
        return found
    for folder in _folders_above(tree, top):
        is_its_own = f"{folder}/Annotations" == top
        above = [each for each in _in_folder(tree, folder) if is_its_own or _mentions(each, names)]
        if above := above + list(_of_split(tree, folder)):
            return above
    return []


def chosen_metadata(candidates: Sequence[Metadata], folders: Collection[str]) -> Metadata:
    """The only one of a benchmark's files, or of several splits' the one whose videos are in `folders`."""
    fitting = [each for each in candidates if _mentions(each, folders)] or candidates
    if len(fitting) > 1:
        paths = ", ".join(each.path for each in fitting)
        raise refusal(Reason.BAD_LAYOUT, f"{len(fitting)} splits could be meant; pass one of {paths}")
    return fitting[0]


def split_folder(metadata: Metadata) -> str:
    """The folder that has the masks which a metadata file describes."""
    folder = parent_of(metadata.path)
    above = parent_of(folder)
    return f"{parent_of(above)}/{name_of(folder)}" if name_of(above) == _EXPRESSIONS_FOLDER else folder


def _mentions(metadata: Metadata, folders: Collection[str]) -> bool:
    return any(video.partition("/")[0] in folders for video in metadata.videos)


def _folders_from(tree: Tree, folder: str, levels: int) -> Iterator[str]:
    yield folder
    names = tree.listing(folder).folders
    for name in names if levels and len(names) <= _MOST_FOLDERS else ():
        if not name.startswith(_NOT_SEARCHED):
            yield from _folders_from(tree, f"{folder}/{name}", levels - 1)


def _folders_above(tree: Tree, top: str) -> Iterator[str]:
    for folder in dict.fromkeys([top, tree.real_path(top)]):
        for _ in range(_LEVELS_ABOVE):
            yield (folder := parent_of(folder))


def _of_split(tree: Tree, folder: str) -> Iterator[Metadata]:
    """The referring benchmarks keep a split's expressions in meta_expressions/SPLIT, beside SPLIT."""
    places = (
        f"{parent_of(each)}/{_EXPRESSIONS_FOLDER}/{name_of(each)}"
        for each in (folder, tree.real_path(folder))
    )
    if place := next(filter(tree.exists, places), None):
        yield from _in_folder(tree, place)


def _in_folder(tree: Tree, folder: str) -> Iterator[Metadata]:
    names = sorted(name for name in tree.listing(folder).files if name.endswith(".json"))
    for name in names if len(names) <= _MOST_FILES else filter(_USUAL_NAME.fullmatch, names):
        yield from read_metadata(tree, f"{folder}/{name}")


def read_metadata(tree: Tree, path: str) -> Iterator[Metadata]:
    """The file, if it is metadata. Other JSON files may be huge, so their start decides."""
    if not (_USUAL_NAME.fullmatch(name_of(path)) or _VIDEOS_MAP.search(tree.read_start(path, _HEAD_BYTES))):
        return
    text = tree.read(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(Reason.BAD_METADATA, f"it is cut short, or is not JSON ({error})", path=path) from None
    if isinstance(document, dict) and isinstance(document.get("videos"), dict):
        yield Metadata(path, document["videos"])
