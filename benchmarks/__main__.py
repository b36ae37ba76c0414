import argparse
import importlib
import pkgutil
import platform
import secrets
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benchmarks import parts
from benchmarks.bench import Bench
from benchmarks.inputs import INPUTS
from vosmeter_common.native.library import chosen_build
from vosmeter_server.evaluation.workers import usable_cpus

# The headline comes first, so that its first command is the first that this install has ever run.
PARTS = sorted(
    (each.name for each in pkgutil.iter_modules(parts.__path__)), key=lambda name: name != "headline"
)

parser = argparse.ArgumentParser(description="Time vosmeter beside vos-benchmark, and print Markdown.")
parser.add_argument("--rival", required=True, help="a Python that has vos-benchmark")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run")
parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS), help="the matrix's columns")
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
parser.add_argument("--repeats", type=int, default=3)
options = parser.parse_args()

print(f"{usable_cpus()} CPUs, {chosen_build()}, Python {platform.python_version()}, seed {options.seed}\n")
failed = []
with tempfile.TemporaryDirectory() as temporary:
    bench = Bench(Path(temporary), options.seed, options.repeats, options.rival, options.inputs)
    for name in options.only:
        print(f"## {name}\n", flush=True)
        started = time.monotonic()
        try:
            for block in importlib.import_module(f"{parts.__name__}.{name}").run(bench):
                print(block, end="\n\n", flush=True)
        except Exception:  # the other parts' minutes are still worth having
            traceback.print_exc()
            failed.append(name)
        print(f"({name} took {time.monotonic() - started:.0f} s)\n", file=sys.stderr)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
