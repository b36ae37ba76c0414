"""One sequence's masks, as they are stored."""

import abc
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from vosmeter_common import limits
from vosmeter_common.datasets.names import is_number, name_like, numbered
from vosmeter_common.datasets.tree import Tree
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks, ObjectMasks, Png
from vosmeter_common.results import frame_name


class SequenceFiles(abc.ABC):
    """Nothing is listed or read before it is needed, so any member may raise a `VosmeterError`."""

    def __init__(self, path: str) -> None:
        self.path = path

    @property
    @abc.abstractmethod
    def frames(self) -> tuple[int, ...]:
        """The frame numbers, rising."""

    @property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        """By id, each object's own frames. Empty where a frame is one label map."""
        return {}

    def aligned(self, frames: Sequence[int], frame_names: Sequence[str]) -> "SequenceFiles":
        """These masks under the truth's frame numbers, if they have none of their own.

        `frame_names` names each frame's file where the names hold no usable numbers, and is otherwise empty.
        """
        return self

    @abc.abstractmethod
    def read(self, number: int) -> Masks:
        """One of `frames`, still encoded. Safe from several threads."""

    @abc.abstractmethod
    def path_of(self, number: int, object_id: int | None = None) -> str:
        """Where that frame is, or would be."""


class FrameFolder(SequenceFiles):
    """`video/frame.png`"""

    def __init__(self, tree: Tree, path: str) -> None:
        super().__init__(path)
        self._tree = tree

    @cached_property
    def names(self) -> dict[int, str]:
        """The files' names, by frame number."""
        return numbered(self._tree.listing(self.path).files, self.path)

    @cached_property
    def frames(self) -> tuple[int, ...]:
        return tuple(sorted(self.names))

    def aligned(self, frames: Sequence[int], frame_names: Sequence[str]) -> SequenceFiles:
        stems = dict(zip(frames, frame_names, strict=False))
        return NamedFrames(self._tree, self.path, stems) if stems else self

    def file(self, number: int) -> Png:
        """One frame's bytes, whatever their format."""
        return Png(self._tree.read(f"{self.path}/{self.names[number]}"))

    def mask(self, number: int) -> Mask:
        """One frame, from a file in any format."""
        file = self.file(number)
        if file.data.startswith(b"\x89PNG"):
            return file
        from vosmeter_common.masks.images import mask_of_file

        try:
            return mask_of_file(file.data)
        except VosmeterError as error:
            raise error_of([replace(error.problems[0], path=self.path_of(number))]) from None

    def read(self, number: int) -> Masks:
        return LabelMap(self.mask(number))

    def path_of(self, number: int, object_id: int | None = None) -> str:
        if number in self.names:
            return f"{self.path}/{self.names[number]}"
        if not self.frames:
            return f"{self.path}/{frame_name(number)}.png"
        return f"{self.path}/{name_like(self.names[self.frames[0]], self.frames[0], number)}"


class NamedFrames(FrameFolder):
    """A folder of PNG files whose names, given without the ending, do not tell their frame numbers."""

    def __init__(self, tree: Tree, path: str, stems: Mapping[int, str]) -> None:
        super().__init__(tree, path)
        self._wanted = {number: f"{stem}.png" for number, stem in stems.items()}

    @cached_property
    def names(self) -> dict[int, str]:
        found = set(self._tree.listing(self.path).files)
        return {number: name for number, name in self._wanted.items() if name in found}

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return f"{self.path}/{self._wanted[number]}"


class ObjectFolders(SequenceFiles):
    """`video/object/frame.png`"""

    def __init__(self, tree: Tree, path: str) -> None:
        super().__init__(path)
        self._tree = tree

    @cached_property
    def objects(self) -> dict[int, FrameFolder]:
        """Each object's folder, by its id."""
        objects: dict[int, FrameFolder] = {}
        for name in filter(is_number, self._tree.listing(self.path).folders):
            folder = FrameFolder(self._tree, f"{self.path}/{name}")
            if int(name) in objects:
                cause = f"{objects[int(name)].path} is object {int(name)} too; keep one folder an object"
                raise refusal(Reason.BAD_LAYOUT, cause, path=folder.path)
            if int(name) > limits.MAX_ID:
                raise refusal(Reason.BAD_LAYOUT, f"ids go up to {limits.MAX_ID}", path=folder.path)
            objects[int(name)] = folder
        return objects

    @cached_property
    def frames(self) -> tuple[int, ...]:
        return tuple(sorted(set().union(*self.object_frames.values())))

    @cached_property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        return {object_id: folder.frames for object_id, folder in self.objects.items()}

    def read(self, number: int) -> Masks:
        return ObjectMasks(
            {each: folder.mask(number) for each, folder in self.objects.items() if number in folder.names}
        )

    def path_of(self, number: int, object_id: int | None = None) -> str:
        if object_id is None:
            paths = [folder.path_of(number) for folder in self.objects.values() if number in folder.names]
            return paths[0] if len(paths) == 1 else f"{self.path}/*/{frame_name(number)}.png"
        absent = FrameFolder(self._tree, f"{self.path}/{object_id:03d}")
        return self.objects.get(object_id, absent).path_of(number)
