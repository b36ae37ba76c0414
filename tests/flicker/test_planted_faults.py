"""The detector on real DAVIS truth, untouched and with seeded faults. docs/flicker.md gives the method.

`python -m tests.flicker.test_planted_faults` prints the figures of both halves.
"""

from collections import Counter

import numpy as np

from tests.support.data import needs_data
from tests.support.faults import KINDS, plant
from tests.support.trials import davis_trials

pytestmark = needs_data
FAULTS_PER_KIND = 20  # in each sequence


class Tally:
    def __init__(self, held_out):
        self.planted, self.found, self.repeated, self.raised = Counter(), Counter(), Counter(), Counter()
        self.object_frames = 0
        for name, trial in davis_trials(held_out):
            self.object_frames += trial.object_frames
            self.raised.update(event.kind for event in trial.events())
            rng = np.random.default_rng([2, *name.encode()])
            for kind in KINDS * FAULTS_PER_KIND:
                if fault := plant(kind, trial.clip, rng):
                    self._count(fault, trial.events(fault.frames))

    def _count(self, fault, events):
        span = set(range(fault.first, fault.last + 1))
        self.planted[fault.kind] += 1
        self.found[fault.kind] += any(map(fault.is_found_by, events))
        self.repeated[fault.kind] += (
            sum(e.object in fault.objects and bool(span & {*e.frames}) for e in events) > 1
        )


def test_held_out_half():
    tally = Tally(held_out=True)
    planted = sum(tally.planted.values())
    assert planted > 1300
    assert sum(tally.found.values()) >= 0.95 * planted
    assert sum(tally.raised.values()) < tally.object_frames / 200
    assert sum(tally.repeated.values()) < 0.01 * planted
    for kind in KINDS:
        least = 0.85 if kind in ("blink", "jitter") else 0.95
        assert tally.found[kind] >= least * tally.planted[kind], kind


if __name__ == "__main__":
    for half in (False, True):
        counts = Tally(half)
        print("held out" if half else "tuning", f"{counts.object_frames} object-frames")
        for name in ("planted", "found", "repeated", "raised"):
            row = getattr(counts, name)
            print(f"  {name:9}{sum(row.values()):5}  ", *(f"{kind} {row[kind]:<4}" for kind in KINDS))
