"""A video of the truth and the methods side by side, with each frame's scores. Needs OpenCV."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vosmeter.files.streaming import OnProgress
from vosmeter.reports.pictures.masks import FrameMasks
from vosmeter.reports.pictures.prefetching import prefetched
from vosmeter.reports.render.lettering import label, legend, line_height
from vosmeter.reports.render.painting import Pixels, Size
from vosmeter.reports.render.scene import TRUTH, Scene
from vosmeter_common.errors import Reason, refusal

# OpenCV's wheels have no encoder for H.264.
CODECS = {".mp4": "mp4v", ".webm": "VP80", ".avi": "MJPG"}
_INK, _PAPER = (235, 238, 243), (44, 50, 60)
_GAP, _SCREEN_WIDTH = 3, 1920
_FRAMES_AHEAD = 4


def opencv() -> Any:
    """The module `cv2`, or an error that says how to get it."""
    try:
        import cv2
    except ImportError:
        cause = "a clip needs OpenCV; install vosmeter with its extra, as 'vosmeter[vision]'"
        raise refusal(Reason.BAD_OPTION, cause) from None
    return cv2


def widest_panel(panels: int) -> int:
    """The width at which a clip of so many panels is as wide as a Full HD screen."""
    return (_SCREEN_WIDTH + _GAP) // _columns(panels) - _GAP


def scale(picture: Image.Image, size: Size) -> Pixels:
    """A picture scaled by OpenCV, which takes a third of Pillow's time."""
    return np.asarray(picture if picture.size == size else opencv().resize(np.asarray(picture), size))


def write_clip(
    scene: Scene, numbers: Sequence[int], path: Path, fps: float, progress: OnProgress | None
) -> None:
    """Write these frames in the format of the path's ending."""
    cv2, layout = opencv(), _Layout(scene)
    codec = cv2.VideoWriter_fourcc(*CODECS[path.suffix.lower()])
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, fps, layout.size)
    if not writer.isOpened():
        _check_room(path)
        cause = f"this OpenCV cannot write {path.suffix} at {layout.size[0]}×{layout.size[1]}"
        raise refusal(Reason.BAD_OPTION, f"{cause}; choose another ending or a smaller size")
    try:
        for done, frame in enumerate(layout.frames(numbers), 1):
            writer.write(frame)
            if progress:
                progress(done, len(numbers))
    finally:
        writer.release()
    _check_room(path)
    written = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    count = written.get(cv2.CAP_PROP_FRAME_COUNT)
    written.release()
    if count < len(numbers):
        raise OSError("OpenCV did not write the whole clip; is the disk full?")


def _check_room(path: Path) -> None:
    """Raise the error of a full disk. OpenCV's writer reports none, and a cut WebM keeps its frame count."""
    with path.open("ab") as file:
        size = file.tell()
        file.write(bytes(4096))  # more than a last block can hold
        file.truncate(size)


def _columns(panels: int) -> int:
    return panels if panels <= 3 else math.ceil(math.sqrt(panels))


class _Layout:
    """Up to three panels stand in a row, and more in a grid. Each has its name and scores above it."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        (width, height), names = scene.size, [TRUTH, *scene.names]
        self._font_size = size = max(width // 36, 8)
        self._line = line = line_height(size)
        columns = _columns(len(names))
        self._places = [
            (index % columns * (width + _GAP), index // columns * (line + height))
            for index in range(len(names))
        ]
        whole, self._bottom = columns * (width + _GAP) - _GAP, self._places[-1][1] + line + height
        key = legend(scene.legend, size, whole // 2, _INK, _PAPER)
        # Codecs need even sides.
        self.size = whole + whole % 2, self._bottom + self._bottom % 2 + key.height
        blank = Image.new("RGB", self.size, _PAPER)
        blank.paste(key, (whole - key.width, self._bottom))
        self._number_room = 9 * size
        title = label(
            scene.title, size, max(whole - key.width - self._number_room - 2 * size, 1), _INK, _PAPER
        )
        blank.paste(title, (self._number_room + size, self._bottom))
        for name, (left, top) in zip(names, self._places, strict=True):
            blank.paste(label(name, size, width // 2 - size, _INK, _PAPER), (left + size // 2, top))
        self._blank = np.asarray(blank)

    def frames(self, numbers: Sequence[int]) -> Iterator[Pixels]:
        """Each frame in BGR. Other threads paint the next ones while the caller encodes."""
        frames = zip(numbers, self._scene.masks(numbers), strict=True)
        return prefetched(lambda each: self._frame(*each), frames, ahead=_FRAMES_AHEAD)

    def _frame(self, number: int, masks: Sequence[FrameMasks]) -> Pixels:
        cv2, frame, size, width = opencv(), self._blank.copy(), self._font_size, self._scene.size[0]
        _paste(
            frame, label(f"frame {number}", size, self._number_room, _INK, _PAPER), size // 2, self._bottom
        )
        for (left, top), (pixels, scores) in zip(
            self._places, self._scene.panels(number, masks), strict=True
        ):
            text = label(scores, size, width // 2, _INK, _PAPER)
            _paste(frame, text, left + width - text.width - size // 2, top)
            _paste(frame, pixels, left, top + self._line)
        return np.asarray(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))


def _paste(frame: Pixels, picture: Pixels | Image.Image, left: int, top: int) -> None:
    pixels = np.asarray(picture)
    region = frame[top : top + pixels.shape[0], left : left + pixels.shape[1]]
    region[:] = pixels[:, : region.shape[1]]
