"""Paints masks over a video's frame. The report's picture.js does the same in the browser.

Each pixel first gets a code below 128, where the highest wins. A palette then gives each code a colour.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vosmeter.reports.pictures.colours import BACKDROP, BRIGHTNESS, COLOURS, SATURATION, Rgb
from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Bytes, Int32Table, UInt8Table, kernel

Pixels = NDArray[np.uint8]
"""A picture in RGB, as (height, width, 3)."""
Size = tuple[int, int]
"""Width and height."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom; the last two are exclusive."""
Objects = Mapping[int, Int32Table]
"""Each object's runs, by its id."""

# The exclusive or of missed and extra is both. The low bits keep neighbouring objects' outlines apart.
_KINDS = {"both": 32, "missed": 64, "extra": 96}
_CODES = 128
# The thirds of a palette. A seam is where two objects' pixels of one kind meet.
_INSIDE, _OUTLINE, _SEAM = 0, _CODES, 2 * _CODES
_OBJECT_COLOURS = bytes.fromhex("e6194b 3cb44b ffe119 4363d8 f58231 911eb4 42d4f4 f032e6 bfef45 fabed4")
_OBJECT_OPACITY = 0.5
_MAX_ZOOM, _ZOOM_MARGIN = 8, 1.3
# A muted channel, in 256ths, of itself and of the luma.
_OWN, _GREY = round(256 * BRIGHTNESS * SATURATION), round(256 * BRIGHTNESS * (1 - SATURATION))


@dataclass(frozen=True)
class Painter:
    """Paints the part `view` of a frame of `frame_size` as panels of `size`, which is also the backdrop's."""

    frame_size: Size
    view: Box
    size: Size
    backdrop: Pixels | None

    def errors(self, truth: Objects, prediction: Objects) -> Pixels:
        """What is right, missed and extra of the prediction's objects. Where two disagree, extra shows."""
        layers = (
            (truth[each], _KINDS["missed"] + index % 32, runs, _KINDS["extra"])
            for index, (each, runs) in enumerate(prediction.items())
        )
        return self._panel(layers, _palette(by_object=False, is_solid=self.backdrop is None))

    def objects(self, objects: Objects) -> Pixels:
        """Each object in its own colour."""
        layers = ((runs, 1 + (each - 1) % 120, runs[:0], 0) for each, runs in objects.items())
        return self._panel(layers, _palette(by_object=True, is_solid=self.backdrop is None))

    def _panel(
        self, layers: Iterable[tuple[Int32Table, int, Int32Table, int]], palette: UInt8Table
    ) -> Pixels:
        codes, scratch = np.zeros((2, *self.frame_size[::-1]), np.uint8)
        for each in layers:
            _add_object(codes, scratch, *each)
        scaled = Image.fromarray(codes).resize(self.size, Image.Resampling.NEAREST, self.view)
        panel = (_plain(self.size) if self.backdrop is None else self.backdrop).copy()
        if used := scaled.getbbox():
            framed = scaled.crop((used[0] - 1, used[1] - 1, used[2] + 1, used[3] + 1))
            _blend(panel.reshape(len(panel), -1), used[0], used[1], np.asarray(framed), palette)
        return panel


def object_colour(object_id: int) -> Rgb:
    """The colour of an id. They repeat after ten."""
    red, green, blue = _OBJECT_COLOURS[3 * (object_id - 1) % len(_OBJECT_COLOURS) :][:3]
    return red, green, blue


def muted(picture: Pixels) -> Pixels:
    """A video's frame with the report's saturation and brightness."""
    result = np.empty_like(picture)
    _mute(picture.ravel(), result.ravel())
    return result


def view_of(masks: Sequence[Int32Table], width: int, height: int) -> Box:
    """A box around the masks, in the frame's proportions."""
    runs = np.concatenate(masks)
    if not len(runs):
        return 0, 0, width, height
    left, right = int(runs[:, START].min()), int(runs[:, STOP].max())
    top, bottom = int(runs[:, ROW].min()), int(runs[:, ROW].max()) + 1
    share = min(
        max(_ZOOM_MARGIN * (right - left) / width, _ZOOM_MARGIN * (bottom - top) / height, 1 / _MAX_ZOOM), 1
    )

    def span(low: int, high: int, whole: int) -> tuple[int, int]:
        length = max(round(share * whole), high - low)
        start = min(max((low + high - length) // 2, 0), whole - length)
        return start, start + length

    (left, right), (top, bottom) = span(left, right, width), span(top, bottom, height)
    return left, top, right, bottom


@kernel
def _add_object(
    codes: UInt8Table, scratch: UInt8Table, one: Int32Table, code: int, other: Int32Table, other_code: int
) -> int:
    """Raises `codes` to the exclusive or of two masks' codes. `scratch` is zero before and after."""
    for runs, own in ((one, code), (other, other_code)):
        for run in runs:
            row = scratch[run[ROW], run[START] : run[STOP]]
            for x in range(len(row)):
                row[x] ^= own
    for runs in (one, other):
        for run in runs:
            row, highest = scratch[run[ROW], run[START] : run[STOP]], codes[run[ROW], run[START] : run[STOP]]
            for x in range(len(row)):
                highest[x], row[x] = max(highest[x], row[x]), 0
    return 0


@kernel
def _blend(panel: UInt8Table, left: int, top: int, codes: UInt8Table, palette: UInt8Table) -> int:
    """Lays the codes' colours over a panel of (height, 3 × width). `codes` has a border of zeros."""
    for y in range(1, len(codes) - 1):
        above, row, below, pixels = codes[y - 1], codes[y], codes[y + 1], panel[top + y - 1, 3 * left :]
        for x in range(1, len(row) - 1):
            code = row[x]
            if code == 0:
                continue
            entry = _INSIDE + code
            if (above[x] ^ code) | (below[x] ^ code) | (row[x - 1] ^ code) | (row[x + 1] ^ code):
                is_seam = 0 < below[x] ^ code < 32 or 0 < row[x + 1] ^ code < 32
                entry += _SEAM if is_seam else _OUTLINE
            opacity = np.uint32(palette[entry, 3])
            for channel in range(3):
                at = np.uint32(3 * (x - 1) + channel)
                pixels[at] = (opacity * palette[entry, channel] + (255 - opacity) * pixels[at] + 127) // 255
    return 0


@kernel
def _mute(pixels: Bytes, result: Bytes) -> int:
    """Fills `result` as CSS's saturate() and brightness() would."""
    for at in range(len(pixels) // 3):
        red, green, blue = pixels[3 * at], pixels[3 * at + 1], pixels[3 * at + 2]
        grey = _GREY * ((55 * red + 183 * green + 18 * blue) >> 8) + 128
        for channel in range(3):
            result[3 * at + channel] = (_OWN * pixels[3 * at + channel] + grey) >> 8
    return 0


@functools.lru_cache(1)
def _plain(size: Size) -> Pixels:
    return np.asarray(Image.new("RGB", size, BACKDROP))


@functools.cache
def _palette(*, by_object: bool, is_solid: bool) -> UInt8Table:
    """The RGBA of each code inside a region, on its outline, and on a seam."""
    table = np.zeros((3, _CODES, 4), np.uint8)
    if by_object:
        table[:, 1:] = [(*object_colour(code), round(255 * _OBJECT_OPACITY)) for code in range(1, _CODES)]
    else:
        for kind, code in _KINDS.items():
            table[:, code : code + 32] = *COLOURS[kind].rgb, round(255 * COLOURS[kind].opacity)
        table[2] //= 3
    table[0 if is_solid else 1 :, :, 3] = 255
    return table.reshape(-1, 4)
