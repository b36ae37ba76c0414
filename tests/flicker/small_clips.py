"""Discs that drift over a small frame, and one fault of each kind in them."""

import numpy as np

FRAMES, HEIGHT, WIDTH = 20, 64, 96


def disc(row, column, radius, scale=1, lobes=0):
    rows, columns = np.ogrid[: HEIGHT * scale, : WIDTH * scale]
    down, across = rows / scale - row, columns / scale - column
    edge = radius * (1 + 0.3 * np.cos(lobes * np.arctan2(down, across))) if lobes else radius
    return down**2 + across**2 <= edge**2


def scene(at, scale=1, speed=1.3, first=None):
    """Object 1 drifts to the right, unless `first` replaces its mask, and object 2 to the left."""
    labels = np.uint8(2) * disc(52, 80 - speed * at, 7, scale)
    labels[disc(22, 18 + speed * at, 11, scale) if first is None else first] = 1
    return labels


def spoiled(fault, at, scale=1, speed=1.3):
    """The scene with a fault of object 1."""
    column = 18 + speed * at
    body = disc(22, column, 11, scale)
    masks = {
        "gone": lambda: np.zeros_like(body),
        "mostly gone": lambda: body & ~disc(22, column + 5, 13, scale),
        "island": lambda: body | disc(8, 86, 3, scale),
        "large island": lambda: body | disc(14, 84, 9, scale),
        "hole": lambda: body & ~disc(22, column, 3, scale),
        "nudge": lambda: disc(26, column, 11, scale),
        "leap": lambda: disc(14, 82, 11, scale),
        "leap to a smaller shape": lambda: disc(14, 82, 8, scale, lobes=3),
        "star": lambda: disc(22, column, 11, scale, lobes=5 + at % 3),
        "oval": lambda: disc(22, column, 11, scale, lobes=2),
        "leak": lambda: body | disc(22, column + 12, 8, scale),
    }
    if fault == "traded":
        return np.array([0, 2, 1], np.uint8)[scene(at, scale, speed)]
    return scene(at, scale, speed, masks[fault]())


KIND_OF = {
    "gone": "dropout",
    "mostly gone": "dropout",
    "island": "blink",
    "large island": "blink",
    "hole": "blink",
    "nudge": "jump",
    "leap": "jump",
    "leap to a smaller shape": "jump",
    "star": "jitter",
    "oval": "jitter",
    "leak": "jitter",
    "traded": "swap",
}
