"""DAVIS beside vos-benchmark, as whole processes: first and later runs, with T, and through a server."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator

from benchmarks import timing
from benchmarks.bench import Bench, table
from benchmarks.timing import Cost
from tests.support.servers import Server

_TRIES = 5  # of each command, in each round


def run(bench: Bench) -> Iterator[str]:
    """The rounds take turns with vos-benchmark, so that the machine's slow spells fall on both."""
    rounds = [_round(bench) for _ in range(bench.repeats)]
    costs = {row: timing.typical([cost for each in rounds for cost in each[row]]) for row in rounds[0]}
    rival = costs["vos-benchmark, J and F"].seconds
    yield table(
        (bench.davis.name, "seconds", "ratio", "peak MiB"),
        ((row, f"{s:.3f}", f"**{rival / s:.1f}×**", f"{mib:.0f}") for row, (s, mib) in costs.items()),
    )
    serving = statistics.median(_seconds_to_serving(bench) for _ in range(_TRIES))
    yield table(
        ("start-up", "seconds"),
        [
            ("the very first `eval` after the install", f"{next(iter(rounds[0].values()))[0].seconds:.3f}"),
            ("`vosmeter serve` until SERVING, on an empty home folder", f"{serving:.3f}"),
            ("`vosmeter --help`", f"{timing.command(_TRIES, '--help').seconds:.3f}"),
        ],
    )


def _empty_home(bench: Bench) -> dict[str, str]:
    home = tempfile.mkdtemp(dir=bench.folder)
    return dict.fromkeys(["HOME", *(name for name in os.environ if name.startswith("XDG_"))], home)


def _round(bench: Bench) -> dict[str, list[Cost]]:
    folders = bench.davis.truth, bench.davis.prediction
    with_t = timing.VOSMETER, "eval", *folders
    j_and_f = *with_t, "--measures", "J,F"
    homes = [_empty_home(bench) for _ in range(_TRIES)]
    first, later = zip(
        *([timing.process(*j_and_f, env=home) for _ in range(2)] for home in homes), strict=True
    )
    costs = {
        "`eval`, J and F, first run on an empty home folder": list(first),
        "`eval`, J and F, later runs": list(later),
        "`eval`, with T": [timing.process(*with_t) for _ in range(_TRIES)],
    }
    with Server() as server:
        remote = *j_and_f, "--server", server.address
        costs["`eval --server`, J and F"] = [timing.process(*remote) for _ in range(_TRIES)]
        started = timing.in_client("through_server", *folders, server.address, _TRIES)
        costs["`evaluate` through a server, in a started client"] = [Cost(*each) for each in started]
    return costs | {"vos-benchmark, J and F": [bench.rival(bench.davis)]}


def _seconds_to_serving(bench: Bench) -> float:
    """The server logs that it is serving once its health service says so."""
    started = time.perf_counter()
    with Server(env=_empty_home(bench)):
        return time.perf_counter() - started
