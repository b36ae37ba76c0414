"""Short clips in memory beside vos-benchmark's evaluator, and ten checkpoints in one `eval`."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import vosmeter
from benchmarks import timing
from benchmarks.bench import Bench, table
from benchmarks.inputs import Input

CLIPS, FRAMES, SIDE = 60, 4, 256
CHECKPOINTS = 10
_RIVAL = """
import sys, time, numpy as np
from vos_benchmark.evaluator import Evaluator
predictions, truths = np.load(sys.argv[1])
started = time.perf_counter()
for clip in zip(predictions, truths):
    evaluator = Evaluator()
    for frame in zip(*clip):
        evaluator.feed_frame(*frame)
    evaluator.conclude()
print(time.perf_counter() - started)
"""


def run(bench: Bench) -> Iterator[str]:
    """J and F alone, which is all that vos-benchmark has."""
    yield table(
        (f"{CLIPS} clips of {FRAMES} frames at {SIDE}×{SIDE}", "ms a clip", "ratio"), _short_clips(bench)
    )
    yield table((f"{CHECKPOINTS} checkpoints on {bench.davis.name}", "seconds", "share"), _checkpoints(bench))


def _checkpoints(bench: Bench) -> Iterator[tuple[str, str, str]]:
    truth, options = bench.davis.truth, ("--measures", "J,F")
    folders = [bench.folder / "checkpoints" / str(number) for number in range(CHECKPOINTS)]
    for folder in folders:
        shutil.copytree(bench.davis.prediction, folder, copy_function=os.link)
    rounds = [
        (
            sum(timing.process(timing.VOSMETER, "eval", truth, each, *options).seconds for each in folders),
            timing.process(timing.VOSMETER, "eval", truth, *folders, *options).seconds,
        )
        for _ in range(bench.repeats)
    ]
    apart, together = map(statistics.median, zip(*rounds, strict=True))
    yield "an `eval` for each", f"{apart:.2f}", "1.00"
    yield "one `eval`", f"{together:.2f}", f"**{together / apart:.2f}**"


def _short_clips(bench: Bench) -> Iterator[tuple[str, str, str]]:
    predictions, truths = clips = _cut_clips(bench.davis, bench.seed)
    np.save(path := bench.folder / "short-clips.npy", clips)
    wide = clips.astype(np.int64)
    named = [{f"{index:02}": clip for index, clip in enumerate(side)} for side in (truths, predictions)]
    jobs = {
        "`score`": lambda: vosmeter.score(truths, predictions),
        "`score`, int64": lambda: vosmeter.score(wide[1], wide[0]),
        "`score`, a call for each clip": lambda: [
            vosmeter.score(truths[index : index + 1], predictions[index : index + 1])
            for index in range(CLIPS)
        ],
        "`evaluate`": lambda: vosmeter.evaluate(*named, "all-frames", measures="J,F"),
    }
    theirs, ours = [], {name: [] for name in jobs}
    for _ in range(bench.repeats):  # in turns, so that a slow spell of the machine falls on all
        theirs.append(float(subprocess.check_output([bench.rival_python, "-c", _RIVAL, path])))
        for name, job in [*jobs.items()] * 3:
            started = time.perf_counter()
            job()
            ours[name].append(time.perf_counter() - started)
    for name, times in ({"vos-benchmark's evaluator": theirs} | ours).items():
        seconds = statistics.median(times)
        yield name, f"{1000 * seconds / CLIPS:.2f}", f"**{statistics.median(theirs) / seconds:.1f}×**"


def _cut_clips(masks: Input, seed: int) -> np.ndarray:
    """Predictions and truth, as (2, clips, frames, height, width), from random places in the sequences."""
    random, sequences = np.random.default_rng(seed), [files for _, files in masks.sequences()]
    clips = []
    for index in range(CLIPS):
        files = sequences[index % len(sequences)]
        start = random.integers(len(files) // 2)
        clips.append([[_small(path) for path in pair] for pair in files[start : start + FRAMES]])
    return np.ascontiguousarray(np.moveaxis(np.array(clips), 2, 0))


def _small(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image.resize((SIDE, SIDE), Image.Resampling.NEAREST))
