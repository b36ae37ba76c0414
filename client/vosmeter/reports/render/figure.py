"""A grid for a paper: a column for each frame, and a row for the truth and for each method."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from vosmeter.reports.render.lettering import label, legend, line_height
from vosmeter.reports.render.painting import Pixels, Size
from vosmeter.reports.render.scene import TRUTH, Scene
from vosmeter_common.errors import Reason, refusal

_INK, _PAPER = (0, 0, 0), (255, 255, 255)
_INCHES = 7  # the width of a page's two columns
_MAX_PIXELS = 150_000_000


def scale(picture: Image.Image, size: Size) -> Pixels:
    """A picture scaled by Pillow, so that a figure needs no OpenCV."""
    return np.asarray(picture.resize(size))


def draw_figure(scene: Scene, numbers: Sequence[int]) -> Image.Image:
    """The figure of these frames."""
    (width, height), names = scene.size, [TRUTH, *scene.names]
    if width * height * len(numbers) * len(names) > _MAX_PIXELS:
        cause = f"a figure has up to {_MAX_PIXELS:,} pixels; choose fewer frames or a smaller size, or a clip"
        raise refusal(Reason.BAD_OPTION, cause)
    # About 7 points in print, as far as a panel has room.
    size = max(min(width * max(len(numbers), 3) // 70, width // 13, height // 7), 8)
    line, gap = line_height(size), max(width // 100, 2)
    whole = line + len(numbers) * (width + gap) - gap
    key = legend(scene.legend, size, whole - line, _INK, _PAPER)
    small = size * 3 // 4
    # A method's scores stand below its panel, where they hide no pixel.
    *tops, bottom = [
        line,
        *(line + height + gap + row * (height + line_height(small)) for row in range(len(names))),
    ]
    beside = whole - line - key.width - size
    has_own_line = beside < min(len(scene.title) * size // 2, whole // 2)
    title = label(scene.title, size, whole - line if has_own_line else beside, _INK, _PAPER)
    figure = Image.new("RGB", (whole, bottom + key.height + line * has_own_line), _PAPER)
    figure.paste(title, (line, bottom))
    figure.paste(key, (whole - key.width, figure.height - key.height))
    for top, name in zip(tops, names, strict=True):
        text = label(name, size, height, _INK, _PAPER).transpose(Image.Transpose.ROTATE_90)
        figure.paste(text, (0, top + (height - text.height) // 2))
    for column, (number, masks) in enumerate(zip(numbers, scene.masks(numbers), strict=True)):
        left = line + column * (width + gap)
        text = label(f"frame {number}", size, width, _INK, _PAPER)
        figure.paste(text, (left + (width - text.width) // 2, 0))
        for top, (pixels, scores) in zip(tops, scene.panels(number, masks), strict=True):
            text = label(scores, small, width, _INK, _PAPER)
            figure.paste(text, (left + (width - text.width) // 2, top + height))
            figure.paste(Image.fromarray(pixels), (left, top))
    return figure


def save_figure(figure: Image.Image, path: Path) -> None:
    """Write a PNG, JPEG or PDF file that prints seven inches wide."""
    dots = figure.width / _INCHES
    figure.save(path, dpi=(dots, dots), quality=95, subsampling=0)
