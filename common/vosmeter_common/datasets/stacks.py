"""A whole sequence in one file: a stack in `.npy` or `.npz`, a TIFF of many pages, or a video."""

import io
import itertools
import math
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common import limits
from vosmeter_common.datasets.names import is_array_name, is_video_name, numbered
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.tree import FolderTree, Tree, name_of
from vosmeter_common.datasets.videos import GREEN, Video, is_colourful
from vosmeter_common.errors import Reason, VosmeterError, error_of, refusal
from vosmeter_common.masks.decoded import WHITE
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks
from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.images import (
    array_header,
    mask_of_array,
    mask_of_image,
    opened_image,
    refusing_damage,
)

_HEADER_BYTES = 2**14


class Stack(SequenceFiles):
    """The frames of one file, which is read once. Without `numbers` they are numbered by their position."""

    def __init__(
        self, path: str, load: Callable[[], Iterable[Mask]], numbers: Sequence[int] | None = None
    ) -> None:
        super().__init__(path)
        self._load, self._numbers = load, numbers

    @cached_property
    def _masks(self) -> dict[int, Mask]:
        try:
            with refusing_damage("file"):
                masks = list(itertools.islice(self._load(), limits.MAX_FRAMES + 1))
        except VosmeterError as error:
            raise error_of([replace(error.problems[0], path=self.path)]) from None
        return dict(zip(self._numbers or itertools.count(), masks, strict=False))

    @cached_property
    def frames(self) -> tuple[int, ...]:
        return tuple(sorted(self._masks))

    def aligned(self, frames: Sequence[int], frame_names: Sequence[str]) -> SequenceFiles:
        if self._numbers is not None or not frames:
            return self
        if len(self._masks) == len(frames):
            return Stack(self.path, self._masks.values, frames)
        if len(self._masks) <= frames[-1] or frame_names:
            cause = f"it has {len(self._masks)} frames and the truth {len(frames)}, so they cannot be paired"
            raise refusal(Reason.BAD_LAYOUT, cause, path=self.path, advice="Save a mask for every frame.")
        return self

    def read(self, number: int) -> Masks:
        return LabelMap(self._masks[number])

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self.path


def stacks_in(tree: Tree, path: str) -> dict[str, SequenceFiles]:
    """The sequences in a file, by name. None in a file that holds one frame, or arrays of another kind."""
    name = name_of(path).rpartition(".")[0]
    if is_video_name(path):
        return {name: Stack(path, partial(_video_masks, tree, path))}
    try:
        with refusing_damage("file"):
            return _array_stacks(tree, path, name) if is_array_name(path) else _page_stacks(tree, path, name)
    except VosmeterError as error:
        raise error_of([replace(error.problems[0], path=path)]) from None


def _array_stacks(tree: Tree, path: str, name: str) -> dict[str, SequenceFiles]:
    if path.lower().endswith(".npy"):
        is_stack = _is_stack(io.BytesIO(tree.read_start(path, _HEADER_BYTES)))
        return {name: Stack(path, lambda: _array_masks(_whole(tree, path)))} if is_stack else {}
    with zipfile.ZipFile(_whole(tree, path)) as archive:
        members = [each for each in archive.namelist() if each.endswith(".npy")]
        stacked = [each for each in members if _is_stack(archive.open(each))]
    if stacked:
        stacks = {each[:-4]: Stack(path, partial(_member_masks, tree, path, [each])) for each in stacked}
        return dict(stacks) if len(stacks) > 1 else {name: stacks.popitem()[1]}
    frames = dict(sorted(numbered(members, path).items())) if len(members) > 1 else {}
    return (
        {name: Stack(path, partial(_member_masks, tree, path, frames.values()), list(frames))}
        if frames
        else {}
    )


def _is_stack(file: IO[bytes]) -> bool:
    shape, _, dtype = array_header(file)
    is_picture = len(shape) == 3 and shape[2] in (3, 4) and dtype == np.uint8
    return sum(side > 1 for side in shape) >= 3 and not is_picture


def _whole(tree: Tree, path: str) -> IO[bytes]:
    _check_bytes(size := tree.size_of(path))
    return io.BytesIO(tree.read_start(path, size))


def _check_bytes(size: int) -> None:
    if size > limits.MAX_STACK_BYTES:
        cause = f"it holds {size:,} bytes; the limit for a sequence in one file is {limits.MAX_STACK_BYTES:,}"
        raise refusal(Reason.MASK_TOO_LARGE, cause, advice="Save a file for each frame.")


def _member_masks(tree: Tree, path: str, members: Iterable[str]) -> Iterator[Mask]:
    with zipfile.ZipFile(_whole(tree, path)) as archive:
        for member in members:
            yield from _array_masks(archive.open(member))


def _array_masks(file: IO[bytes]) -> Iterator[Mask]:
    """The frames of a stack, or else the one frame."""
    shape, _, dtype = array_header(file)
    _check_bytes(math.prod(shape) * dtype.itemsize)
    file.seek(0)
    is_stack = _is_stack(file)
    file.seek(0)
    array: NDArray[Any] = np.lib.format.read_array(file, allow_pickle=False)
    while is_stack and len(array) == 1:
        array = array[0]
    return map(mask_of_array, array if is_stack else [array])


def _page_stacks(tree: Tree, path: str, name: str) -> dict[str, SequenceFiles]:
    def pages() -> Iterator[Mask]:
        from PIL import ImageSequence

        for page in ImageSequence.Iterator(opened_image(_whole(tree, path).read())):
            check_size(page.height, page.width)
            yield mask_of_image(page)

    has_pages = getattr(opened_image(_whole(tree, path).read()), "is_animated", False)
    return {name: Stack(path, pages)} if has_pages else {}


def _video_masks(tree: Tree, path: str) -> Iterator[Mask]:
    with tempfile.TemporaryDirectory() as folder:
        on_disk = Path(path)
        if not isinstance(tree, FolderTree):
            (on_disk := Path(folder, f"video{on_disk.suffix}")).write_bytes(_whole(tree, path).read())
        video, brightest = Video(on_disk), 0
        for picture in video.pictures():
            brightest = max(brightest, int(picture.max()))
            yield mask_of_array(picture[..., ::-1] if is_colourful(picture, share=0) else picture[..., GREEN])
        if video.is_yuv and 0 < brightest <= WHITE // 2:
            cause = f"its coding is lossy, so its dark greys, up to {brightest}, are no longer ids"
            raise refusal(Reason.NOT_LABELS, cause, advice="Use PNG files, or the codec FFV1.")
