"""Results made from numbers alone."""

import numpy as np

from vosmeter_common.results import ObjectResult, Provenance, Result, SequenceResult, Statistics


def statistics(values):
    values = tuple(map(float, values))
    return Statistics(
        float(np.mean(values)), float(np.mean(np.array(values) > 0.5)), values[0] - values[-1], values
    )


def sequence(name, *objects, protocol="davis2017", tolerance=0.008, truth="truth", derived=()):
    """Each object is {measure: its value on every frame}."""
    scored = []
    for number, measures in enumerate(objects, 1):
        values = {measure: np.atleast_1d(each) for measure, each in measures.items()}
        frames = tuple(range(1, len(next(iter(values.values()))) + 1))
        found = {measure: statistics(each) for measure, each in values.items()}
        if "T" in found:
            found["T"] = Statistics(found["T"].mean, values=found["T"].values)
        scored.append(ObjectResult(name, number, frames, found))
    digest = truth and f"{truth} of {name}"
    return SequenceResult(
        name, protocol, tolerance, 48, 64, tuple(scored), digest, "", derived_attributes=tuple(derived)
    )


def result(*sequences, tags=None, **provenance):
    return Result.of(sequences, Provenance(**provenance), tags)


def random_result(seed, sequences=12, frames=8):
    """Results of one size are comparable. Sequence i has 1 + i % 3 objects."""
    rng = np.random.default_rng(seed)

    def measures():
        level = rng.uniform(0.2, 0.9)
        return {name: np.clip(rng.normal(level, 0.1, frames), 0, 1) for name in "JFT"}

    return result(
        *(
            sequence(f"clip-{i:04d}", *(measures() for _ in range(1 + i % 3)), derived=["FM", "LR"][: i % 3])
            for i in range(sequences)
        )
    )
