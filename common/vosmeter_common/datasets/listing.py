"""A ground truth's files, as protocols are shown them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from vosmeter_common.datasets import peek
from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.metadata import read_metadata
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.sets import text_lines
from vosmeter_common.datasets.tree import Tree, name_of, parent_of
from vosmeter_common.protocols.units import ImageSet, Metadata, TruthListing

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class FileListing(TruthListing):
    """The listing of some of a data set's videos."""

    dataset: Dataset
    videos: Collection[str] = ()
    metadata: Sequence[Metadata] = ()
    predicted_folders: Collection[str] = ()
    image_set: ImageSet | None = None
    may_be_binary: bool = True
    passed_over: Sequence[Metadata] = ()
    """Metadata of the same masks that was not chosen, as that of another edition."""
    _read: dict[str, Any] = field(default_factory=dict, init=False)
    """The files beside the truth that were asked for, since every video asks again."""

    @property
    def is_in_memory(self) -> bool:
        return self.dataset.tree is None

    def is_below(self, folder_name: str | None) -> bool:
        return any(name_of(home) == folder_name for home in self.dataset.homes)

    def first_file(self, video: str) -> str:
        files = self.dataset.sequences[video]
        return name_of(files.path_of(files.frames[0])) if files.frames else ""

    def has_object_masks(self, video: str) -> bool:
        return bool(self.dataset.sequences[video].object_frames)

    def folders_of(self, video: str) -> Mapping[str, str]:
        files, tree = self.dataset.sequences.get(video), self.dataset.tree
        return (
            {name: f"{files.path}/{name}" for name in tree.listing(files.path).folders}
            if files and tree
            else {}
        )

    def predicted_in_videos(self) -> set[str]:
        videos = set(self.dataset.sequences).union(*(each.videos for each in self.metadata))
        return {name_of(each) for each in self.predicted_folders if parent_of(each) in videos}

    def looks_binary(self) -> bool:
        masks = [self.dataset.sequences[name] for name in self.videos]
        return bool(masks) and self.may_be_binary and is_binary(masks, throughout=False)

    def inside(self, name: str) -> str | None:
        path, tree = f"{self.dataset.path}/{name}", self.dataset.tree
        return path if tree and tree.exists(path) else None

    def find(self, *names: str) -> str | None:
        return self.dataset.beside(*names)

    def metadata_beside(self, name: str) -> Metadata | None:
        return self._beside(name, lambda tree, path: next(read_metadata(tree, path), None))

    def lines(self, name: str) -> list[str] | None:
        return self._beside(name, lambda tree, path: text_lines(tree.read(path), path))

    def _beside(self, name: str, parse: Callable[[Tree, str], Parsed]) -> Parsed | None:
        if name not in self._read and (tree := self.dataset.tree):
            homes = [*self.dataset.homes, *(parent_of(each.path) for each in self.metadata)]
            paths = (f"{folder}/{name}" for folder in (*homes, *map(parent_of, homes)))
            self._read[name] = next((parse(tree, path) for path in paths if tree.is_file(path)), None)
        return self._read.get(name)


def is_binary(sequences: Iterable[SequenceFiles], *, throughout: bool) -> bool:
    """Whether the masks hold no value but 0 and 255: all of them, or a few of each sequence."""
    frames = (values for files in sequences for values in peek.values_in(files, throughout=throughout))
    return all(values in ([], [255]) for values in frames)
