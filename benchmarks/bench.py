"""What the parts of one run share."""

import functools
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import inputs, timing
from benchmarks.inputs import Input
from benchmarks.timing import Cost

_RIVAL = """
import sys
from vos_benchmark.benchmark import benchmark
benchmark([sys.argv[1]], [sys.argv[2]], num_processes=2, verbose=False)
"""


@dataclass(frozen=True)
class Bench:
    """The run's options, and a temporary folder."""

    folder: Path
    seed: int
    repeats: int
    rival_python: str
    """A Python that has vos-benchmark."""
    inputs: Sequence[str]
    """The names of the matrix's columns."""

    @functools.cached_property
    def davis(self) -> Input:
        """OSVOS on DAVIS 2017 val, or generated clips of that size."""
        return inputs.davis(self.folder / "common", self.seed)

    def rival(self, masks: Input) -> Cost:
        """One run of vos-benchmark, on two processes."""
        cost = timing.process(self.rival_python, "-c", _RIVAL, masks.truth, masks.prediction)
        (masks.prediction / "results.csv").unlink()
        return cost

    def rival_per_frame(self, masks: Input, step: int) -> Cost:
        """Its cost for a scored frame: a run on every `step`th frame, less a run on the first three."""
        costs, counts = [], []
        for part in (slice(3), slice(None, None, step)):
            sample = Input.empty("sample", Path(tempfile.mkdtemp(dir=self.folder)))
            for name, files in masks.sequences():
                for pair in files[part]:
                    for root, file in zip((sample.prediction, sample.truth), pair, strict=True):
                        (root / name).mkdir(parents=True, exist_ok=True)
                        os.link(file, root / name / file.name)
            costs.append(self.rival(sample))
            counts.append(sample.scored_frames)
        return Cost((costs[1].seconds - costs[0].seconds) / (counts[1] - counts[0]), costs[1].mib)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    first, *rest = (f"| {' | '.join(map(str, row))} |" for row in (header, *rows))
    return "\n".join([first, "|---" * len(header) + "|", *rest])
