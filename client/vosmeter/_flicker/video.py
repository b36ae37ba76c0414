"""A matte video, frame by frame. Needs OpenCV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.datasets.videos import GREEN, Video, is_colourful
from vosmeter_common.errors import Reason

_COLOUR_STRIDE, _ALPHA = 4, 3
_ALPHA_ADVICE = "If the matte is the alpha, pass `--channel alpha`."


class MatteVideo(Video):
    """A video whose matte is the grey picture, or its alpha. Frames are numbered from 0."""

    def __init__(self, path: Path, *, alpha: bool) -> None:
        super().__init__(path, alpha=alpha)
        self._alpha = alpha

    def mattes(self) -> Iterator[NDArray[np.uint8]]:
        """Each frame's matte. Raises at the end if that came too early, or if all were blank."""
        is_blank = True
        for number, picture in enumerate(self.pictures()):
            matte = self._matte(picture, number)
            is_blank = is_blank and matte.min() == matte.max()
            yield matte
        if is_blank:
            advice = "If the matte is in the picture, give no channel." if self._alpha else _ALPHA_ADVICE
            raise self.refusal(Reason.BAD_OPTION, "every frame is blank", advice=advice)

    def _matte(self, picture: NDArray[np.uint8], number: int) -> NDArray[np.uint8]:
        if self._alpha:
            if picture.shape[2] <= _ALPHA:
                cause = (
                    "this OpenCV reads no alpha from a video; upgrade it, or write the matte as a grey video"
                )
                raise self.refusal(Reason.BAD_OPTION, cause)
            return picture[..., _ALPHA]
        if is_colourful(picture[::_COLOUR_STRIDE, ::_COLOUR_STRIDE]):
            cause = "this is a colour picture, not a grey matte"
            raise self.refusal(Reason.BAD_OPTION, cause, frame=number, advice=_ALPHA_ADVICE)
        return picture[..., GREEN]
