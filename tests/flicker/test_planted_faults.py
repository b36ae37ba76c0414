"""The detector on real DAVIS truth, untouched and with seeded faults. docs/flicker.md gives the method.

`python -m tests.flicker.test_planted_faults` prints the figures of both halves from more faults.
"""

from collections import Counter

import numpy as np

from tests.support.data import needs_data
from tests.support.faults import KINDS, plant
from tests.support.trials import davis_trials

pytestmark = needs_data


class Tally:
    def __init__(self, held_out, faults_per_kind):
        self.planted, self.found, self.repeated, self.raised = Counter(), Counter(), Counter(), Counter()
        self.object_frames = 0
        for name, trial in davis_trials(held_out):
            self.object_frames += trial.object_frames
            self.raised.update(event.kind for event in trial.events())
            rng = np.random.default_rng([2, *name.encode()])
            for kind in KINDS * faults_per_kind:
                if fault := plant(kind, trial.clip, rng):
                    self._count(fault, trial.events(fault.frames))

    def _count(self, fault, events):
        span = set(range(fault.first, fault.last + 1))
        self.planted[fault.kind] += 1
        self.found[fault.kind] += any(map(fault.is_found_by, events))
        self.repeated[fault.kind] += (
            sum(e.object in fault.objects and bool(span & {*e.frames}) for e in events) > 1
        )


if __name__ == "__main__":
    for half in (False, True):
        counts = Tally(half, faults_per_kind=20)
        print("held out" if half else "tuning", f"{counts.object_frames} object-frames")
        for name in ("planted", "found", "repeated", "raised"):
            row = getattr(counts, name)
            print(f"  {name:9}{row.total():5}  ", *(f"{kind} {row[kind]:<4}" for kind in KINDS))
