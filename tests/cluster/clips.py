"""Small data sets on disk."""

import json

import numpy as np
from PIL import Image

HEIGHT, WIDTH = 48, 64


def boxes(seed, count, ids=(1, 2)):
    """Label maps of boxes that drift."""
    rng = np.random.default_rng(seed)
    frames = np.zeros((count, HEIGHT, WIDTH), np.uint8)
    for index, object_id in enumerate(ids):
        for labels in frames:
            top, left, height, width = rng.integers((4, 2, 14, 10), (9, 7, 30, 14))
            labels[top : top + height, 20 * index + left :][:, :width] = object_id
    return frames


def clips(seed, count=12):
    return {f"clip-{index:02d}": boxes([seed, index], 5 + index % 4) for index in range(count)}


def write(folder, sequences):
    for name, frames in sequences.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, labels in enumerate(frames):
            image = Image.fromarray(labels)
            image.putpalette(list(range(256)) * 3)
            image.save(folder / name / f"{number:05d}.png")
    return folder


def send(run, name, frames):
    with run.sequence(name) as sequence:
        for number, labels in enumerate(frames):
            sequence.add(number, labels)
    return sequence.result


def fill(run, sequences):
    for name, frames in sequences.items():
        send(run, name, frames)
    return run


def scores(document):
    """All of a result's JSON but where it came from."""
    return {key: value for key, value in document.items() if key != "provenance"}


def config_file(folder, **settings):
    """JSON is YAML."""
    path = folder / "vosmeter.yaml"
    path.write_text(json.dumps({"store": f"sqlite:///{folder}/runs.db"} | settings, default=str))
    return path
