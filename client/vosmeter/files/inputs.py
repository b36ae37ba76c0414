"""Opens a truth and a prediction together, since each helps to find the other's root."""

import os
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

from vosmeter.files.advising import advising
from vosmeter.files.memory import check_lengths, in_memory
from vosmeter_common import datasets
from vosmeter_common.datasets import Dataset, Truth, only_dataset
from vosmeter_common.datasets.dataset import is_resolution
from vosmeter_common.datasets.layout import datasets_in
from vosmeter_common.datasets.listing import FileListing
from vosmeter_common.datasets.nested import first_names, top_folders
from vosmeter_common.datasets.opening import open_tree
from vosmeter_common.datasets.peek import Size, size_of
from vosmeter_common.datasets.sequences import FrameFolder
from vosmeter_common.datasets.sets import SequenceChoice, chosen_sequences
from vosmeter_common.datasets.tree import name_of
from vosmeter_common.datasets.truth import find_truths, truth_of
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import detected, protocol_named
from vosmeter_common.protocols.units import Unit

_FOLDER_LEVELS, _FOLDERS_SAMPLED = 8, 4

open_truth = advising(datasets.open_truth)


def open_inputs(
    truth: Any,
    prediction: Any,
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
) -> tuple[Truth, Dataset]:
    """The ground truth and the prediction. Each is given as a path or as masks in memory."""
    source = _Prediction(prediction)
    if isinstance(truth, str | os.PathLike):
        truths, listing = find_truths(truth, protocol, source.top_folders)
    else:
        truths = [in_memory(truth, "truth")]
        listing = FileListing(truths[0], predicted_folders=source.top_folders)
    rules = protocol_named(protocol) if protocol else detected(listing)[0]
    if not all(is_resolution(name_of(each.path)) for each in truths):
        only_dataset(truths)
    # Where the metadata does not settle the truth, the prediction's videos choose its resolution and set.
    parts: list[Dataset] = []
    if rules.annotations is not None:
        parts = source.roots(protocol, {name for each in truths for name in _sequence_names(each)})
        if not all(name_of(each.path) in rules.groups for each in parts):
            parts = [only_dataset(parts)]
    dataset = only_dataset(_of_predicted_size(truths, parts[0]) if parts else truths)
    if sequences is not None:
        sequences = chosen_sequences(sequences)
    parts = [_named_like(dataset, each, sequences) for each in parts]
    videos = {rules.video_of(name) for each in parts for name in each.sequences}
    if parts and parts[0].single and sequences is None and videos < dataset.sequences.keys():
        sequences = list(videos)

    def predicted_size(unit: Unit) -> Size | None:
        files = predicted.sequences.get(unit.name)
        return size_of(files) if files else None

    chosen = truth_of(
        replace(listing, dataset=dataset),
        protocol=protocol,
        set_name=set_name,
        sequences=sequences,
        predicted=videos if parts else None,
        predicted_size=predicted_size,
    )
    if top_folders(chosen.units):
        parts = source.roots(protocol, chosen.units)
    elif not parts:
        parts = [_named_like(dataset, each, sequences) for each in source.roots(protocol, chosen.units)]
    predicted = only_dataset(parts)
    if predicted.single and sequences is None and top_folders(predicted.sequences):
        chosen = chosen.only(predicted.sequences)
    check_lengths(chosen.sequences, predicted)
    return chosen, predicted


def open_prediction(prediction: str, truth: Truth) -> Dataset:
    """A further prediction's files, for a truth that is open already."""
    given_protocol = None if truth.protocol_rule else truth.protocol
    return only_dataset(_Prediction(prediction).roots(given_protocol, truth.units))


class _Prediction:
    """A prediction as it was given, before its root is known."""

    def __init__(self, masks: Any) -> None:
        is_path = isinstance(masks, str | os.PathLike)
        self._masks = open_tree(masks) if is_path else in_memory(masks, "prediction")

    @cached_property
    def top_folders(self) -> set[str]:
        """The `predicted_folders` of a `TruthListing`."""
        if isinstance(self._masks, Dataset):
            return top_folders(self._masks.sequences)
        tree, top = self._masks
        names, folders = {name_of(top)}, [top]
        for _ in range(_FOLDER_LEVELS):
            sample = folders[:_FOLDERS_SAMPLED]
            folders = [f"{folder}/{name}" for folder in sample for name in tree.listing(folder).folders]
            names.update(*(first_names(tree, each) for each in sample))
            names.update("/".join(each.split("/")[-count:]) for each in folders for count in (1, 2))
        return names

    def roots(self, protocol: str | None, expected: Collection[str]) -> list[Dataset]:
        """Every root that could be meant."""
        if isinstance(self._masks, Dataset):
            return [self._masks]
        return datasets_in(*self._masks, protocol=protocol, expected=expected)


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
                advice = "With one of those, `--resize` scales the prediction to it."
                misfit = refusal(
                    Reason.SIZE_MISMATCH, cause, sequence=name, path=files.path or None, advice=advice
                )
    if misfit and len(truths) > 1:
        raise misfit
    return truths


def _size_in(resolution: Dataset, name: str) -> Size | None:
    return size_of(FrameFolder(resolution.tree, f"{resolution.path}/{name}")) if resolution.tree else None


def _named_like(truth: Dataset, prediction: Dataset, chosen: Collection[str] | None) -> Dataset:
    """Where the user pointed at one sequence, the other side's only sequence is the same one.

    So is the only one that was `chosen`, unless the prediction has the name of another.
    """
    names: Collection[str] = truth.sequences
    if chosen and prediction.single and prediction.sequences.keys().isdisjoint(names):
        names = [each for each in chosen if each in truth.sequences] if len(chosen) == 1 else names
    if (truth.single or prediction.single) and len(names) == len(prediction.sequences) == 1:
        sequences = dict(zip(names, prediction.sequences.values(), strict=True))
        return Dataset(prediction.path, lambda: sequences, prediction.tree, single=prediction.single)
    return prediction
