"""A truth, with the sequences that count and the protocol that scores them."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from vosmeter_common.datasets import peek
from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.layout import UNSUPERVISED_FOLDER, open_dataset
from vosmeter_common.datasets.meta import listed_objects
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.sets import ImageSet, SequenceChoice, chosen_sequences, named_set, predicted_set
from vosmeter_common.datasets.tree import name_of
from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.stream import SequenceConfig

_BINARY_RULE = "the truth is binary throughout"
_DEFAULT_RULE = "it is the default for labelled truth"


@dataclass(frozen=True)
class Truth:
    dataset: Dataset
    sequences: Mapping[str, SequenceFiles]
    """Those that count."""
    protocol: str
    protocol_rule: str | None
    """What chose the protocol, if the user did not."""
    set_name: str | None
    left_out: tuple[str, ...]
    objects: Mapping[str, tuple[int, ...]]
    """By sequence, the ids that meta.json lists."""

    @property
    def presumed_binary(self) -> bool:
        """The protocol rests on a look at a few frames. If others are not binary, use `not_binary`."""
        return self.protocol_rule == _BINARY_RULE

    def not_binary(self) -> "Truth":
        return replace(self, protocol=DEFAULT_PROTOCOL, protocol_rule=_DEFAULT_RULE)

    def config(self, name: str) -> SequenceConfig:
        """What the truth says of one sequence. The caller adds the measures and the rest."""
        files = self.sequences[name]
        for object_id, frames in [(None, files.frames), *files.object_frames.items()]:
            if not frames:
                cause = "the truth has no masks" + ("" if object_id is None else f" of object {object_id}")
                raise refusal(Reason.NOTHING_TO_SCORE, cause, sequence=name, path=files.path)
        objects = self.objects.get(name)
        return SequenceConfig(
            name, self.protocol, frames=files.frames, objects=objects, object_frames=files.object_frames
        )


def open_truth(
    path: str | os.PathLike[str],
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
) -> Truth:
    """A truth with no prediction at hand. If it looks binary, all of it is decoded to make sure."""
    dataset = open_dataset(path, protocol=protocol)
    truth = truth_of(dataset, protocol=protocol, set_name=set_name, sequences=sequences)
    if truth.presumed_binary and not _is_binary(truth.sequences.values(), throughout=True):
        return truth.not_binary()
    return truth


def truth_of(
    dataset: Dataset,
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
    predicted: Collection[str] | None = None,
) -> Truth:
    """Choose the set and the protocol. The caller confirms `presumed_binary`."""
    offered = dataset.sequences if predicted is None else predicted
    image_set = None
    if set_name is not None:
        image_set = named_set(dataset, set_name, protocol, offered)
    elif sequences is None and not dataset.single:
        image_set = predicted_set(dataset, protocol, offered)
    whole = set(image_set.sequences if image_set else dataset.sequences)
    names = whole if sequences is None else set(chosen_sequences(sequences))
    _check_known(names, dataset, image_set)
    chosen = {name: dataset.sequences[name] for name in sorted(names)}
    if protocol is None:
        takes_objects = not _has_object_masks(chosen.values())
    else:
        takes_objects = protocol_named(protocol).takes_object_list
    objects = listed_objects(dataset, chosen) if takes_objects else {}
    rule = None
    if protocol is None:
        protocol, rule = _protocol_for(dataset, chosen.values(), image_set, bool(objects))
    return Truth(
        dataset,
        chosen,
        protocol,
        rule,
        image_set.name if image_set else None,
        tuple(sorted(whole - names)),
        objects,
    )


def _check_known(names: Collection[str], dataset: Dataset, image_set: ImageSet | None) -> None:
    if not names:
        raise refusal(Reason.NOTHING_TO_SCORE, "the truth has no sequences", path=dataset.path)
    problems = []
    for name in sorted(names):
        if name not in dataset.sequences:
            problems.append(
                Problem(Reason.NOT_FOUND, "the truth has no such sequence", name, path=dataset.path)
            )
        elif image_set and name not in image_set.sequences:
            problems.append(Problem(Reason.NOT_FOUND, f"it is not in the set {image_set.name}", name))
    if problems:
        raise error_of(problems)


def _protocol_for(
    dataset: Dataset, sequences: Collection[SequenceFiles], image_set: ImageSet | None, has_meta: bool
) -> tuple[str, str]:
    if _has_object_masks(sequences):
        return "sav", "the truth has masks of its own for each object"
    if has_meta:
        return "mosev2", "the truth has MOSEv2's meta.json"
    if UNSUPERVISED_FOLDER in map(name_of, dataset.homes):
        return "davis2017-unsupervised", f"the truth is in {UNSUPERVISED_FOLDER}"
    if image_set and image_set.of_davis2016:
        return "davis2016", f"the set {image_set.name} is one of DAVIS 2016's"
    if _is_binary(sequences, throughout=False):
        return "davis2016", _BINARY_RULE
    return DEFAULT_PROTOCOL, _DEFAULT_RULE


def _has_object_masks(sequences: Iterable[SequenceFiles]) -> bool:
    return any(files.object_frames for files in sequences)


def _is_binary(sequences: Iterable[SequenceFiles], *, throughout: bool) -> bool:
    frames = (values for files in sequences for values in peek.values_in(files, throughout=throughout))
    return all(values in ([], [255]) for values in frames)
