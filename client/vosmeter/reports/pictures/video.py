"""The video's frames, which are drawn behind the masks."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vosmeter_common.datasets import Dataset, Truth
from vosmeter_common.datasets.opening import open_tree
from vosmeter_common.datasets.sequences import FrameFolder
from vosmeter_common.datasets.tree import Tree, name_of
from vosmeter_common.errors import Reason, VosmeterError, refusal

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = "JPEG", "PNG", "WEBP", "BMP", "TIFF"


class Videos:
    """The pictures beside a ground truth, or those in `path`: a folder or zip with a folder for each video.

    Where there is only one video, `path` may also be that video's own folder.
    """

    def __init__(self, truth: Truth, path: str | os.PathLike[str] | None) -> None:
        sequences = {unit.video: name for name, unit in truth.units.items()}
        tree, top = (truth.dataset.tree, "") if path is None else _opened(path)
        self._tree: Tree | None = tree
        self._files: dict[str, dict[int, str]] = {}
        self.folders: list[str] = []
        """Those that are read."""
        if tree is None:
            return
        for video, name in sequences.items():
            # In a download of its own, JPEGImages is where it would be beside the truth.
            root = Dataset(f"{top}/{name_of(truth.dataset.path)}", dict, tree) if top else truth.dataset
            beside = root.video_frames(video)
            given = [f"{top}/{video}", *[top] * (len(sequences) == 1)] if top else []
            for folder in [beside.path, *given] if beside else given:
                if names := _by_frame(tree, folder, truth.sequences[name].frames, truth.frame_names(name)):
                    self._files[video] = {number: f"{folder}/{each}" for number, each in names.items()}
                    self.folders.append(folder)
                    break
        if top and not self._files:
            raise refusal(
                Reason.NOT_FOUND, f"it has no video frames, such as {min(sequences)}/00000.jpg", path=top
            )

    def picture(self, video: str, number: int, size: tuple[int, int]) -> "Image | None":
        """A frame in RGB, or None if it is missing or cannot be read.

        A JPEG that is much larger than `size`, a width and a height, is decoded smaller.
        """
        from PIL import Image

        if not (self._tree and (path := self._files.get(video, {}).get(number))):
            return None
        try:
            image = Image.open(io.BytesIO(self._tree.read(path)), formats=_FORMATS)
            image.draft("RGB", size)
            image.load()
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip to white
                return image.point(lambda value: value / 257).convert("RGB")
            return image if image.mode == "RGB" else image.convert("RGB")
        except (OSError, SyntaxError, ValueError, VosmeterError, Image.DecompressionBombError):
            return None  # it is only a backdrop, and no score rests on it


def fitted(width: int, height: int, longest_side: int) -> tuple[int, int]:
    """The width and height of a frame that is scaled to this longest side."""
    scale = longest_side / max(width, height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _opened(path: str | os.PathLike[str]) -> tuple[Tree, str]:
    if Path(path).is_file() and Path(path).suffix.lower() != ".zip":
        how = "ffmpeg -i VIDEO -start_number 0 FOLDER/%05d.jpg"
        raise refusal(Reason.BAD_OPTION, f"give the video as a folder of frames ({how})", path=str(path))
    return open_tree(path)


def _by_frame(tree: Tree, folder: str, frames: Sequence[int], frame_names: Sequence[str]) -> dict[int, str]:
    """The names of a folder's pictures, by the truth's frame numbers."""
    try:
        if frame_names:
            by_stem = {each.rpartition(".")[0]: each for each in tree.listing(folder).files}
            return {
                at: by_stem[stem] for at, stem in zip(frames, frame_names, strict=True) if stem in by_stem
            }
        names = FrameFolder(tree, folder).names
    except VosmeterError:
        return {}
    # One picture for each mask goes by the order, since FFmpeg counts from 1 where masks count from 0.
    return (
        dict(zip(frames, map(names.__getitem__, sorted(names)), strict=True))
        if len(names) == len(frames)
        else names
    )
