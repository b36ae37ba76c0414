"""One object's truth and prediction in one picture."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageEnhance, ImageFilter

from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table

# They stay apart for readers who are colour-blind.
LEGEND = {
    "in both": (225, 232, 240),
    "missed: truth only": (30, 144, 255),
    "extra: prediction only": (255, 122, 26),
}
_LONGEST_SIDE = 560
_MAX_ZOOM = 5
_MARGIN = 1.3
_BACKDROP = (24, 30, 40)
_Box = tuple[int, int, int, int]


def overlay(truth: Int32Table, prediction: Int32Table, height: int, width: int, video: bytes | None) -> bytes:
    """A JPEG of the part of the frame that holds the two masks, which are given as runs."""
    box = _view(np.concatenate([truth, prediction]), height, width)
    scale = _LONGEST_SIDE / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    background = _video_frame(video, box, (width, height), size)
    picture = background or Image.new("RGB", size, _BACKDROP)
    in_truth, predicted = _painted(truth, box), _painted(prediction, box)
    regions = in_truth & predicted, in_truth & ~predicted, predicted & ~in_truth
    for region, colour in zip(regions, LEGEND.values(), strict=True):
        cover = Image.fromarray(region.astype(np.uint8) * 255).resize(size, Image.Resampling.BOX)
        rim = ImageChops.subtract(cover, cover.filter(ImageFilter.MinFilter(3)))
        fill = Image.blend(Image.new("L", size), cover, 0.55 if background else 0.8)
        picture.paste(colour, mask=ImageChops.lighter(rim, fill))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85, subsampling=0)
    return file.getvalue()


def _view(runs: Int32Table, height: int, width: int) -> _Box:
    """Left, top, right and bottom of a box around the runs, in the frame's proportions."""
    if not len(runs):
        return 0, 0, width, height
    top, bottom = int(runs[:, ROW].min()), int(runs[:, ROW].max()) + 1
    left, right = int(runs[:, START].min()), int(runs[:, STOP].max())
    share = min(1, max(_MARGIN * (bottom - top) / height, _MARGIN * (right - left) / width, 1 / _MAX_ZOOM))

    def span(low: int, high: int, whole: int) -> tuple[int, int]:
        length = max(round(share * whole), high - low)
        start = min(max((low + high - length) // 2, 0), whole - length)
        return start, start + length

    (left, right), (top, bottom) = span(left, right, width), span(top, bottom, height)
    return left, top, right, bottom


def _painted(runs: Int32Table, box: _Box) -> NDArray[np.bool_]:
    left, top, right, bottom = box
    edges = np.zeros((bottom - top, right - left + 1), np.int8)
    edges[runs[:, ROW] - top, runs[:, START] - left] = 1
    edges[runs[:, ROW] - top, runs[:, STOP] - left] = -1
    return edges.cumsum(axis=1, dtype=np.int8)[:, :-1].astype(np.bool_)


def _video_frame(
    data: bytes | None, box: _Box, frame: tuple[int, int], size: tuple[int, int]
) -> Image.Image | None:
    """Greyed and dimmed, so that only the masks have colour. It need not have the masks' resolution."""
    if data is None:
        return None
    try:
        with Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]) as image:
            across, down = image.width / frame[0], image.height / frame[1]
            left, top = box[0] * across, box[1] * down
            part = left, top, min(box[2] * across, image.width), min(box[3] * down, image.height)
            view = image.convert("L").resize(size, Image.Resampling.BILINEAR, part)
    except (OSError, Image.DecompressionBombError):
        return None  # it is only a backdrop, and no score rests on it
    return ImageEnhance.Brightness(view).enhance(0.6).convert("RGB")
