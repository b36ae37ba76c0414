"""Generated clips for the demo, the examples and the benchmark: moving shapes, and a model that drifts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vosmeter_common.masks.colours import palette_colour
from vosmeter_common.native import Float64s, UInt8Table
from vosmeter_common.results import frame_name

_ANGLES = np.linspace(0, 2 * np.pi, 180, endpoint=False)
_HARMONICS = np.arange(2, 14)


@dataclass(frozen=True)
class Clip:
    """The same seed gives the same truth, whatever the `error` and the `speckle`."""

    name: str
    seed: int = 0
    frames: int = 40
    height: int = 480
    width: int = 854
    objects: int = 2
    error: float = 0.1
    """How far the prediction's outline strays by the last frame, as a share of the object's radius."""
    speckle: float = 0.0
    """The share of the prediction's pixels that get a random id."""

    def __iter__(self) -> Iterator[tuple[UInt8Table, UInt8Table]]:
        """Each frame's prediction and truth."""
        from PIL import Image, ImageDraw

        random = np.random.default_rng(self.seed)
        paths, outlines = random.random((self.objects, 4)), random.random((self.objects, 3, len(_HARMONICS)))
        for number in range(self.frames):
            images = [Image.new("L", (self.width, self.height)) for _ in range(2)]
            for index in range(self.objects):
                stray = self.error * (0.3 + 0.7 * number / self.frames)
                noise = _wave(random.normal(size=len(_HARMONICS)) / 3, random.random(len(_HARMONICS)))
                for image, deviation in zip(images, (stray * (noise - 0.5), 0 * noise), strict=True):
                    points = self._outline(number, index, paths[index], outlines[index], deviation)
                    ImageDraw.Draw(image).polygon(points, fill=index + 1)
            prediction, truth = map(np.array, images)
            if self.speckle:
                noisy = np.random.default_rng([self.seed, number])
                pixels = noisy.integers(prediction.size, size=int(self.speckle * prediction.size))
                prediction.flat[pixels] = noisy.integers(self.objects + 1, size=len(pixels))
            yield prediction, truth

    def save(self, truth_root: str | os.PathLike[str], prediction_root: str | os.PathLike[str]) -> None:
        """As DAVIS does: a folder of palette PNGs under each root."""
        from PIL import Image

        palette = [value for object_id in range(256) for value in palette_colour(object_id)]
        folders = Path(prediction_root, self.name), Path(truth_root, self.name)
        for number, masks in enumerate(self):
            for folder, labels in zip(folders, masks, strict=True):
                folder.mkdir(parents=True, exist_ok=True)
                image = Image.fromarray(labels)
                image.putpalette(palette)
                image.save(folder / f"{frame_name(number)}.png")

    def _outline(
        self, number: int, index: int, path: Float64s, shape: Float64s, deviation: Float64s
    ) -> list[float]:
        """Each object circles its own cell of a grid, so that none is ever wholly hidden."""
        columns = int(np.ceil(np.sqrt(self.objects * self.width / self.height)))
        columns = min(columns, self.objects)
        cell = np.array([self.width / columns, self.height / np.ceil(self.objects / columns)])
        swing = np.sin(2 * np.pi * (path[:2] + number * (0.5 + path[2:]) / 90))
        centre = cell * ((index % columns + 0.5, index // columns + 0.5) + 0.22 * swing)
        relief = _wave(0.5 * shape[0] / _HARMONICS, shape[1] + number * (shape[2] - 0.5) / 60)
        radii = 0.27 * cell.min() * (1 + relief + deviation)
        points = centre + radii[:, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        return list(points.ravel().tolist())


def _wave(amplitudes: Float64s, phases: Float64s) -> Float64s:
    wave: Float64s = (amplitudes * np.sin(_ANGLES[:, None] * _HARMONICS + 2 * np.pi * phases)).sum(axis=1)
    return wave
