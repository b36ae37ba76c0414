"""The ground truth masks of the units that a protocol names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.names import frame_numbers, unnumbered
from vosmeter_common.datasets.peek import Size, size_of
from vosmeter_common.datasets.sequences import FrameFolder, SequenceFiles
from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Masks
from vosmeter_common.masks.meaning import IdsFrom
from vosmeter_common.protocols.units import Folder, RunLengths, Unit
from vosmeter_common.stream import Frame, SequenceConfig

if TYPE_CHECKING:
    from vosmeter_common.datasets.coco_json import MaskDict
    from vosmeter_common.masks.shapes import Shapes

SizeOf = Callable[[Unit], Size | None]


def masks_of_units(
    dataset: Dataset, units: Mapping[str, Unit], predicted_size: SizeOf = lambda _: None
) -> dict[str, SequenceFiles]:
    """Each unit's masks, by its name. `predicted_size` is asked only for a video without any true mask."""
    plain = {each.video for each in units.values() if each.masks is None}
    if lacking := sorted(plain - dataset.sequences.keys()):
        cause = "the truth has no masks of this video"
        raise error_of([Problem(Reason.NOT_FOUND, cause, name, path=dataset.path) for name in lacking])
    mask_dicts = _mask_dicts(dataset, [each.masks for each in units.values()])

    def masks_of(unit: Unit) -> SequenceFiles:
        files: SequenceFiles
        if isinstance(unit.masks, RunLengths):

            def other_size() -> Size | None:
                video = dataset.video_frames(unit.video)
                return (video and size_of(video)) or predicted_size(unit)

            return Union(mask_dicts[unit.masks.path], unit.masks, unit.frame_names or (), other_size)
        if unit.masks is None:
            files = dataset.sequences[unit.video]
        else:
            assert dataset.tree is not None
            files = FrameFolder(dataset.tree, unit.masks.path)
        if unit.frame_names is not None or unit.object_frames:
            files = ListedFrames(files, unit)
        return files if unit.masks is None or unit.masks.only_id is None else OneId(files, unit.masks.only_id)

    return {name: masks_of(unit) for name, unit in units.items()}


class ListedFrames(SequenceFiles):
    """The frames of `files` that the metadata lists for a unit. Each must be there."""

    def __init__(self, files: SequenceFiles, unit: Unit) -> None:
        super().__init__(files.path)
        self._all, self._unit = files, unit
        own_frames = tuple(sorted(set().union(*unit.object_frames.values())))
        self._listed = frame_numbers(unit.frame_names) if unit.frame_names else own_frames

    @cached_property
    def _files(self) -> SequenceFiles:
        return self._all.aligned(self._listed, unnumbered(self._unit.frame_names or ()))

    @cached_property
    def frames(self) -> tuple[int, ...]:
        found = set(self._files.frames)
        if not (missing := [number for number in self._listed if number not in found]):
            return self._listed
        if found and found <= {frames[0] for frames in self._unit.object_frames.values()}:
            cause = "it holds only the prompts; scoring needs the download that has the masks of all frames"
            raise refusal(Reason.NOTHING_TO_SCORE, cause, side="truth", path=self.path)
        cause = f"it is listed, but has no mask; {len(missing)} of {len(self._listed)} listed frames lack one"
        raise refusal(Reason.BAD_METADATA, cause, frame=missing[0], path=self._files.path_of(missing[0]))

    def read(self, number: int) -> Masks:
        return self._files.read(number)

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self._files.path_of(number, object_id)


class OneId(SequenceFiles):
    """The pixels of one id in label maps."""

    def __init__(self, files: SequenceFiles, object_id: int) -> None:
        super().__init__(files.path)
        self._files, self._id = files, object_id

    @cached_property
    def frames(self) -> tuple[int, ...]:
        frames = self._files.frames
        if not any(self._id in self._shapes(number).ids for number in frames):
            raise refusal(Reason.BAD_METADATA, f"no mask shows its object, {self._id}", path=self.path)
        return frames

    def read(self, number: int) -> Masks:
        from vosmeter_common.masks.arrays import object_mask

        return LabelMap(object_mask(self._shapes(number), self._id))

    def _shapes(self, number: int) -> "Shapes":
        from vosmeter_common.masks.decoding import decode
        from vosmeter_common.masks.evidence import is_doubtful
        from vosmeter_common.masks.labels import resolved

        decoded = decode(self._files.read(number))
        return (resolved(decoded, self._ids_from) if is_doubtful(decoded) else decoded).shapes

    @cached_property
    def _ids_from(self) -> IdsFrom:
        from vosmeter_common.sequence_masks import settled_meaning

        frames = (Frame(number, truth=self._files.read(number)) for number in self._files.frames)
        return settled_meaning(SequenceConfig("label maps", labelled=True), frames).truth_ids

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self._files.path_of(number)


class Union(SequenceFiles):
    """The objects that an expression refers to, from a mask dict. The protocol merges them."""

    def __init__(
        self,
        mask_dict: "MaskDict",
        masks: RunLengths,
        frame_names: tuple[str, ...],
        other_size: Callable[[], Size | None],
    ) -> None:
        super().__init__(mask_dict.path)
        self._masks_of, self._masks, self._other_size = mask_dict.masks_of, masks, other_size
        self._frames_of = mask_dict.frames_of
        self._positions = {number: position for position, number in enumerate(frame_numbers(frame_names))}

    @cached_property
    def frames(self) -> tuple[int, ...]:
        for key in self._masks.keys:
            if (count := len(self._masks_of(key))) != len(self._positions):
                cause = f"the object {key} has {count} masks, but its video has {len(self._positions)} frames"
                raise refusal(Reason.BAD_METADATA, cause, path=self.path)
        if len(sizes := set(self._sizes(self._masks.keys))) > 1:
            cause = f"its masks differ in size: {', '.join(f'{width}×{height}' for height, width in sizes)}"
            raise refusal(Reason.BAD_METADATA, cause, path=self.path)
        return tuple(self._positions)

    def _sizes(self, keys: Iterable[str]) -> Iterator[Size]:
        return ((mask.height, mask.width) for key in keys for mask in self._masks_of(key) if mask)

    @cached_property
    def _empty(self) -> CocoRle:
        from vosmeter_common.masks.coco import empty_mask

        sizes = self._sizes((*self._masks.keys, *self._masks.keys_of_video))
        if not (size := next(sizes, None) or self._masks.size or self._other_size()):
            cause = "the video has no mask and no picture that would give its size; add its JPEGImages"
            raise refusal(Reason.NOTHING_TO_SCORE, cause, path=self.path)
        return empty_mask(*size)

    def read(self, number: int) -> Masks:
        keys = self._masks.keys
        return (self._frames_of(keys)[self._positions[number]] if keys else None) or LabelMap(self._empty)

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self.path


def _mask_dicts(dataset: Dataset, sources: list[Folder | RunLengths | None]) -> dict[str, "MaskDict"]:
    """Each file that `sources` name, opened once."""
    wanted: dict[str, set[str]] = {}
    for each in sources:
        if isinstance(each, RunLengths):
            wanted.setdefault(each.path, set()).update(each.keys, each.keys_of_video)
    if not (wanted and dataset.tree):
        return {}
    from vosmeter_common.datasets.coco_json import MaskDict

    return {path: MaskDict(dataset.tree, path, keys) for path, keys in wanted.items()}
