"""A ground truth, with the sequences that count and the protocol that scores them."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.layout import datasets_in, only_dataset
from vosmeter_common.datasets.listing import FileListing, is_binary
from vosmeter_common.datasets.metadata import chosen_metadata, find_metadata, split_folder
from vosmeter_common.datasets.names import unnumbered
from vosmeter_common.datasets.opening import open_tree
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.sets import SequenceChoice, chosen_sequences, named_set, predicted_set
from vosmeter_common.datasets.tree import Tree, parent_of
from vosmeter_common.datasets.unit_masks import SizeOf, masks_of_units
from vosmeter_common.errors import Problem, Reason, VosmeterError, error_of, refusal
from vosmeter_common.protocols import PROTOCOLS, Protocol, detected, protocol_named
from vosmeter_common.protocols.units import Metadata, RunLengths, Unit
from vosmeter_common.stream import SequenceConfig


@dataclass(frozen=True)
class Truth:
    """What is to be scored. A sequence is a video or, in a referring benchmark, one expression on it."""

    listing: FileListing
    units: Mapping[str, Unit]
    sequences: Mapping[str, SequenceFiles]
    """The masks of each unit."""
    protocol: str
    protocol_rule: str | None
    """What chose the protocol, if the user did not."""
    left_out: tuple[str, ...]

    @property
    def dataset(self) -> Dataset:
        """The files that it was found in."""
        return self.listing.dataset

    @property
    def set_name(self) -> str | None:
        """The list under ImageSets that chose the sequences."""
        return self.listing.image_set.name if self.listing.image_set else None

    @property
    def json_paths(self) -> set[str]:
        """Its metadata and its files of run lengths, which may lie outside the path that was given."""
        run_lengths = (unit.masks for unit in self.units.values() if isinstance(unit.masks, RunLengths))
        return {each.path for each in (*self.listing.metadata, *self.listing.passed_over)} | {
            each.path for each in run_lengths
        }

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the protocol doubts in the metadata."""
        return tuple(dict.fromkeys(text for unit in self.units.values() for text in unit.warnings))

    @property
    def presumed_binary(self) -> bool:
        """Whether the protocol rests on a look at a few frames; if others differ, use `not_binary`."""
        return self.protocol_rule is not None and self.not_binary().protocol != self.protocol

    def not_binary(self) -> "Truth":
        """The same under the protocol that it gets when its masks are known not to be binary."""
        protocol, rule = detected(replace(self.listing, may_be_binary=False))
        return replace(self, protocol=protocol.name, protocol_rule=rule)

    def only(self, names: Collection[str]) -> "Truth":
        """The same with all other sequences left out."""
        return replace(
            self,
            units={name: unit for name, unit in self.units.items() if name in names},
            sequences={name: files for name, files in self.sequences.items() if name in names},
            left_out=tuple(sorted({*self.left_out, *self.units} - set(names))),
        )

    def frame_names(self, name: str) -> tuple[str, ...]:
        """The names of a sequence's files, where they do not tell its frame numbers. Otherwise none."""
        return unnumbered(self.units[name].frame_names or ())

    def config(self, name: str) -> SequenceConfig:
        """What the truth says of one sequence. The caller adds the measures and the rest."""
        files, unit = self.sequences[name], self.units[name]
        for object_id, frames in [(None, files.frames), *files.object_frames.items()]:
            if not frames:
                cause = "the truth has no masks" + ("" if object_id is None else f" of object {object_id}")
                raise refusal(Reason.NOTHING_TO_SCORE, cause, sequence=name, path=files.path)
        return SequenceConfig(
            name,
            self.protocol,
            frames=files.frames,
            objects=unit.objects,
            object_frames=unit.object_frames or files.object_frames,
            video=None if unit.video == name else unit.video,
            descriptions=unit.descriptions,
        )


def open_truth(
    path: str | os.PathLike[str],
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
) -> Truth:
    """The ground truth at a path, with no prediction at hand. The options are those of `evaluate`."""
    candidates, listing = find_truths(path, protocol)
    listing = replace(listing, dataset=only_dataset(candidates))
    truth = truth_of(listing, protocol=protocol, set_name=set_name, sequences=sequences)
    if truth.presumed_binary and not is_binary(truth.sequences.values(), throughout=True):
        return truth.not_binary()
    return truth


def find_truths(
    path: str | os.PathLike[str], protocol: str | None, predicted_folders: Collection[str] = ()
) -> tuple[list[Dataset], FileListing]:
    """Every root below `path` that could be meant, and a listing that lacks only the choice among them."""
    return _truths_in(*open_tree(path), protocol, predicted_folders)


def _truths_in(
    tree: Tree, top: str, protocol: str | None, predicted_folders: Collection[str]
) -> tuple[list[Dataset], FileListing]:
    given = None if protocol is None else protocol_named(protocol)
    metadata = find_metadata(tree, top) if given is None or given.metadata_names else []
    listing = FileListing(Dataset("", dict), metadata=metadata, predicted_folders=predicted_folders)
    # Metadata and the prediction's folders may settle the protocol already, and with it where the masks are.
    likely = given or detected(listing)[0]
    own = likely.own_metadata(metadata)
    if likely.annotations is None and own:
        chosen = chosen_metadata(own, predicted_folders)
        folder = split_folder(chosen)
        others = [each for each in metadata if each is not chosen and parent_of(each.path) == folder]
        return [Dataset(folder, dict, tree)], replace(listing, metadata=[chosen], passed_over=others)
    try:
        found = datasets_in(tree, parent_of(top) if own and tree.is_file(top) else top, protocol=likely.name)
    except VosmeterError:
        if given is None:
            _refuse_unclaimed(metadata)
        elif metadata and not own:
            raise refusal(
                Reason.BAD_OPTION, f"this is not {given.name}'s metadata", path=metadata[0].path
            ) from None
        raise
    if metadata and len(found) > 1:
        # Of a download's splits, the prediction's videos show which one is meant.
        fitting = [each for each in found if any(name in predicted_folders for name in each.sequences)]
        if len(fitting) == 1 and fitting[0].path != top:
            return _truths_in(tree, fitting[0].path, protocol, predicted_folders)
        found = fitting or found
    return found, listing


def truth_of(
    listing: FileListing,
    *,
    protocol: str | None = None,
    set_name: str | None = None,
    sequences: SequenceChoice | None = None,
    predicted: Collection[str] | None = None,
    predicted_size: SizeOf = lambda _: None,
) -> Truth:
    """The truth, with its set and its protocol chosen. The caller confirms `presumed_binary`."""
    dataset, image_set = listing.dataset, None
    offered = dataset.sequences if predicted is None else predicted
    if set_name is not None:
        image_set = named_set(dataset, set_name, protocol, offered)
    elif sequences is None and not dataset.single:
        image_set = predicted_set(dataset, protocol, offered)
    wanted = None if sequences is None else set(chosen_sequences(sequences))
    whole = set(image_set.sequences if image_set else dataset.sequences)
    if not (image_set or dataset.single):
        # A folder of the truth without a readable mask must not drop out, with its prediction as an extra.
        lacking = set(predicted or ()) - whole
        whole.update(name for name in lacking if listing.inside(name) or listing.inside(f"{name}.zip"))
    in_sight = sorted(dataset.sequences.keys() & (whole & (wanted or whole) or whole))
    listing = replace(listing, videos=in_sight, image_set=image_set)
    if protocol is None:
        _refuse_unclaimed(listing.metadata)
    rules, rule = detected(listing) if protocol is None else (protocol_named(protocol), None)
    own = rules.own_metadata(listing.metadata)
    metadata = chosen_metadata(own, dataset.sequences) if own else None
    if metadata and rules.lists_videos and not (image_set or dataset.single):
        whole.update(metadata.videos)
    units, left_out = _chosen_units(rules, listing, metadata, sorted(whole), wanted)
    return Truth(listing, units, masks_of_units(dataset, units, predicted_size), rules.name, rule, left_out)


def _refuse_unclaimed(metadata: Sequence[Metadata]) -> None:
    if metadata and not any(each.own_metadata(metadata) for each in PROTOCOLS.values()):
        raise refusal(Reason.UNKNOWN_BENCHMARK, "no protocol knows this metadata", path=metadata[0].path)


def _chosen_units(
    protocol: Protocol,
    listing: FileListing,
    metadata: Metadata | None,
    videos: Iterable[str],
    wanted: set[str] | None,
) -> tuple[dict[str, Unit], tuple[str, ...]]:
    """The units that are wanted by their own name or their video's, and the names of the others."""
    units, left_out, problems = {}, [], list[Problem]()
    unknown = set(wanted or ())
    for video in videos:
        unknown.discard(video)
        try:
            found = list(protocol.units(video, listing, metadata))
        except VosmeterError as error:
            if wanted is None or video in wanted:
                problems += (replace(each, sequence=video, side="truth") for each in error.problems)
            found = [Unit(video, video)]
        if len({unit.name for unit in found}) < len(found):
            problems.append(Problem(Reason.BAD_METADATA, "two of its expressions have one id", video))
        for unit in found:
            unknown.discard(unit.name)
            if wanted is None or video in wanted or unit.name in wanted:
                units[unit.name] = unit
            else:
                left_out.append(unit.name)
    for name in sorted(unknown):
        if listing.image_set and name in listing.dataset.sequences:
            problems.append(Problem(Reason.NOT_FOUND, f"it is not in the set {listing.image_set.name}", name))
        else:
            cause = "the truth has no such sequence"
            problems.append(Problem(Reason.NOT_FOUND, cause, name, path=listing.dataset.path))
    if problems:
        raise error_of(problems)
    if not units:
        raise refusal(Reason.NOTHING_TO_SCORE, "the truth has no sequences", path=listing.dataset.path)
    return units, tuple(sorted(left_out))
