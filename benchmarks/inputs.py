"""The inputs: folders of PNG files, as vos-benchmark needs them."""

import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tests.support.data import DATA
from vosmeter.clips import Clip


@dataclass(frozen=True)
class Input:
    name: str
    truth: Path
    prediction: Path

    @classmethod
    def empty(cls, name: str, folder: Path) -> "Input":
        return cls(name, folder / name / "truth", folder / name / "prediction")

    @property
    def scored_frames(self) -> int:
        """All but each sequence's first and last."""
        return sum(len(files) - 2 for _, files in self.sequences())

    def sequences(self) -> Iterator[tuple[str, list[tuple[Path, Path]]]]:
        """Each name, with its frames' prediction and truth."""
        for folder in sorted(self.truth.iterdir()):
            yield (
                folder.name,
                [(self.prediction / folder.name / each.name, each) for each in sorted(folder.iterdir())],
            )


def unzipped(name: str, folder: Path) -> Path:
    if not (folder / name).exists():
        with zipfile.ZipFile(DATA / f"{name}.zip") as archive:
            archive.extractall(folder / name)
    return folder / name


def generated(name: str, folder: Path, seed: int, count: int, clip: Clip) -> Input:
    made = Input.empty(name, folder)
    for index in range(count):
        replace(clip, name=f"clip-{index:02}", seed=seed + index).save(made.truth, made.prediction)
    return made


def looped(name: str, folder: Path, seed: int, frames: int) -> Input:
    """One clip that plays a hundred generated frames to and fro."""
    source, made = (
        generated(f"{name}-source", folder, seed, 1, Clip("", frames=100, objects=1)),
        Input.empty(name, folder),
    )
    ((_, files),) = source.sequences()
    for side, root in enumerate((made.prediction, made.truth)):
        (root / "clip").mkdir(parents=True)
        for number in range(frames):
            os.link(files[abs((number + 99) % 198 - 99)][side], root / "clip" / f"{number:05}.png")
    return made


def davis(folder: Path, seed: int) -> Input:
    if not DATA.is_dir():
        return generated("davis-like", folder, seed, 30, Clip("", frames=67))
    truth = unzipped("davis2017-val", folder) / "DAVIS/Annotations/480p"
    return Input("davis", truth, unzipped("osvos-davis2017", folder) / "osvos")


def full_resolution(folder: Path, seed: int) -> Input:
    """Real truth at 1080p and 4K, each frame against the next."""
    if not DATA.is_dir():
        return generated("4k-like", folder, seed, 2, Clip("", frames=40, height=2160, width=3840))
    made = Input.empty("full-resolution", folder)
    for sequence in (unzipped("full-resolution", folder / "zips") / "full-resolution").iterdir():
        files = sorted(sequence.iterdir())
        for root, sources in ((made.truth, files[:-1]), (made.prediction, files[1:])):
            (root / sequence.name).mkdir(parents=True)
            for named, source in zip(files, sources, strict=False):
                shutil.copy(source, root / sequence.name / named.name)
    return made


INPUTS: dict[str, Callable[[Path, int], Input]] = {
    "short": lambda folder, seed: generated("short", folder, seed, 1, Clip("", frames=50)),
    "davis": davis,
    "full-resolution": full_resolution,
    "50-objects": lambda folder, seed: generated(
        "50-objects", folder, seed, 2, Clip("", frames=40, objects=50)
    ),
    "speckled": lambda folder, seed: generated(
        "speckled", folder, seed, 4, Clip("", frames=100, speckle=0.01)
    ),
    "10000-frames": lambda folder, seed: looped("10000-frames", folder, seed, 10_000),
}
