"""Opens a truth and a prediction together, since each helps to find the other's root."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from vosmeter.files.memory import check_lengths, in_memory
from vosmeter_common.datasets import Dataset, Truth, find_datasets, only_dataset
from vosmeter_common.datasets.dataset import is_resolution
from vosmeter_common.datasets.listing import FileListing
from vosmeter_common.datasets.peek import Size, size_of
from vosmeter_common.datasets.sequences import FrameFolder
from vosmeter_common.datasets.sets import SequenceChoice
from vosmeter_common.datasets.tree import name_of
from vosmeter_common.datasets.truth import find_truths, truth_of
from vosmeter_common.errors import Reason, refusal


def open_inputs(
    truth: Any,
    prediction: Any,
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
) -> tuple[Truth, Dataset]:
    """Each is a path or masks in memory."""
    if isinstance(truth, str | os.PathLike):
        truths, listing = find_truths(truth, protocol)
    else:
        truths = [in_memory(truth, "truth")]
        listing = FileListing(truths[0])
    if not all(is_resolution(name_of(each.path)) for each in truths):
        only_dataset(truths)
    names = {name for each in truths for name in _sequence_names(each)}
    predicted = only_dataset(_candidates(prediction, "prediction", protocol, names))
    dataset = only_dataset(_of_predicted_size(truths, predicted))
    predicted = _named_like(dataset, predicted)
    if predicted.single and sequences is None and predicted.sequences.keys() < dataset.sequences.keys():
        sequences = list(predicted.sequences)
    chosen = truth_of(
        replace(listing, dataset=dataset),
        protocol=protocol,
        set_name=set_name,
        sequences=sequences,
        predicted=predicted.sequences,
    )
    check_lengths(chosen.sequences, predicted)
    return chosen, predicted


def _candidates(
    masks: Any, side: str, protocol: str | None, expected: Collection[str] | None
) -> list[Dataset]:
    if isinstance(masks, str | os.PathLike):
        return find_datasets(masks, protocol=protocol, expected=expected)
    return [in_memory(masks, side)]


def _sequence_names(dataset: Dataset) -> Collection[str]:
    if dataset.tree and is_resolution(name_of(dataset.path)) and not dataset.single:
        return dataset.tree.listing(dataset.path).folders  # without listing a resolution that is not used
    return dataset.sequences


def _of_predicted_size(truths: list[Dataset], prediction: Dataset) -> list[Dataset]:
    """Of a DAVIS root's resolutions, those that fit. A few videos have the same size in both."""
    misfit = None
    for name, files in prediction.sequences.items():
        if len(truths) > 1 and (size := size_of(files)):
            sizes = {each: found for each in truths if (found := _size_in(each, name))}
            fitting = [each for each, found in sizes.items() if found == size]
            truths = fitting or truths
            if sizes and not fitting and misfit is None:
                listed = " or ".join(f"{width}×{height}" for height, width in sizes.values())
                paths = ", ".join(each.path for each in sizes)
                cause = f"its size is {size[1]}×{size[0]}, but the truth's is {listed}; pass one of {paths}"
                misfit = refusal(Reason.SIZE_MISMATCH, cause, sequence=name, path=files.path or None)
    if misfit and len(truths) > 1:
        raise misfit
    return truths


def _size_in(resolution: Dataset, name: str) -> Size | None:
    return size_of(FrameFolder(resolution.tree, f"{resolution.path}/{name}")) if resolution.tree else None


def _named_like(truth: Dataset, prediction: Dataset) -> Dataset:
    """Where the user pointed at one sequence, the other side's only sequence is the same one."""
    if (truth.single or prediction.single) and len(truth.sequences) == len(prediction.sequences) == 1:
        sequences = dict(zip(truth.sequences, prediction.sequences.values(), strict=True))
        return Dataset(prediction.path, lambda: sequences, prediction.tree, single=prediction.single)
    return prediction
