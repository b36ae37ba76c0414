"""Every hosted mask goes through the evaluator once, so no stream can meet bad truth."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from vosmeter_common.datasets import SequenceFiles, Truth
from vosmeter_common.datasets.peek import size_of
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks import labels
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.masks.decoded import Decoded
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.protocols import LabelRules, protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.sequence_masks import is_misread, settled_meaning
from vosmeter_common.stream import Frame, SequenceConfig
from vosmeter_server.evaluation import SequenceEvaluator, SuppliedTruth
from vosmeter_server.hosting.cache import Budget, CachedFrames
from vosmeter_server.hosting.catalog import HostedSequence
from vosmeter_server.hosting.specs import DatasetSpec


def checked_sequence(truth: Truth, name: str, spec: DatasetSpec, budget: Budget) -> HostedSequence:
    """One sequence of a data set, ready to be served. Raises all that is wrong with its masks."""
    if not name.isprintable():
        raise refusal(Reason.BAD_LAYOUT, "a hosted sequence needs a name of printable characters")
    config = replace(truth.config(name), measures=spec.measures, tolerance=spec.tolerance, void=spec.void)
    files, rules = truth.sequences[name], protocol_named(truth.protocol).labels
    frames = CachedFrames(files, budget, as_grey=rules.any_value_is_target)
    try:
        result, openings = _checked(config, files, frames)
    except VosmeterError as error:
        if not is_misread(error):
            raise
        settled = settled_meaning(config, (Frame(each, truth=files.read(each)) for each in files.frames))
        result, openings = _checked(replace(config, meaning=settled), files, frames)
    meaning = result.meaning
    assert meaning is not None
    objects = tuple(each.id for each in result.objects)
    shown = {number: _as_scored(decoded, meaning, rules) for number, decoded in openings.items()}
    has_text = any(each.text is not None for each in config.descriptions.values())
    prompts = {} if has_text else _prompts(spec, shown, objects)
    prompted = (each for shapes in prompts.values() for each in shapes.ids)
    public_ids = tuple(sorted(set(objects if spec.all_ids_public or has_text else prompted)))
    supplied = SuppliedTruth(frames.read, meaning, drops_other_ids=spec.hidden)
    size, digest = (result.height, result.width), str(result.truth_digest)
    return HostedSequence(
        config, *size, digest, objects, public_ids, supplied, prompts, truth.frame_names(name)
    )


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
            values = {each for shapes in job.truth.readings or [job.truth.shapes] for each in shapes.ids}
            if not (openings and seen.issuperset(values)):
                openings[number] = job.truth
                seen.update(values)
    return evaluator.finish(), openings


def _as_scored(decoded: Decoded, meaning: PixelMeaning, rules: LabelRules) -> Shapes:
    shapes = labels.resolved(decoded, meaning.truth_ids).shapes
    objects = labels.true_objects(shapes, meaning.truth_kind, meaning.void, rules)
    return labels.without_void(objects, None, rules)[0] or objects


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
