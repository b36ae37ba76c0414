"""`python -m tests.fuzz TARGET -runs=300000`: coverage-guided fuzzing with atheris, and bounds checks on."""

import inspect
import os
import sys

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import atheris

from tests.fuzz.targets import TARGETS
from vosmeter_common.masks import decoding, png, scanlines

scanlines._BAND_BYTES = 600  # so that small images have several bands
target = TARGETS[sys.argv.pop(1)]
target(b"")  # compile before the clock for hangs starts
# Kernels cannot be instrumented, so the guidance comes from the Python around them.
modules = target.__module__, decoding.__name__, png.__name__
for function in (target, *vars(decoding).values(), *vars(png).values()):
    if inspect.isfunction(function) and function.__module__ in modules:
        atheris.instrument_func(function)
atheris.Setup([sys.argv[0], "-timeout=60", "-max_len=400", "-len_control=0", *sys.argv[1:]], target)
atheris.Fuzz()
