"""Finds the sequences below a path, through any wrapper folders."""

import itertools
import os
from collections.abc import Collection, Sequence
from functools import partial

from vosmeter_common import limits
from vosmeter_common.datasets import other_layouts, peek
from vosmeter_common.datasets.dataset import Dataset, is_resolution
from vosmeter_common.datasets.masklets import Masklets, masklet_folders
from vosmeter_common.datasets.names import is_array_name, is_mask_name, is_number, is_stack_name
from vosmeter_common.datasets.nested import nested_dataset, own_folder, results_files, top_folders
from vosmeter_common.datasets.opening import open_tree
from vosmeter_common.datasets.sequences import FrameFolder, ObjectFolders, SequenceFiles
from vosmeter_common.datasets.tree import Tree, name_of, parent_of
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named

_NOT_MASKS = ("JPEGImages", "ImageSets")
_CANDIDATES_SHOWN = 20


def open_dataset(
    path: str | os.PathLike[str], *, protocol: str | None = None, expected: Collection[str] | None = None
) -> Dataset:
    """A folder, a zip, a DAVIS root, one sequence's own folder, a stack, a video or masklet JSON.

    `protocol` picks a DAVIS root's annotations. `expected` names the sequences that a prediction should have.
    """
    return only_dataset(datasets_in(*open_tree(path), protocol=protocol, expected=expected))


def datasets_in(
    tree: Tree, top: str, *, protocol: str | None = None, expected: Collection[str] | None = None
) -> list[Dataset]:
    """Every root below `top` that could be meant; at least one."""
    if top_folders(expected):
        return _nested_datasets(tree, top, _Search(tree, protocol, expected), expected or ())
    if tree.is_file(top) and is_stack_name(top):
        stacks = other_layouts.stacks_among(tree, parent_of(top), [name_of(top)])
        if not stacks:
            cause = "it holds no sequence of masks, which has the shape (frames, height, width)"
            raise refusal(Reason.BAD_LAYOUT, cause, path=top, advice="If it is one frame, give its folder.")
        return [Dataset(top, stacks.copy, tree, single=len(stacks) == 1)]
    if tree.is_file(top):
        video = Masklets(top, tree.read(top))
        return [Dataset(top, lambda: {video.name: video}, tree, single=True)]
    search = _Search(tree, protocol, expected)
    found = search.from_top(top) or masklet_folders(tree, search.visited.values())
    found = found or other_layouts.stack_folders(tree, search.visited.values())
    if not found:
        cause = "no masks were found; they are images named by frame, as in bear/00000.png"
        raise refusal(Reason.BAD_LAYOUT, cause, path=top)
    if len(found) > 1 and expected:
        found = [each for each in found if any(name in expected for name in each.sequences)] or found
    if len(found) > 1:
        found = [each for each in found if not _is_video_frames(tree, each)] or found
    return found


def _nested_datasets(tree: Tree, top: str, search: "_Search", expected: Collection[str]) -> list[Dataset]:
    found = search.roots(top, 0) or own_folder(tree, top, expected)
    if found := found or results_files(tree, search.visited.values()):
        return found
    cause = f"there is no results.json, and no folder of masks for any sequence, such as {min(expected)}"
    raise refusal(Reason.BAD_LAYOUT, cause, path=top)


def only_dataset(candidates: Sequence[Dataset]) -> Dataset:
    """The one candidate. Several are refused, with their paths."""
    if len(candidates) == 1:
        return candidates[0]
    paths = ", ".join(each.path for each in candidates[:_CANDIDATES_SHOWN])
    more = ", ..." if len(candidates) > _CANDIDATES_SHOWN else ""
    raise refusal(Reason.BAD_LAYOUT, f"{len(candidates)} folders could be meant; pass one of {paths}{more}")


class _Search:
    def __init__(self, tree: Tree, protocol: str | None, expected: Collection[str] | None) -> None:
        self._tree, self._expected = tree, expected
        self._top_folders = top_folders(expected)
        self._protocol = protocol_named(protocol or DEFAULT_PROTOCOL)
        self.visited: dict[str, str] = {}
        """By real path, so that a link to a folder already seen leads nowhere."""

    def from_top(self, top: str) -> list[Dataset]:
        files: SequenceFiles
        other_layouts.refuse_folder_for_each_frame(self._tree, top, self._folders(top))
        if self._holds_frames(top) and set(self._folders(top)).isdisjoint(self._expected or ()):
            files = FrameFolder(self._tree, top)
        elif self._object_names(top) and self._is_video(top, given=True):
            files = ObjectFolders(self._tree, top)
        else:
            return self.roots(top, 0)
        name = name_of(top).removesuffix(".zip")
        return [Dataset(top, lambda: {name: files}, self._tree, single=True)]

    def roots(self, folder: str, depth: int) -> list[Dataset]:
        real = self._tree.real_path(folder)
        if real in self.visited:
            return []
        self.visited[real] = folder
        if depth >= limits.MAX_NESTING or len(self.visited) > limits.MAX_FOLDERS:
            cause = (
                f"the search for masks ends at {limits.MAX_NESTING} levels and {limits.MAX_FOLDERS:,} folders"
            )
            raise refusal(Reason.ARCHIVE_TOO_LARGE, cause, path=folder)
        names = self._folders(folder)
        if self._top_folders.intersection(names):
            return [nested_dataset(self._tree, folder, self._expected or ())]
        annotations = self._annotations(names)
        if annotations and not self._holds_frames(f"{folder}/{annotations[0]}"):
            return [root for name in annotations for root in self.roots(f"{folder}/{name}", depth + 1)]
        resolutions = [f"{folder}/{name}" for name in names if is_resolution(name)]
        resolutions = [path for path in resolutions if self._folders(path) and not self._holds_frames(path)]
        if len(resolutions) > 1:
            # Only the one that is picked is ever listed.
            return [Dataset(path, partial(self._sequences, path), self._tree) for path in resolutions]
        sequences = {} if self._top_folders else self._sequences(folder)
        found = [Dataset(folder, lambda: sequences, self._tree)] if sequences else []
        deeper = (self.roots(f"{folder}/{name}", depth + 1) for name in names if name not in sequences)
        return found + [root for roots in deeper for root in roots]

    def _sequences(self, folder: str) -> dict[str, SequenceFiles]:
        paths = {name: f"{folder}/{name}" for name in self._folders(folder)}
        found: dict[str, SequenceFiles] = {
            name: FrameFolder(self._tree, path) for name, path in paths.items() if self._holds_frames(path)
        }
        nested = [name for name, path in paths.items() if name not in found and self._object_names(path)]
        for path in (folder, *(paths[name] for name in nested)):
            other_layouts.refuse_folder_for_each_frame(self._tree, path, self._folders(path))
        for name in nested:
            if (len(nested) > 1 and self._expected is None) or self._is_video(paths[name], given=False):
                found[name] = ObjectFolders(self._tree, paths[name])
        subfolders = {
            name: [each for each in self._folders(path) if self._holds_frames(f"{path}/{each}")]
            for name, path in paths.items()
            if name not in found and name not in nested
        }
        if not found or self._expected is not None:
            found |= other_layouts.masks_in_subfolders(self._tree, folder, subfolders, self._expected)
        if found:
            found = self._stacks_beside(folder, found) | found
            # An empty folder is a sequence that lost its masks, and must not drop out unseen.
            empty = [name for name, path in paths.items() if not any(self._tree.listing(path))]
            found |= {name: FrameFolder(self._tree, paths[name]) for name in empty}
        return dict(sorted(found.items()))

    def _stacks_beside(self, folder: str, found: Collection[str]) -> dict[str, SequenceFiles]:
        """Beside folders of frames, a video is a clip to watch unless a sequence of its name is expected."""
        stems = {name: name.rpartition(".")[0] for name in self._tree.listing(folder).files}
        names = [
            name
            for name, stem in stems.items()
            if stem not in found
            and (is_array_name(name) if self._expected is None else stem in self._expected)
        ]
        stacks: dict[str, SequenceFiles] = {}
        for name in names:
            try:
                stacks |= other_layouts.stacks_among(self._tree, folder, [name])
            except VosmeterError as error:
                if self._expected is not None or error.reason is not Reason.BAD_ARRAY:  # as for a pickle
                    raise
        return stacks

    def _folders(self, folder: str) -> list[str]:
        return [name for name in self._tree.listing(folder).folders if not name.startswith(_NOT_MASKS)]

    def _annotations(self, names: list[str]) -> list[str]:
        for name in (self._protocol.annotations, "Annotations"):
            if name in names:
                return [name]
        return [name for name in names if name.startswith("Annotations_")]

    def _holds_frames(self, folder: str) -> bool:
        """More masks than folders: a plot beside the sequences does not make their root a sequence."""
        folders, files = self._tree.listing(folder)
        names = list(itertools.islice(filter(is_mask_name, files), len(folders) + 1))
        if len(names) <= len(folders):
            return False
        return not (is_stack_name(names[0]) and other_layouts.are_stacks(self._tree, folder, files))

    def _object_names(self, folder: str) -> list[str]:
        """The folders of frames in `folder`, if all are named by numbers."""
        names = self._folders(folder)
        if not any(map(is_number, names)):
            return []
        names = [name for name in names if self._holds_frames(f"{folder}/{name}")]
        return names if all(map(is_number, names)) else []

    def _is_video(self, folder: str, *, given: bool) -> bool:
        """Whether the numbered folders in `folder` are one video's objects, and not numbered sequences."""
        names = self._object_names(folder)
        if self._expected is not None:
            return name_of(folder) in self._expected or not any(name in self._expected for name in names)
        if not self._protocol.labels.keeps_overlaps and (
            self._protocol.labels.merges  # which would merge the sequences into one object
            or (given and "000" not in names)
            or name_of(folder).startswith("Annotations")
            or is_resolution(name_of(folder))
        ):
            return False
        objects = [FrameFolder(self._tree, f"{folder}/{name}") for name in names]
        one_size = len({peek.size_of(each) for each in objects} - {None}) <= 1
        return one_size and all(len(values) <= 1 for each in objects for values in peek.values_in(each))


def _is_video_frames(tree: Tree, dataset: Dataset) -> bool:
    if is_resolution(name_of(dataset.path)):
        return False
    first = next(iter(dataset.sequences.values()), None)
    return first is not None and other_layouts.holds_jpegs(tree, first.path)
