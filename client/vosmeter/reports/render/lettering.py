"""The labels and the legend of a figure or a clip."""

import functools
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from vosmeter.reports.pictures.colours import Rgb
from vosmeter_common.text import printable

# Pillow's own font has little but ASCII, so a system's is better.
_FONTS = "DejaVuSans.ttf", "arial.ttf", "Arial.ttf"
_SMALLEST = 0.6  # of the usual size


@functools.lru_cache(64)
def label(text: str, size: int, room: int, ink: Rgb, paper: Rgb) -> Image.Image:
    """One line of text, at most `room` pixels wide. A long one is set smaller, and then loses its middle."""
    text, height = printable(text), line_height(size)
    font, shown, kept = _font(size), text, min(len(text), room) // 2
    if (width := font.getlength(text)) > room:
        font = _font(max(int(size * room / width), int(_SMALLEST * size), 1))
        while (width := font.getlength(shown)) > room and kept:
            shown, kept = f"{text[:kept]}…{text[-kept:]}", kept - 1
    image = Image.new("RGB", (max(min(round(width), room), 1), height), paper)
    ImageDraw.Draw(image).text((0, height / 2), shown, ink, font, anchor="lm")
    return image


def legend(entries: Sequence[tuple[str, Rgb]], size: int, room: int, ink: Rgb, paper: Rgb) -> Image.Image:
    """A swatch and a label for each entry, on as many lines as they need."""
    height, side = line_height(size), int(0.8 * size)
    placed, left, top = [], 0, 0
    for text, colour in entries:
        words = label(text, size, room, ink, paper)
        if left and left + 2 * size + words.width > room:
            left, top = 0, top + height
        placed.append((left, top, colour, words))
        left += 2 * size + words.width
    image = Image.new("RGB", (left if top == 0 else room, top + height), paper)
    for left, top, colour, words in placed:
        upper = top + (height - side) // 2
        ImageDraw.Draw(image).rectangle((left, upper, left + side, upper + side), colour, (128, 128, 128))
        image.paste(words, (left + int(1.2 * size), top))
    return image


def line_height(size: int) -> int:
    """The height of a label in a font of this size. It is even."""
    return 2 * round(0.8 * size)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
