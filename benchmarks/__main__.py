import argparse
import platform
import secrets
import sys
import tempfile
from pathlib import Path

from benchmarks import details, matrix, timing
from benchmarks.inputs import INPUTS
from vosmeter_server.evaluation.workers import usable_cpus

PARTS = [*INPUTS, "details"]

parser = argparse.ArgumentParser(description="Time vosmeter beside vos-benchmark, and print Markdown.")
parser.add_argument("--rival", required=True, help="a Python that has vos-benchmark")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
parser.add_argument("--repeats", type=int, default=5)
options = parser.parse_args()

timing.command(1, "demo")  # so that every kernel is cached
print(
    f"{usable_cpus()} CPUs, {platform.machine()}, Python {platform.python_version()}, seed {options.seed}\n"
)
with tempfile.TemporaryDirectory() as temporary:
    folder, columns = Path(temporary), {}
    for name in (each for each in options.only if each in INPUTS):
        print(f"Timing {name}", file=sys.stderr)
        masks = INPUTS[name](folder, options.seed)
        columns[masks.name] = matrix.column(masks, options.rival, options.repeats, folder)
        print(matrix.table({masks.name: columns[masks.name]}), file=sys.stderr)
    if columns:
        print(matrix.table(columns), end="\n\n", flush=True)
    if "details" in options.only:
        print("| | |\n|---|---|")
        for label, figure in details.rows(folder, options.seed, options.repeats):
            print(f"| {label} | {figure} |", flush=True)
