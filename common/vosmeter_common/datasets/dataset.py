"""A truth or a prediction: its sequences, and the files that lie beside them."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from vosmeter_common.datasets.sequences import FrameFolder, SequenceFiles
from vosmeter_common.datasets.tree import Tree, name_of, parent_of
from vosmeter_common.text import composed

_RESOLUTION = re.compile(r"[0-9]{3,4}p|full-resolution", re.IGNORECASE)


class Dataset:
    """`path` is the root that was found. `tree` reads what `beside` finds; masks in memory have none."""

    def __init__(
        self,
        path: str,
        find_sequences: Callable[[], Mapping[str, SequenceFiles]],
        tree: Tree | None = None,
        *,
        single: bool = False,
    ) -> None:
        self.path, self.tree = path, tree
        self.single = single
        """The user pointed at one sequence itself, whose name may then mean nothing, or at one video's."""
        self._find_sequences = find_sequences

    @cached_property
    def sequences(self) -> Mapping[str, SequenceFiles]:
        """The sequences by name, which is spelt the same whatever system made the folders."""
        found = self._find_sequences()
        named = {composed(name): files for name, files in found.items()}
        return named if len(named) == len(found) else found

    @cached_property
    def homes(self) -> tuple[str, ...]:
        """The folder of the sequences, and those above it as far as a DAVIS root, nearest first."""
        homes = []
        for path in (self.path, self.tree.real_path(self.path)) if self.tree else ():
            root = parent_of(path) if self.single else path
            homes += [root, parent_of(root)]
            if is_resolution(name_of(root)):
                homes.append(parent_of(parent_of(root)))
        return tuple(dict.fromkeys(homes))

    def beside(self, *names: str) -> str | None:
        """The path of the nearest file, or folder with content, that has one of these relative names."""
        tree = self.tree
        paths = (f"{home}/{name}" for home in self.homes for name in names)
        return next((path for path in paths if tree and tree.exists(path)), None)

    def video_frames(self, video: str) -> FrameFolder | None:
        """The pictures that a video's masks belong to, if the data set has them under JPEGImages."""
        root = parent_of(self.path) if self.single else self.path
        places = (f"JPEGImages/{name_of(root)}", "JPEGImages", "JPEGImages_24fps")
        folder = self.beside(*(f"{place}/{video}" for place in places))
        return FrameFolder(self.tree, folder) if self.tree and folder else None


def is_resolution(name: str) -> bool:
    """Whether a folder is named as a DAVIS root's `480p` or `Full-Resolution` is."""
    return _RESOLUTION.fullmatch(name) is not None
