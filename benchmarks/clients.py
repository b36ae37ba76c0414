"""What is timed from a started Python client."""

import asyncio
import functools
import itertools
import json
import statistics
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import vosmeter
from benchmarks import timing
from benchmarks.inputs import Input
from tests.support import png_writer
from vosmeter.files.conversions import Conversions
from vosmeter.files.streaming import stream_pairs
from vosmeter.files.submitting import paired_with
from vosmeter_common.masks import chunks, png
from vosmeter_common.masks.encodings import LabelMap, Png
from vosmeter_common.stream import Frame, SequenceConfig

Arrays = dict[str, list[tuple[Any, Any]]]


def _arrays(masks: Input) -> Arrays:
    by_file: dict[int, Any] = {}

    def labels(path: Path) -> Any:
        if (file := path.stat().st_ino) not in by_file:
            by_file[file] = np.asarray(Image.open(path))
        return by_file[file]

    return {name: [(labels(a), labels(b)) for a, b in files] for name, files in masks.sequences()}


def _floor(masks: Input) -> None:
    """Reading and inflating every file on one core, and nothing else."""
    for _, files in masks.sequences():
        for data in (path.read_bytes() for pair in files for path in pair):
            png._check_scanlines(chunks.image_data(data), png._header(data))


def _stream(client: vosmeter.Client, arrays: Arrays) -> None:
    for name, frames in arrays.items():
        with client.sequence(name, measures="J,F") as sequence:
            for number, pair in enumerate(frames):
                sequence.add(number, *pair)


async def _stream_at_once(client: "vosmeter.aio.Client", arrays: Arrays) -> None:
    async def stream(name: str) -> None:
        async with client.sequence(name, measures="J,F") as sequence:
            for number, pair in enumerate(arrays[name]):
                await sequence.add(number, *pair)

    await asyncio.gather(*map(stream, arrays))


def _hosted(client: vosmeter.Client, masks: Input) -> None:
    pairs = paired_with(client.manifest("bench"), str(masks.prediction), Conversions()).pairs
    for pair in pairs:
        pair.config = SequenceConfig(pair.config.name, measures=("J", "F"), dataset="bench")
    stream_pairs(client, pairs)


def through_server(masks: Input, address: str, repeats: str) -> list[timing.Cost]:
    """Each try's cost of J and F from files."""
    with vosmeter.connect(address) as client:
        job = functools.partial(
            vosmeter.evaluate, masks.truth, masks.prediction, measures="J,F", client=client
        )
        return [timing.call(job) for _ in range(int(repeats))]


def interfaces(masks: Input, address: str, repeats: str) -> dict[str, timing.Cost]:
    arrays, client, asynchronous = _arrays(masks), vosmeter.connect(address), vosmeter.aio.connect(address)
    prediction, truth = (
        {name: [pair[side] for pair in frames] for name, frames in arrays.items()} for side in (0, 1)
    )
    evaluate = functools.partial(vosmeter.evaluate, protocol="davis2017", measures="J,F")
    jobs: dict[str, Callable[[], object]] = {
        "floor: read and inflate, one core": lambda: _floor(masks),
        "files through a server": lambda: evaluate(masks.truth, masks.prediction, client=client),
        "files to a hosted data set": lambda: _hosted(client, masks),
        "`evaluate` on arrays": lambda: evaluate(truth, prediction),
        "SDK, arrays through a server": lambda: _stream(client, arrays),
        "asyncio SDK, the same": lambda: asyncio.run(_stream_at_once(asynchronous, arrays)),
    }
    return {
        name: timing.median_of(functools.partial(timing.call, job), int(repeats))
        for name, job in jobs.items()
    }


def latency(masks: Input, address: str, measures: str) -> tuple[float, float]:
    """The median seconds that `add` takes, and that a frame takes when each is awaited."""
    adding, whole = [], []
    with vosmeter.connect(address) as client:
        for name, files in masks.sequences():
            frames = [[np.asarray(Image.open(path)) for path in pair] for pair in files[:20]]
            with client.sequence(name, measures=measures) as sequence:
                for number, pair in enumerate(frames):
                    started = time.perf_counter()
                    pending = sequence.add(number, *pair)
                    adding.append(time.perf_counter() - started)
                    pending.result()
                    whole.append(time.perf_counter() - started)
    return statistics.median(adding), statistics.median(whole)


def _encoded(masks: Input) -> list[list[Frame]]:
    return [
        [
            Frame(number, *(LabelMap(Png(path.read_bytes())) for path in pair))
            for number, pair in enumerate(files)
        ]
        for _, files in masks.sequences()
    ]


def _score(
    client: vosmeter.Client, sequences: list[list[Frame]], at_once: int, measures: str = "J,F"
) -> None:
    config = SequenceConfig("clip", measures=tuple(measures.split(",")), live_scores=False)
    for first in range(0, len(sequences), at_once):
        opened = [(client.open(config), frames) for frames in sequences[first : first + at_once]]
        for sequence, frames in opened:
            sequence.add_frames(frames)
        for sequence, _ in opened:
            sequence.finish_nowait()
        for sequence, _ in opened:
            sequence.finish()


def throughput(masks: Input, address: str, repeats: str) -> dict[int, float]:
    """Frames a second of J and F over 256 sequences of 20 frames, by how many are open at once."""
    sequences = list(itertools.islice(itertools.cycle(each[:20] for each in _encoded(masks)), 256))
    with vosmeter.connect(address) as client:
        jobs = {count: functools.partial(_score, client, sequences, count) for count in (4, 16, 64, 256)}
        seconds = timing.in_turns(jobs, int(repeats))
    return {count: sum(map(len, sequences)) / statistics.median(each) for count, each in seconds.items()}


def second_worker(masks: Input, measures: str, repeats: str) -> dict[str, list[float]]:
    """How many times as fast two workers are as one, by their fastest and their median rounds."""
    sequences = _encoded(masks)
    jobs: dict[tuple[str, int], Callable[[], object]] = {}
    for workers in (1, 2):
        client = vosmeter.embedded(workers=workers)
        jobs["from memory", workers] = functools.partial(_score, client, sequences, len(sequences), measures)
        jobs["from files", workers] = functools.partial(
            vosmeter.evaluate, masks.truth, masks.prediction, measures=measures, client=client
        )
    seconds = timing.in_turns(jobs, int(repeats))
    return {
        source: [pick(seconds[source, 1]) / pick(seconds[source, 2]) for pick in (min, statistics.median)]
        for source, _ in seconds
    }


def t_per_pair(masks: Input) -> tuple[float, int]:
    """The mean seconds on one worker, decoding included, and the number of pairs, over the 4K sequences."""
    names = [name for name, files in masks.sequences() if png.png_size(files[0][0].read_bytes())[1] >= 3840]
    with vosmeter.embedded(workers=1) as client:
        begun = time.perf_counter()
        result = vosmeter.evaluate(
            masks.truth, masks.prediction, "sav", measures="T", sequences=names, client=client
        )
    pairs = sum(value is not None for each in result.objects for value in each.t.values)
    return (time.perf_counter() - begun) / pairs, pairs


def write_forms(masks: Input, folder: str) -> list[str]:
    """The same binary masks in each form; the first is the plain one."""
    forms = {
        "8-bit palette": (8, png_writer.PALETTE, (0,)),
        "1-bit": (1, png_writer.GREY, (0,)),
        "4-bit": (4, png_writer.PALETTE, (0,)),
        "grey with row filters": (8, png_writer.GREY, (1, 2, 3, 4)),
    }
    for name, files in list(masks.sequences())[:10]:
        for number, pair in enumerate(files):
            for side, path in zip(("prediction", "truth"), pair, strict=True):
                pixels = np.asarray(Image.open(path)) > 0
                for form, options in forms.items():
                    (target := Path(folder, form, side, name)).mkdir(parents=True, exist_ok=True)
                    (target / f"{number:05}.png").write_bytes(_png(pixels, *options))
    return list(forms)


def _png(pixels: Any, depth: int, colour_type: int, filters: tuple[int, ...]) -> bytes:
    """Only the rows around the object are filtered by the plain writer, which is slow."""
    rows = np.flatnonzero(pixels.any(axis=1))
    top, bottom = (rows[0], min(len(pixels), rows[-1] + 2)) if len(rows) else (0, 1)
    blank = bytes([filters[0]]) + bytes((pixels.shape[1] * depth + 7) // 8)
    scanlines = (
        blank * top + png_writer.filtered(pixels[top:bottom], depth, filters) + blank * (len(pixels) - bottom)
    )
    return bytes(png_writer.container(*pixels.shape, depth, colour_type, zlib.compress(scanlines)))


if __name__ == "__main__":
    job, truth_folder, prediction_folder, *rest = sys.argv[1:]
    print(json.dumps(globals()[job](Input("", Path(truth_folder), Path(prediction_folder)), *rest)))
