"""`vosmeter.score`: each clip of a batch in one call, for rewards and monitoring."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter._inputs import as_array, runs_of_labels
from vosmeter_common.errors import Reason, Side, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_ID, MAX_RUNS
from vosmeter_common.masks.grouping import check_size, shapes_of_runs
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import alone
from vosmeter_common.stream import DEFAULT_TOLERANCE, check_tolerance, checked_measures
from vosmeter_server.measures.clip import j_and_f, t_of_pairs


@dataclass(frozen=True, slots=True, eq=False)
class ClipScores:
    """Each clip's scores, as arrays of shape (B,) in the order given. What was not measured is NaN."""

    j: NDArray[np.float64]
    f: NDArray[np.float64]
    t: NDArray[np.float64]
    """Lower is better. NaN also where no two neighbouring frames have an outline."""

    @property
    def j_and_f(self) -> NDArray[np.float64]:
        """The mean of J and F."""
        return (self.j + self.f) / 2


def score(
    truth: Any,
    prediction: Any,
    *,
    measures: str | Iterable[str] = ("J", "F"),
    tolerance: float | None = None,
    void: int | None = None,
) -> ClipScores:
    """The scores of each clip, given as a (B, T, H, W) batch of ids or as a list of (T, H, W) clips.

    Every frame counts, and a clip's score is the mean over the objects of its truth. Empty truth is one
    absent object: a frame scores 1 if the prediction is empty too, and otherwise 0. Pixels where the truth
    holds `void`, such as -100, count in neither mask. Arrays are NumPy's, or torch's on any device.
    """
    measures = checked_measures(measures)
    check_tolerance(tolerance)
    tolerance = (tolerance or DEFAULT_TOLERANCE) if "F" in measures else None
    predictions, truths = clips_of(prediction, truth)
    scores = np.full((3, len(truths)), np.nan)
    for column, name in enumerate(truths):
        try:
            means = _score_clip(truths[name], predictions[name], measures, tolerance, void)
        except VosmeterError as error:
            raise error_of([replace(error.problems[0], sequence=str(name))]) from None
        scores[:, column] = means
    return ClipScores(*scores)


def clips_of(prediction: Any, truth: Any) -> tuple[Mapping[Any, Any], Mapping[Any, Any]]:
    """The predicted and the true clips of a batch, a list or a dict, by their positions or names."""
    predictions, truths = _clips(prediction, "prediction"), _clips(truth, "truth")
    if truths.keys() != predictions.keys():
        cause = f"the truth has {len(truths)} clips and the prediction {len(predictions)}, which must pair up"
        raise refusal(Reason.BAD_ARRAY, cause)
    return predictions, truths


def _clips(batch: Any, side: Side) -> Mapping[Any, Any]:
    if isinstance(batch, Mapping):
        return batch
    if not isinstance(batch, Sequence) and (batch := as_array(batch)).ndim != 4:
        cause = f"a batch has the shape (B, T, H, W), not {tuple(batch.shape)}; one clip is `clip[None]`"
        raise refusal(Reason.BAD_ARRAY, cause, side=side)
    return dict(enumerate(batch))


def _score_clip(
    truth: Any, prediction: Any, measures: Sequence[str], tolerance: float | None, void: int | None
) -> tuple[float, float, float]:
    truth, prediction = as_array(truth), as_array(prediction)
    if truth.ndim != 3 or tuple(truth.shape) != tuple(prediction.shape) or not len(truth):
        shapes = f"the truth's is {tuple(truth.shape)} and the prediction's {tuple(prediction.shape)}"
        raise refusal(Reason.BAD_ARRAY, f"both masks of a clip have one shape, (T, H, W), but {shapes}")
    _, height, width = truth.shape
    check_size(height, width)
    ids, predicted, true = _objects(
        _stacks(prediction, "prediction", void), _stacks(truth, "truth", void), void
    )
    id_array = np.array(ids, np.int32)
    parts = [j_and_f(*pair, id_array, height, tolerance) for pair in zip(predicted, true, strict=True)]
    j, f = np.concatenate(parts, axis=2).tolist()
    return (
        _mean_of_means(j) if "J" in measures else math.nan,
        _mean_of_means(f) if "F" in measures else math.nan,
        _mean_of_means([t_of_pairs(predicted, each, height) for each in ids])
        if "T" in measures
        else math.nan,
    )


def _stacks(clip: Any, side: Side, void: int | None) -> list[Shapes]:
    """The frames one below the other, in as few pieces as the limit on one mask's runs allows."""
    count, height, width = clip.shape
    step = max(1, MAX_RUNS // (height * width))
    stacks = []
    for frames in (clip[start : start + step] for start in range(0, count, step)):
        labels, lengths = runs_of_labels(frames)
        if labels.dtype.kind == "i" and (lowest := labels.min(initial=0, where=labels != (void or 0))) < 0:
            fix = f"to leave out the truth's pixels that are {lowest}, pass void={lowest}"
            raise refusal(Reason.BAD_ARRAY, f"ids go from 0 to {MAX_ID}; {fix}", side=side)
        stacks.append(alone(shapes_of_runs(len(frames) * height, width, labels, lengths)))
    return stacks


def _objects(
    predicted: list[Shapes], true: list[Shapes], void: int | None
) -> tuple[list[int], list[Shapes], list[Shapes]]:
    """The ids to score, and both masks as the measures see them. 255 is void beside other ids."""
    ids = {each for stack in true for each in stack.ids}
    for each in ids & ({void, 255} if ids - {void, 255} else {void}):
        predicted = [one.without(other.runs_of(each)) for one, other in zip(predicted, true, strict=True)]
        ids.remove(each)
    predicted_ids = {each for stack in predicted for each in stack.ids}
    if ids <= {255} or (ids == {1} and predicted_ids == {255}):
        return [1], [each.merged() for each in predicted], [each.only(ids).merged() for each in true]
    return sorted(ids), predicted, true


def _mean_of_means(objects: list[list[float]]) -> float:
    """Over the objects that have a value. The sums are exact, as those of a `Result` are."""
    means = [math.fsum(values) / len(values) for values in objects if values]
    return math.fsum(means) / len(means) if means else math.nan
