"""The colours of a prediction against its ground truth. They stay apart for readers who are colour-blind."""

from typing import NamedTuple

Rgb = tuple[int, int, int]


class Colour(NamedTuple):
    """How one kind of pixel is drawn, and what the legend says of it."""

    label: str
    meaning: str
    rgb: Rgb
    opacity: float
    """Of a region's inside, over a video. Its outline is solid."""


COLOURS = {
    "both": Colour("right", "in the truth and the prediction", (190, 245, 205), 0.5),
    "missed": Colour("missed", "in the truth only", (30, 144, 255), 0.65),
    "extra": Colour("extra", "in the prediction only", (255, 122, 26), 0.65),
}
BACKDROP: Rgb = (12, 15, 21)
# The video is muted, so that its own blues and oranges are not taken for errors.
SATURATION, BRIGHTNESS = 0.35, 0.7
