"""The figures that are no cell of the matrix: latency, scaling and file forms."""

import functools
import shutil
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks import inputs, timing
from benchmarks.bench import Bench, table
from benchmarks.inputs import Input
from tests.support.data import DATA
from tests.support.servers import Server

Rows = Iterator[tuple[str, str]]


def run(bench: Bench) -> Iterator[str]:
    """One table, on DAVIS unless a row says otherwise."""
    yield table(("", ""), _rows(bench.davis, bench.folder, bench.seed, bench.repeats))


def _rows(masks: Input, folder: Path, seed: int, repeats: int) -> Rows:
    yield from _streams(masks, repeats)
    yield from _scaling(masks, folder, seed, repeats)
    large = inputs.full_resolution(folder / "details", seed)
    seconds, pairs = timing.in_client("t_per_pair", large.truth, large.prediction)
    yield "T on 4K masks, one worker", f"{1e3 * seconds:.1f} ms a pair, over {pairs} pairs"
    yield from _forms(masks, folder, repeats)


def _against_first(repeats: int, inputs_by_name: Mapping[str, Sequence[object]]) -> Rows:
    """The time of `eval` on each, as a multiple of the first's."""
    jobs = {
        name: functools.partial(timing.command, 1, "eval", *arguments, "--measures", "J,F")
        for name, arguments in inputs_by_name.items()
    }
    (first, base), *others = timing.in_turns(jobs, repeats).items()
    for name, seconds in others:
        yield f"{name} against {first}", f"{statistics.median(seconds) / statistics.median(base):.2f}×"


def _streams(masks: Input, repeats: int) -> Rows:
    with Server() as server:
        where = masks.truth, masks.prediction, server.address
        for measures in ("J,F", "J,F,T"):
            adding, whole = timing.in_client("latency", *where, measures)
            yield (
                f"one awaited frame, {measures}",
                f"{1e3 * whole:.2f} ms, of which `add` {1e3 * adding:.2f} ms",
            )
        rates = timing.in_client("throughput", *where, repeats)
        for streams, rate in rates.items():
            yield (
                f"{streams} streams at once, J,F",
                f"{rate:.0f} frames/s, {rate / max(rates.values()):.0%} of the best",
            )
        yield "the server's peak after those", f"{timing.memory_mib('VmHWM', server.process.pid):.0f} MiB"


def _scaling(masks: Input, folder: Path, seed: int, repeats: int) -> Rows:
    for measures in ("J,F", "J,F,T"):
        gains = timing.in_client("second_worker", masks.truth, masks.prediction, measures, repeats)
        for source, (fastest, median) in gains.items():
            yield (
                f"two workers against one, {measures} {source}",
                f"{fastest:.2f}× ({median:.2f}× by medians)",
            )
    clips = [inputs.looped(f"{frames}-loop", folder, seed, frames) for frames in (1_000, 10_000)]
    short, long = (timing.command(repeats, "eval", each.truth, each.prediction) for each in clips)
    growth = f"{long.seconds / short.seconds:.1f}× the time, {long.mib - short.mib:+.0f} MiB"
    yield "10,000 frames against 1,000, whole `eval`", growth


def _forms(masks: Input, folder: Path, repeats: int) -> Rows:
    plain, *others = timing.in_client("write_forms", masks.truth, masks.prediction, folder / "forms")
    pairs = {
        form: [folder / "forms" / form / side for side in ("truth", "prediction")]
        for form in (plain, *others)
    }
    pairs["zipped"] = [Path(shutil.make_archive(str(side), "zip", side)) for side in pairs[plain]]
    yield from _against_first(repeats, pairs)
    if DATA.is_dir():
        truth, proposals = (
            inputs.unzipped(name, folder) for name in ("davis2017-val", "rvos-davis2017-unsupervised")
        )
        unsupervised = truth, proposals, "--protocol", "davis2017-unsupervised"
        yield from _against_first(
            repeats, {"OSVOS": (truth, masks.prediction), "RVOS unsupervised": unsupervised}
        )
