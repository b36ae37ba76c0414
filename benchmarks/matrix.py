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
_TRIES = 3  # in each round; a started client's first call is cold
_LONG_SECONDS = 60  # a rival that takes this long has met every kind of spell


def column(masks: Input, rival_python: str, repeats: int, scratch: Path) -> dict[str, Cost]:
    """The whole column is repeated, so that the machine's slow spells fall on the rival as on the rest."""
    rounds = [_round(masks, rival_python, scratch)]
    if rounds[0][RIVAL].seconds < _LONG_SECONDS:
        rounds += [_round(masks, rival_python, scratch) for _ in range(repeats - 1)]
    return {row: timing.typical([each[row] for each in rounds]) for row in rounds[0]}


def _round(masks: Input, rival_python: str, scratch: Path) -> dict[str, Cost]:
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
    costs |= {name: timing.command(_TRIES, *arguments) for name, arguments in commands.items()}
    with Server("--dataset", f"bench={masks.truth}") as server:
        started = timing.in_client("interfaces", *folders, server.address, _TRIES)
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
            lambda: timing.process(*submit, "--run", next(runs)), _TRIES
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
