"""Paints masks over a video's frame. The report's picture.js does the same in the browser.

Each pixel first gets a code below 128, where the highest wins. A table then gives each code a colour.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vosmeter.reports.pictures.colours import BACKDROP, BRIGHTNESS, COLOURS, SATURATION, Rgb
from vosmeter_common.masks.shapes import ROW, START, STOP
from vosmeter_common.native import Int32Table, UInt8Table

Point = tuple[int, int]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom; the last two are exclusive."""
Objects = Mapping[int, Int32Table]
"""Each object's runs, by its id."""

# The exclusive or of missed and extra is both. The low bits keep neighbouring objects' outlines apart.
_KINDS = {"both": 32, "missed": 64, "extra": 96}
_OUTLINE = 128
_OBJECT_COLOURS = bytes.fromhex("e6194b 3cb44b ffe119 4363d8 f58231 911eb4 42d4f4 f032e6 bfef45 fabed4")
_OBJECT_OPACITY = 0.5
_MAX_ZOOM, _ZOOM_MARGIN = 8, 1.3
_LUMA = np.array([0.213, 0.715, 0.072])  # as in CSS's saturate()


@dataclass(frozen=True)
class Painter:
    """Paints the part `view` of a frame of `frame_size` onto a canvas, as panels of `size`.

    Sizes are width and height, and a panel's place is its upper left corner.
    """

    canvas: Image.Image
    frame_size: Point
    view: Box
    size: Point
    backdrop: Image.Image | None

    def errors(self, place: Point, truth: Objects, prediction: Objects) -> None:
        """What is right, missed and extra of the prediction's objects. Where two disagree, extra shows."""
        layers = (
            [(truth[each], _KINDS["missed"] + index % 32), (runs, _KINDS["extra"])]
            for index, (each, runs) in enumerate(prediction.items())
        )
        self._paint(place, layers, _palette(by_object=False, is_solid=self.backdrop is None))

    def objects(self, place: Point, objects: Objects) -> None:
        """Each object in its own colour."""
        layers = ([(runs, 1 + (each - 1) % 120)] for each, runs in objects.items())
        self._paint(place, layers, _palette(by_object=True, is_solid=self.backdrop is None))

    def _paint(
        self, place: Point, objects: Iterable[list[tuple[Int32Table, int]]], palette: NDArray[np.uint32]
    ) -> None:
        codes = np.zeros(self.frame_size[::-1], np.uint8)
        for masks in objects:
            if box := _box_of([runs for runs, _ in masks]):
                own = functools.reduce(np.bitwise_xor, (_painted(runs, box, code) for runs, code in masks))
                region = codes[box[1] : box[3], box[0] : box[2]]
                np.maximum(region, own, out=region)
        scaled = Image.fromarray(codes).resize(self.size, Image.Resampling.NEAREST, self.view)
        left, top = place
        self.canvas.paste(self.backdrop or BACKDROP, (left, top, left + self.size[0], top + self.size[1]))
        if used := scaled.getbbox():
            coloured = palette.take(_outlined(np.asarray(scaled.crop(used))))
            overlay = Image.frombuffer("RGBA", coloured.shape[::-1], coloured, "raw", "RGBA", 0, 1)
            self.canvas.paste(overlay, (left + used[0], top + used[1]), overlay)


def object_colour(object_id: int) -> Rgb:
    """The colour of an id. They repeat after ten."""
    red, green, blue = _OBJECT_COLOURS[3 * (object_id - 1) % len(_OBJECT_COLOURS) :][:3]
    return red, green, blue


def muted(picture: Image.Image) -> Image.Image:
    """A video's frame with the report's saturation and brightness."""
    mix = BRIGHTNESS * (SATURATION * np.eye(3) + (1 - SATURATION) * _LUMA)
    return picture.convert("RGB", tuple(np.pad(mix, ((0, 0), (0, 1))).ravel().tolist()))


def view_of(masks: Sequence[Int32Table], width: int, height: int) -> Box:
    """A box around the masks, in the frame's proportions."""
    left, top, right, bottom = _box_of(masks) or (0, 0, width, height)
    share = min(
        max(_ZOOM_MARGIN * (right - left) / width, _ZOOM_MARGIN * (bottom - top) / height, 1 / _MAX_ZOOM), 1
    )

    def span(low: int, high: int, whole: int) -> tuple[int, int]:
        length = max(round(share * whole), high - low)
        start = min(max((low + high - length) // 2, 0), whole - length)
        return start, start + length

    (left, right), (top, bottom) = span(left, right, width), span(top, bottom, height)
    return left, top, right, bottom


def _box_of(masks: Sequence[Int32Table]) -> Box | None:
    runs = np.concatenate(masks)
    if not len(runs):
        return None
    return (
        int(runs[:, START].min()),
        int(runs[:, ROW].min()),
        int(runs[:, STOP].max()),
        int(runs[:, ROW].max()) + 1,
    )


def _painted(runs: Int32Table, box: Box, code: int) -> UInt8Table:
    left, top, right, bottom = box
    edges = ((runs[:, [ROW]] - top) * (right - left) + runs[:, [START, STOP]] - left).ravel()
    lengths = np.diff(edges, prepend=0, append=(bottom - top) * (right - left))
    values = np.zeros(len(lengths), np.uint8)
    values[1::2] = code
    return values.repeat(lengths).reshape(bottom - top, right - left)


def _outlined(codes: UInt8Table) -> UInt8Table:
    padded = np.pad(codes, 1)
    sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    is_edge = functools.reduce(np.logical_or, (each != codes for each in sides))
    return np.asarray(codes | is_edge.view(np.uint8) * np.uint8(_OUTLINE))


@functools.cache
def _palette(*, by_object: bool, is_solid: bool) -> NDArray[np.uint32]:
    """Each code's RGBA as one word."""
    table = np.zeros((2, _OUTLINE, 4), np.uint8)
    if by_object:
        table[:, 1:] = [(*object_colour(code), round(255 * _OBJECT_OPACITY)) for code in range(1, _OUTLINE)]
    else:
        for kind, code in _KINDS.items():
            table[:, code : code + 32] = *COLOURS[kind].rgb, round(255 * COLOURS[kind].opacity)
    table[0 if is_solid else 1 :, 1:, 3] = 255
    return table.view(np.uint32).ravel()
