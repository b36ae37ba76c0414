"""The report's size and cost, how fast a browser opens and plays it, and how fast a clip is drawn."""

import functools
import importlib.util
import os
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import inputs, timing
from benchmarks.bench import Bench, table
from benchmarks.inputs import Input
from tests.support.data import DATA

_LARGE_SET_FRAMES = 60_000
_CLIP_FRAMES = 400
_PLAY = """
const done = arguments[0], times = [];
new MutationObserver(() => {
  if (document.getElementById("viewer").ariaBusy === "false") times.push(performance.now());
  if (times.length === 30) done(29000 / (times[29] - times[0]));
}).observe(document.getElementById("viewer"), { attributeFilter: ["aria-busy"] });
document.getElementById("play").click();
"""


def run(bench: Bench) -> Iterator[str]:
    """A report's cost is `eval --html` less `eval`, with J and F. Clips are timed as whole commands."""
    page = bench.folder / "report.html"
    rows = [(f"report of {bench.davis.name}", _report(bench.davis, page, bench.repeats))]
    rows += _in_browser(page, bench)
    large, frames = _repeated(bench.davis, bench.folder)
    whole = timing.command(1, "eval", large.truth, large.prediction, "--measures", "J,F", "--html", page)
    size = page.stat().st_size / 1e6
    rows.append((f"report of {frames:,} frames", f"{size:.1f} MB, {whole.seconds:.0f} s with scoring"))
    yield table(("pictures", ""), [*rows, *_clips(bench)])


def _report(masks: Input, page: Path, repeats: int) -> str:
    scoring = "eval", masks.truth, masks.prediction, "--measures", "J,F"
    jobs = {more: functools.partial(timing.command, 1, *scoring, *more) for more in ((), ("--html", page))}
    plain, whole = map(statistics.median, timing.in_turns(jobs, repeats).values())
    return f"{page.stat().st_size / 1e6:.1f} MB, {whole - plain:.2f} s beyond scoring"


def _in_browser(page: Path, bench: Bench) -> Iterator[tuple[str, str]]:
    if not (shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
        return
    from tests.support.browsers import Tab, chromium

    longest, _ = max(bench.davis.sequences(), key=lambda each: len(each[1]))
    with chromium() as driver:
        tab, opening = Tab(driver), []
        for _ in range(bench.repeats):
            driver.get("about:blank")
            tab.open(page, f"#sequence={longest}&frame=1")
            opening.append(float(tab.value("document.body.dataset.ready")) / 1000)
        rate = driver.execute_async_script(_PLAY)
    yield "the same in Chromium", f"opens in {statistics.median(opening):.2f} s, plays at {rate:.1f} frames/s"


def _repeated(masks: Input, folder: Path) -> tuple[Input, int]:
    """The same sequences under many names, and their number of frames."""
    made, sequences = Input.empty("large-set", folder), dict(masks.sequences())
    frames = sum(map(len, sequences.values()))
    copies = round(_LARGE_SET_FRAMES / frames)
    for root, source in ((made.truth, masks.truth), (made.prediction, masks.prediction)):
        root.mkdir(parents=True)
        for name in sequences:
            for copy in range(copies):
                (root / f"{name}-{copy}").symlink_to(source / name)
    return made, copies * frames


def _clips(bench: Bench) -> Iterator[tuple[str, str]]:
    masks = inputs.looped("clip", bench.folder, bench.seed, _CLIP_FRAMES)
    video, pictures = bench.folder / "clip-video", _video_frames(bench)
    video.mkdir()
    for number in range(_CLIP_FRAMES):
        last = len(pictures) - 1
        os.link(pictures[abs((number + last) % (2 * last) - last)], video / f"{number:05}.jpg")
    command = "render", masks.truth, masks.prediction, masks.truth, "--out", bench.folder / "clip.mp4"
    for label, options in {
        "over the video": ("--video", video),
        "over the video, with `--size 854`": ("--video", video, "--size", 854),
        "without the video": (),
    }.items():
        seconds = timing.command(bench.repeats, *command, *options).seconds
        yield f"clip of two methods at 480p, {label}", f"{(_CLIP_FRAMES - 2) / seconds:.0f} frames/s"


def _video_frames(bench: Bench) -> list[Path]:
    """A real video at 480p, or else a pan over noise."""
    if DATA.is_dir():
        return sorted(inputs.unzipped("davis2016-val", bench.folder).rglob("*.jpg"))
    noise = np.random.default_rng(bench.seed).integers(255, size=(60, 130, 3), dtype=np.uint8)
    scene, paths = Image.fromarray(noise).resize((1040, 480)), []
    for number in range(40):
        paths.append(bench.folder / f"pan-{number}.jpg")
        scene.crop((4 * number, 0, 4 * number + 854, 480)).save(paths[-1])
    return paths
