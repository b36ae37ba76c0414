"""A video file, frame by frame. Needs OpenCV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.grouping import check_size

# Lossy coding tints a grey picture a little. A coloured one has this much colour in this share of its pixels.
_COLOURFUL, _COLOURFUL_SHARE = 48, 0.001
GREEN = 1


class Video:
    """A video that is open for reading. With `alpha`, its pictures have that fourth channel."""

    def __init__(self, path: Path, *, alpha: bool = False) -> None:
        self._path = path
        if not path.is_file():
            raise self.refusal(Reason.NOT_FOUND, "there is no such file")
        try:
            import cv2
        except ImportError:
            cause = "reading a video needs OpenCV; install vosmeter with its extra, as 'vosmeter[vision]'"
            raise self.refusal(Reason.BAD_OPTION, cause) from None
        # FFmpeg would take a relative name with a colon in it for a protocol.
        capture: Any = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        self._capture = capture
        if not capture.isOpened():
            raise self.refusal(
                Reason.CORRUPT_MASK, "the video is truncated, or OpenCV cannot read its format"
            )
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)))
        if alpha:
            capture.set(cv2.CAP_PROP_FORMAT, cv2.CV_8UC4)
        self.fps: float = capture.get(cv2.CAP_PROP_FPS)
        self.stated_frames = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
        self.is_yuv = capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == int.from_bytes(b"I420", "little")
        """It has the usual coding, which does not keep a pixel's exact value."""
        self._time_property = cv2.CAP_PROP_POS_MSEC

    def pictures(self) -> Iterator[NDArray[np.uint8]]:
        """Each frame as (height, width, channels), blue first. Raises at the end if that came too early."""
        count, milliseconds = 0, 0.0
        try:
            while (picture := self._capture.read()[1]) is not None:
                milliseconds = self._capture.get(self._time_property)
                yield picture
                count += 1
        finally:
            self._capture.release()
        # Some containers state only a duration. With a varying rate, the last frame's time is what tells.
        if not count or max(count, round(milliseconds * self.fps / 1000) + 1) < self.stated_frames:
            cause = (
                f"the video is truncated or corrupt: {count} of its {self.stated_frames} frames can be read"
            )
            raise self.refusal(Reason.CORRUPT_MASK, cause)

    def refusal(self, reason: Reason, cause: str, **place: Any) -> VosmeterError:
        """An error that names this file."""
        return refusal(reason, cause, path=str(self._path), **place)


def is_colourful(picture: NDArray[np.uint8], share: float = _COLOURFUL_SHARE) -> bool:
    """Whether more than this share of a frame's pixels are too far from grey for lossy coding to explain."""
    blue, green, red = np.moveaxis(picture, 2, 0).astype(np.int16)
    return bool(np.mean(np.maximum(abs(blue - green), abs(red - green)) > _COLOURFUL) > share)
