"""`vosmeter.score`: each clip of a batch in one call, for rewards and monitoring."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter._inputs import as_array, runs_of_labels
from vosmeter.files.advising import advising
from vosmeter_common.errors import Reason, Side, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_ID, MAX_RUNS
from vosmeter_common.masks import labels
from vosmeter_common.masks.arrays import negative_label
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.evidence import truth_kind
from vosmeter_common.masks.grouping import check_size, shapes_of_runs
from vosmeter_common.masks.meaning import PixelMeaning, TruthKind
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.masks.soft import MOST_GREY_LABELS, looks_soft
from vosmeter_common.native import alone
from vosmeter_common.protocols import ALL_FRAMES
from vosmeter_common.stream import DEFAULT_TOLERANCE, check_tolerance, checked_measures
from vosmeter_common.text import some_names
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


@advising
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
        lone = some_names(sorted(map(str, truths.keys() ^ predictions.keys())))
        cause = (
            f"the truth has {len(truths)} clips and the prediction {len(predictions)}; only one has {lone}"
        )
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
    stacks = _stacks(prediction, "prediction", void), _stacks(truth, "truth", void)
    if ("bool" in str(truth.dtype)) != ("bool" in str(prediction.dtype)):
        _refuse_ids([*stacks[0], *stacks[1]], void)
    ids, predicted, true = _objects(*stacks, void)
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


def _stacks(clip: Any, side: Side, void: int | None) -> list[Decoded]:
    """The frames one below the other, in as few pieces as the limit on one mask's runs allows."""
    count, height, width = clip.shape
    step = max(1, MAX_RUNS // (height * width))
    stacks = []
    for frames in (clip[start : start + step] for start in range(0, count, step)):
        values, lengths = runs_of_labels(frames)
        if values.itemsize >= 4 and (values.min() < -MAX_ID or values.max() > MAX_ID):
            cause = f"labels go from 0 to {MAX_ID}, not from {values.min()} to {values.max()}"
            raise refusal(Reason.BAD_ARRAY, cause, side=side)
        shapes = alone(shapes_of_runs(len(frames) * height, width, values, lengths))
        if negative := [each for each in shapes.ids if each < 0 and each != void]:
            raise error_of([replace(negative_label(negative[0]).problems[0], side=side)])
        stacks.append(Decoded(shapes, Source.ARRAY))
    return stacks


def _refuse_ids(stacks: list[Decoded], void: int | None) -> None:
    """Beside a boolean mask, nothing says which of several ids is its object."""
    if ids := [each for stack in stacks for each in stack.shapes.ids if each not in (1, WHITE, void)]:
        cause = (
            f"one mask is boolean, but the other has the id {ids[0]}; pass it as `mask > 0` or `mask == id`"
        )
        raise refusal(Reason.BAD_ARRAY, cause)


def _objects(
    predicted: list[Decoded], true: list[Decoded], void: int | None
) -> tuple[list[int], list[Shapes], list[Shapes]]:
    """The ids to score, and both masks as the measures see them, by the rules of `all-frames`."""
    rules = ALL_FRAMES.labels
    predicted = [labels.without(each, void) for each in predicted]
    values = {value for each in predicted for value in each.shapes.ids}
    true_values = {value for each in true for value in each.shapes.ids if value != void}
    # Empty truth is read as binary truth is: whatever is predicted is its one object.
    kind = truth_kind(true_values, rules, named=False) if true_values else TruthKind.BINARY
    if kind is TruthKind.LABELS and values == {WHITE}:
        cause = (
            f"it is black and white, but the truth has the ids {sorted(true_values)[:8]}; pass `truth > 0`"
        )
        raise refusal(Reason.BAD_ARRAY, cause, side="prediction")
    most_strays = 0 if kind is TruthKind.BINARY else MOST_GREY_LABELS
    if any(map(looks_soft, predicted)) and len(values - true_values - {WHITE}) > most_strays:
        cause = "its values are those of a soft mask, and no ids; decide first, as with `masks > 127`"
        raise refusal(Reason.BAD_ARRAY, cause, side="prediction")
    meaning = PixelMeaning(kind, white_is_object=kind is TruthKind.ONE_OBJECT and values == {WHITE})
    pairs = []
    for guess, each in zip(predicted, true, strict=True):
        truth = labels.true_objects(each.shapes, kind, void, rules)
        objects = labels.without_white(
            labels.predicted_objects(guess, truth, meaning, rules), guess.source, rules
        )
        pairs.append(labels.without_void(truth, objects, rules))
    ids = sorted(true_values - {WHITE}) or [1]
    return ids, [each for _, each in pairs if each], [each for each, _ in pairs if each]


def _mean_of_means(objects: list[list[float]]) -> float:
    """Over the objects that have a value. The sums are exact, as those of a `Result` are."""
    means = [math.fsum(values) / len(values) for values in objects if values]
    return math.fsum(means) / len(means) if means else math.nan
