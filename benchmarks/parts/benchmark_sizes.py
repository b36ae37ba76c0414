"""Inputs of the size of MeViS and YouTube-VOS, made from the full-resolution masks, as whole processes.

Each frame's prediction is the next frame's truth. vos-benchmark gets a sample of the same PNG files, and its
time, less its start-up, is scaled by the number of scored frames.
"""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks import inputs, timing
from benchmarks.bench import Bench, table
from benchmarks.inputs import Input
from vosmeter_common.masks.coco import coco_mask

_DISTINCT_FRAMES = 20  # played to and fro
_TARGETS = ((0,), (1,), (2,), (0, 1), (1, 2, 3))  # 1.6 objects an expression, as in MeViS
_OPEN = "import sys, vosmeter; t = vosmeter.open_truth(sys.argv[1]); [t.config(name) for name in t.sequences]"


def run(bench: Bench) -> Iterator[str]:
    folder = bench.folder / "sizes"
    sources = [files for _, files in inputs.full_resolution(folder, bench.seed).sequences()]
    clips = [[Image.open(truth) for _, truth in files[:_DISTINCT_FRAMES]] for files in sources]
    rows = [*_mevis(bench, folder / "mevis", clips), _youtube_vos(bench, folder / "youtube", clips)]
    yield table(("input", "seconds", "vos-benchmark", "ratio", "peak MiB"), rows)


def _mevis(bench: Bench, folder: Path, clips: Sequence[Sequence[Image.Image]]) -> Iterator[tuple[str, ...]]:
    pngs, target_lists, object_lists = {}, {}, []
    for index, clip in enumerate(clips):
        labels = np.stack([each.resize((1920, 1080), Image.Resampling.NEAREST) for each in clip])
        real = [labels == each for each in np.unique(labels[0])[1:]]
        objects = [*real, *(np.flip(real[0], axes) for axes in (2, 1, (1, 2)))][:4]
        object_lists.append([json.dumps(_played([_rle(mask) for mask in each], 60)) for each in objects])
        for target in _TARGETS:
            masks = np.any([objects[each] for each in target], axis=0)
            images = [Image.fromarray(each * np.uint8(255)) for each in masks]
            pngs[index, target] = _saved(images, folder / f"pngs/{len(pngs)}")
            target_lists[index, target] = _played([_rle(each) for each in masks], 61)[1:]

    def write_truth(root: Path, videos: int, unused_videos: int) -> None:
        expressions = [_TARGETS[each % len(_TARGETS)] for each in range(16)]
        meta = {
            f"v{video}": {
                "frames": [f"{number:05d}" for number in range(60)],
                "expressions": {
                    key: {"exp": "a thing", "anno_id": [4 * video + each for each in target]}
                    for key, target in enumerate(expressions)
                },
            }
            for video in range(videos)
        }
        root.mkdir()
        (root / "meta_expressions.json").write_text(json.dumps({"videos": meta}))
        with (root / "mask_dict.json").open("w") as file:
            for key in range(4 * (videos + unused_videos)):
                file.write(f'{"," if key else "{"}"{key}": {object_lists[key // 4 % len(clips)][key % 4]}')
            file.write("}")

    write_truth(folder / "truth", 50, 0)
    results: dict[str, dict[int, object]] = {}
    for video, key in np.ndindex(50, 16):
        kind = video % len(clips), _TARGETS[key % len(_TARGETS)]
        _link(_played(pngs[kind], 61)[1:], folder / f"prediction/v{video}/{key}")
        results.setdefault(f"v{video}", {})[key] = {"prediction_masks": target_lists[kind]}
    (folder / "results.json").write_text(json.dumps(results))
    rival = _rival_seconds(bench, folder, list(pngs.values())) * 50 * 16 * 60
    title = "50 videos, 800 expressions, 60 frames at 1080p"
    yield _row(f"{title}, from PNG files", rival, folder / "truth", folder / "prediction")
    yield _row("the same, from `results.json`", rival, folder / "truth", folder / "results.json")

    video_bytes = sum(len(each) for lists in object_lists for each in lists) / len(clips)
    needed = round(1e8 / video_bytes)
    write_truth(folder / "large", needed, 9 * needed)
    cost = timing.process(sys.executable, "-c", _OPEN, folder / "large")
    gigabytes = (folder / "large/mask_dict.json").stat().st_size / 1e9
    (folder / "large/mask_dict.json").unlink()
    title = f"opening a `mask_dict.json` of {gigabytes:.1f} GB, of which a tenth is needed"
    yield title, f"{cost.seconds:.2f}", "", "", f"{cost.mib:.0f}"


def _youtube_vos(bench: Bench, folder: Path, clips: Sequence[Sequence[Image.Image]]) -> tuple[str, ...]:
    scaled = [[each.resize((1280, 720), Image.Resampling.NEAREST) for each in clip] for clip in clips]
    pngs = [_saved(clip, folder / f"pngs/{index}") for index, clip in enumerate(scaled)]
    ids = [np.unique(clip[0])[1:].tolist() for clip in scaled]
    stems, videos = [f"{5 * number:05d}" for number in range(27)], {}
    for video in range(500):
        files = _played(pngs[video % len(clips)], 28)
        _link(files[:-1], folder / f"truth/Annotations/v{video}", step=5)
        _link(files[1:], folder / f"prediction/v{video}", step=5)
        entry = {"category": ("dog", "kite")[video % 2], "frames": stems}
        videos[f"v{video}"] = {"objects": dict.fromkeys(ids[video % len(clips)], entry)}
    (folder / "truth/meta.json").write_text(json.dumps({"videos": videos}))
    rival = _rival_seconds(bench, folder, pngs * 4) * 500 * 26
    return _row("500 videos of 27 frames at 720p", rival, folder / "truth", folder / "prediction")


def _row(title: str, rival: float, truth: Path, prediction: Path) -> tuple[str, ...]:
    seconds, mib = timing.process(timing.VOSMETER, "eval", truth, prediction, "--measures", "J,F")
    return title, f"{seconds:.2f}", f"{rival:.0f}", f"**{rival / seconds:.0f}×**", f"{mib:.0f}"


def _rival_seconds(bench: Bench, folder: Path, clips: Sequence[Sequence[Path]]) -> float:
    """vos-benchmark's time for one scored frame."""
    sample = Input.empty("sample", folder)
    for index, files in enumerate(clips):
        _link(files[:-1], sample.truth / f"v{index}")
        _link(files[1:], sample.prediction / f"v{index}")
    return bench.rival_per_frame(sample, 2).seconds


def _played(frames: Sequence, count: int) -> list:
    last = len(frames) - 1
    return [frames[abs((number + last) % (2 * last) - last)] for number in range(count)]


def _saved(images: Sequence[Image.Image], folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    for number, image in enumerate(images):
        image.save(folder / f"{number:05d}.png")
    return sorted(folder.iterdir())


def _link(files: Sequence[Path], folder: Path, step: int = 1) -> None:
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        os.link(file, folder / f"{step * number:05d}.png")


def _rle(mask: NDArray[np.bool_]) -> dict[str, object]:
    edges = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
    counts = np.diff(edges, prepend=0, append=mask.size).tolist()
    return {"size": mask.shape, "counts": coco_mask(*mask.shape, counts).counts.decode()}
