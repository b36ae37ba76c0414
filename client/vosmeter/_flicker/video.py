"""A matte video, frame by frame. Needs OpenCV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.grouping import check_size

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mxf", ".webm")
# Lossy coding tints a grey matte a little. A picture has this much colour in this share of its pixels.
_COLOURFUL, _COLOURFUL_SHARE, _COLOUR_STRIDE = 48, 0.001, 4
_GREEN, _ALPHA = 1, 3


class MatteVideo:
    """The matte is the grey picture, or its alpha. Frames are numbered from 0."""

    def __init__(self, path: Path, *, alpha: bool) -> None:
        self._path, self._alpha = path, alpha
        if not path.is_file():
            raise self._refusal(Reason.NOT_FOUND, "there is no such file")
        try:
            import cv2
        except ImportError:
            cause = "reading a video needs OpenCV; install vosmeter with its extra, as 'vosmeter[vision]'"
            raise self._refusal(Reason.BAD_OPTION, cause) from None
        # FFmpeg would take a relative name with a colon in it for a protocol.
        capture: Any = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        self._capture = capture
        if not capture.isOpened():
            raise self._refusal(
                Reason.CORRUPT_MASK, "the video is truncated, or OpenCV cannot read its format"
            )
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)))
        if alpha:
            capture.set(cv2.CAP_PROP_FORMAT, cv2.CV_8UC4)
        self.fps: float = capture.get(cv2.CAP_PROP_FPS)
        self.stated_frames = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self._time_property = cv2.CAP_PROP_POS_MSEC

    def mattes(self) -> Iterator[NDArray[np.uint8]]:
        """Raises at the end if that came too early."""
        count, milliseconds, is_blank = 0, 0.0, True
        try:
            while (picture := self._capture.read()[1]) is not None:
                matte, milliseconds = self._matte(picture, count), self._capture.get(self._time_property)
                is_blank = is_blank and matte.min() == matte.max()
                yield matte
                count += 1
        finally:
            self._capture.release()
        # Some containers state only a duration. With a varying rate, the last frame's time is what tells.
        if not count or max(count, round(milliseconds * self.fps / 1000) + 1) < self.stated_frames:
            cause = (
                f"the video is truncated or corrupt: {count} of its {self.stated_frames} frames can be read"
            )
            raise self._refusal(Reason.CORRUPT_MASK, cause)
        if is_blank:
            other = "in the picture, leave out" if self._alpha else "the alpha, pass"
            raise self._refusal(
                Reason.BAD_OPTION, f"every frame is blank; if the matte is {other} --channel alpha"
            )

    def _matte(self, picture: NDArray[np.uint8], number: int) -> NDArray[np.uint8]:
        if self._alpha:
            if picture.shape[2] <= _ALPHA:
                cause = (
                    "this OpenCV reads no alpha from a video; upgrade it, or write the matte as a grey video"
                )
                raise self._refusal(Reason.BAD_OPTION, cause)
            return picture[..., _ALPHA]
        blue, green, red = np.moveaxis(picture[::_COLOUR_STRIDE, ::_COLOUR_STRIDE], 2, 0).astype(np.int16)
        if np.mean(np.maximum(abs(blue - green), abs(red - green)) > _COLOURFUL) > _COLOURFUL_SHARE:
            cause = (
                "this is a colour picture, not a grey matte; if the matte is the alpha, pass --channel alpha"
            )
            raise self._refusal(Reason.BAD_OPTION, cause, frame=number)
        return picture[..., _GREEN]

    def _refusal(self, reason: Reason, cause: str, **place: Any) -> VosmeterError:
        return refusal(reason, cause, path=str(self._path), **place)
