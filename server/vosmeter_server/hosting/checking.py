"""Every hosted mask goes through the evaluator once, so no stream can meet bad truth."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from vosmeter_common.datasets import SequenceFiles, Truth
from vosmeter_common.datasets.peek import size_of
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.labels import LabelInterpreter, TruthKind, truth_kind
from vosmeter_common.masks.shapes import Decoded, Shapes, Source
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import SequenceEvaluator, SuppliedTruth
from vosmeter_server.hosting.cache import Budget, CachedFrames
from vosmeter_server.hosting.catalog import HostedSequence
from vosmeter_server.hosting.specs import DatasetSpec


def checked_sequence(truth: Truth, name: str, spec: DatasetSpec, budget: Budget) -> HostedSequence:
    if not name.isprintable():
        raise refusal(Reason.BAD_LAYOUT, "a hosted sequence needs a name of printable characters")
    config = replace(truth.config(name), measures=spec.measures, tolerance=spec.tolerance)
    frames = CachedFrames(truth.sequences[name], budget)
    try:
        result, openings = _checked(config, truth.sequences[name], frames)
    except VosmeterError as error:
        if all(each.reason is not Reason.BINARY_CONTRADICTED for each in error.problems):
            raise
        # A stream decides on its first truth; for files, the whole sequence decides.
        result, openings = _checked(replace(config, labelled=True), truth.sequences[name], frames)
    values = {each for decoded in openings.values() for each in decoded.shapes.ids}
    protocol = protocol_named(truth.protocol)
    kind = TruthKind.BINARY if result.binary_truth else truth_kind(values, Source.NAMED, protocol)
    objects = tuple(each.id for each in result.objects)
    interpreter = LabelInterpreter(protocol, kind, labelled=False)
    prompts = _prompts(spec, _as_scored(openings, interpreter), objects)
    prompted = (each for shapes in prompts.values() for each in shapes.ids)
    public_ids = tuple(sorted(set(objects if spec.all_ids_public else prompted)))
    supplied = SuppliedTruth(frames.read, kind, drops_other_ids=spec.hidden)
    size, digest = (result.height, result.width), str(result.truth_digest)
    return HostedSequence(config, *size, digest, objects, public_ids, supplied, prompts)


def _checked(
    config: SequenceConfig, files: SequenceFiles, frames: CachedFrames
) -> tuple[SequenceResult, dict[int, Decoded]]:
    """Scores an empty prediction. Also gives the first frame, and each that shows a new value."""
    size = size_of(files)
    empty = label_map(np.zeros(size, np.bool_)) if size else None
    # If the first frame is unreadable there is no prediction, so that frame ends the check.
    evaluator = SequenceEvaluator(
        replace(config, measures=("J",), live_scores=False, list_problems=bool(size))
    )
    openings: dict[int, Decoded] = {}
    seen: set[int] = set()
    for number in files.frames:
        job = evaluator.admit(Frame(number, empty, files.read(number)))
        evaluator.measure([job])
        evaluator.commit(job)
        if job.truth is not None:
            frames.add(number, job.truth)
            if not (openings and seen.issuperset(job.truth.shapes.ids)):
                openings[number] = job.truth
                seen.update(job.truth.shapes.ids)
    return evaluator.finish(), openings


def _as_scored(openings: Mapping[int, Decoded], interpreter: LabelInterpreter) -> dict[int, Shapes]:
    for decoded in openings.values():
        interpreter.learn("truth", decoded)
    read = {number: interpreter.truth(decoded) for number, decoded in openings.items()}
    return {number: interpreter.without_255(shapes, shapes)[1] for number, shapes in read.items()}


def _prompts(
    spec: DatasetSpec, openings: Mapping[int, Shapes], objects: tuple[int, ...]
) -> dict[int, Shapes]:
    if spec.public_prompts == "none":
        return {}
    if spec.public_prompts == "first-frame":
        # Whole: which of its ids are scored can depend on the later frames.
        return {min(openings): openings[min(openings)]}
    prompts, unprompted = {}, set(objects)
    for number, shapes in openings.items():
        # The other objects on this frame are being scored.
        prompts[number] = shapes.only(unprompted.intersection(shapes.ids))
        unprompted.difference_update(shapes.ids)
    return prompts
