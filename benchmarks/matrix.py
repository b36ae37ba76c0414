"""Every interface on one input."""

import itertools
from pathlib import Path

from benchmarks import timing
from benchmarks.inputs import Input
from benchmarks.timing import Cost
from tests.support.servers import Server

RIVAL = "vos-benchmark"
# These do another job than vos-benchmark's, or a larger one with no target against it.
NO_RATIO = ("`check`", "`eval`, T alone", "`flicker`", "`eval --html`, with T")


def column(masks: Input, rival_python: str, repeats: int, scratch: Path) -> dict[str, Cost]:
    folders = masks.truth, masks.prediction
    commands = {
        "`eval`": ("eval", *folders, "--measures", "J,F"),
        "`eval`, with T": ("eval", *folders),
        "`check`": ("check", *folders),
        "`eval`, T alone": ("eval", *folders, "--measures", "T"),
        "`flicker`": ("flicker", masks.prediction),
        "`eval --html`, with T": ("eval", *folders, "--html", scratch / "report.html"),
    }
    costs = {RIVAL: timing.rival(rival_python, *folders)}
    costs |= {name: timing.command(repeats, *arguments) for name, arguments in commands.items()}
    with Server("--dataset", f"bench={masks.truth}") as server:
        started = timing.in_client("interfaces", *folders, server.address, repeats)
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
            lambda: timing.process(*submit, "--run", next(runs)), repeats
        )
    return costs


def table(columns: dict[str, dict[str, Cost]]) -> str:
    """Each cell has the seconds, the ratio to vos-benchmark, and the peak MiB."""
    lines = [f"| | {' | '.join(columns)} |", "|---" * (len(columns) + 1) + "|"]
    for row in next(iter(columns.values())):
        cells = []
        for costs in columns.values():
            ratio = (
                "" if row in (RIVAL, *NO_RATIO) else f" **{costs[RIVAL].seconds / costs[row].seconds:.1f}×**"
            )
            cells.append(f"{costs[row].seconds:.2f} s{ratio} ({costs[row].mib:.0f})")
        lines.append(f"| {row} | {' | '.join(cells)} |")
    return "\n".join(lines)
