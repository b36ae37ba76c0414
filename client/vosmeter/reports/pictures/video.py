"""The video's frames, which are drawn behind the masks."""

import io
import os
from typing import TYPE_CHECKING

from vosmeter_common.datasets import Dataset
from vosmeter_common.datasets.sequences import FrameFolder
from vosmeter_common.datasets.tree import open_tree
from vosmeter_common.errors import Reason, VosmeterError, refusal

if TYPE_CHECKING:
    from PIL.Image import Image


class Videos:
    """The pictures beside a ground truth, or those in `path`: a folder or zip with a folder for each video.

    Where there is only one video, `path` may also be that video's own folder.
    """

    def __init__(self, truth: Dataset, path: str | os.PathLike[str] | None, names: set[str]) -> None:
        if path is None:
            found = {name: truth.video_frames(name) for name in names}
        else:
            tree, top = open_tree(path)
            root = Dataset(f"{top}/{truth.path.rpartition('/')[2]}", dict, tree)
            found = {
                name: _first(FrameFolder(tree, f"{top}/{name}"), root.video_frames(name)) for name in names
            }
            if len(names) == 1:
                found = {name: _first(each, FrameFolder(tree, top)) for name, each in found.items()}
        self._folders = {name: each for name, each in found.items() if each and _first(each)}
        if path is not None and not self._folders:
            cause = f"it has no video frames, such as {min(names)}/00000.jpg"
            raise refusal(Reason.NOT_FOUND, cause, path=os.fspath(path))

    @property
    def paths(self) -> list[str]:
        """The folders that are read."""
        return [each.path for each in self._folders.values()]

    def __contains__(self, video: str) -> bool:
        return video in self._folders

    def picture(self, video: str, number: int, size: tuple[int, int]) -> "Image | None":
        """A frame in RGB, scaled to a width and a height. None if it is missing or cannot be read."""
        from PIL import Image

        folder = self._folders.get(video)
        if folder is None or number not in folder.names:
            return None
        try:
            image = Image.open(io.BytesIO(folder.file(number).data), formats=["JPEG", "PNG"])
            image.draft("RGB", size)
            in_colour = image if image.mode == "RGB" else image.convert("RGB")
            return in_colour.resize(size, Image.Resampling.BILINEAR)
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            return None  # it is only a backdrop, and no score rests on it


def fitted(width: int, height: int, longest_side: int) -> tuple[int, int]:
    """The width and height of a frame that is scaled to this longest side."""
    scale = longest_side / max(width, height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _first(*folders: FrameFolder | None) -> FrameFolder | None:
    """The first that has numbered pictures."""
    for folder in folders:
        try:
            if folder and folder.names:
                return folder
        except VosmeterError:
            continue
    return None
