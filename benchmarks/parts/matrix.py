"""Every interface on every input."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from benchmarks import timing
from benchmarks.bench import Bench, table
from benchmarks.inputs import INPUTS, Input
from benchmarks.timing import Cost
from tests.support.servers import Server

RIVAL = "vos-benchmark"
# These do another job than vos-benchmark's, or a larger one with no target against it.
NO_RATIO = ("`check`", "`flicker`", "`eval --html`, with T")
# vos-benchmark takes minutes on these, so it gets every so many frames, and its time is scaled.
_RIVAL_STEPS = {"full-resolution": 6, "4k-like": 4, "10000-frames": 10}


def run(bench: Bench) -> Iterator[str]:
    """Each cell has the seconds, the ratio to vos-benchmark, and the peak MiB."""
    inputs = (INPUTS[name](bench.folder, bench.seed) for name in bench.inputs)
    columns = {
        masks.name: {RIVAL: _rival(bench, masks)} | _column(masks, bench.repeats, bench.folder)
        for masks in inputs
    }
    rows = next(iter(columns.values()))
    yield table(("", *columns), ((row, *(_cell(costs, row) for costs in columns.values())) for row in rows))


def _rival(bench: Bench, masks: Input) -> Cost:
    if masks.name not in _RIVAL_STEPS:
        return bench.rival(masks)
    seconds, mib = bench.rival_per_frame(masks, _RIVAL_STEPS[masks.name])
    return Cost(seconds * masks.scored_frames, mib)


def _cell(costs: dict[str, Cost], row: str) -> str:
    ratio = "" if row in (RIVAL, *NO_RATIO) else f" **{costs[RIVAL].seconds / costs[row].seconds:.1f}×**"
    return f"{costs[row].seconds:.2f} s{ratio} ({costs[row].mib:.0f})"


def _column(masks: Input, tries: int, scratch: Path) -> dict[str, Cost]:
    folders = masks.truth, masks.prediction
    commands = {
        "`eval`": ("eval", *folders, "--measures", "J,F"),
        "`eval`, with T": ("eval", *folders),
        "`check`": ("check", *folders),
        "`flicker`": ("flicker", masks.prediction),
        "`eval --html`, with T": ("eval", *folders, "--html", scratch / "report.html"),
    }
    costs = {name: timing.command(tries, *arguments) for name, arguments in commands.items()}
    with Server("--dataset", f"bench={masks.truth}") as server:
        started = timing.in_client("interfaces", *folders, server.address, tries)
        costs |= {name: Cost(*cost) for name, cost in started.items()}
        submit = (
            timing.VOSMETER,
            "submit",
            masks.prediction,
            "--server",
            server.address,
            "--dataset",
            "bench",
        )
        runs = itertools.count()
        costs["`submit`, with T"] = timing.median_of(
            lambda: timing.process(*submit, "--run", next(runs)), tries
        )
    return costs
