"""JSON files of COCO masks by position: a benchmark's `mask_dict.json`, and Sa2VA's `results.json`.

Either can reach a gigabyte, so it is only split up at first. A list of masks is parsed when it is read.
"""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import msgspec

from vosmeter_common import limits
from vosmeter_common.datasets.dataset import Dataset
from vosmeter_common.datasets.names import frame_numbers
from vosmeter_common.datasets.sequences import SequenceFiles
from vosmeter_common.datasets.tree import Tree, check_file_size
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.coco import coco_mask
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Masks, ObjectMasks

Parsed = TypeVar("Parsed")
_BYTE_ORDER_MARK = "\ufeff".encode()
_OBJECTS_KEPT, _TARGETS_KEPT = 64, 32  # more than one video's expressions refer to


class _Coco(msgspec.Struct, gc=False):
    size: tuple[int, int]
    counts: str | list[int]


class _Result(msgspec.Struct):
    prediction_masks: list[_Coco]
    frames: Any = None


class MaskDict:
    """The `wanted` objects of a file that maps keys to lists of masks, with null for an absent one."""

    def __init__(self, tree: Tree, path: str, wanted: Collection[str]) -> None:
        self.path = path
        texts = _parse(_read(tree, path), dict[str, msgspec.Raw], path, Reason.BAD_METADATA)
        self._texts = {key: texts[key].copy() for key in wanted if key in texts}
        self.masks_of = functools.lru_cache(_OBJECTS_KEPT)(self._masks_of)
        """An object's masks. Expressions that share the object get the very same ones."""
        self.frames_of = functools.lru_cache(_TARGETS_KEPT)(self._frames_of)
        """Some objects' masks in each frame, or None where all are absent. They are shared likewise."""

    def _frames_of(self, keys: tuple[str, ...]) -> list[Masks | None]:
        frames = (list(filter(None, masks)) for masks in zip(*map(self.masks_of, keys), strict=True))
        return [_together(masks) if masks else None for masks in frames]

    def _masks_of(self, key: str) -> list[CocoRle | None]:
        if key not in self._texts:
            raise refusal(Reason.BAD_METADATA, f"it has no masks for the object {key}", path=self.path)
        entries = _parse(self._texts[key], list[_Coco | None], self.path, Reason.BAD_METADATA)
        masks = [coco_mask(*each.size, each.counts) if each else None for each in entries]
        for mask in filter(None, masks):
            mask.is_shared = True
        return masks


class PredictedList(SequenceFiles):
    """One expression's predicted masks, which stand for the truth's frames in their order."""

    def __init__(self, path: str, entry: Callable[[], _Result], frames: Sequence[int] | None = None) -> None:
        super().__init__(path)
        self._entry, self._expected = entry, frames

    @functools.cached_property
    def frames(self) -> tuple[int, ...]:
        entry = self._entry()
        count, names = len(entry.prediction_masks), entry.frames
        expected = tuple(range(count) if self._expected is None else self._expected)
        is_named = isinstance(names, list) and all(isinstance(each, str) for each in names)
        if count > len(expected) and not (is_named and frame_numbers(names[: len(expected)]) == expected):
            cause = f"it has {count} masks for {len(expected)} frames; give one for each listed frame"
            raise refusal(Reason.BAD_LAYOUT, cause, path=self.path)
        return expected[:count]

    @functools.cached_property
    def _positions(self) -> dict[int, int]:
        return {number: position for position, number in enumerate(self.frames)}

    def aligned(self, frames: Sequence[int], frame_names: Sequence[str]) -> SequenceFiles:
        return PredictedList(self.path, self._entry, frames)

    def read(self, number: int) -> Masks:
        entry = self._entry().prediction_masks[self._positions[number]]
        return LabelMap(coco_mask(*entry.size, entry.counts))

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self.path


def predicted_lists(tree: Tree, path: str) -> Dataset:
    """The prediction in a file of the form `{video: {expression: {"prediction_masks": [...]}}}`."""
    videos = _parse(_read(tree, path), dict[str, dict[str, msgspec.Raw]], path, Reason.BAD_LAYOUT)

    @functools.lru_cache(2)
    def entry(video: str, name: str) -> _Result:
        return _parse(videos[video][name], _Result, path, Reason.BAD_LAYOUT)

    sequences: dict[str, SequenceFiles] = {
        f"{video}/{name}": PredictedList(path, functools.partial(entry, video, name))
        for video, expressions in videos.items()
        for name in expressions
    }
    return Dataset(path, lambda: sequences, tree)


def _together(masks: list[CocoRle]) -> Masks:
    return ObjectMasks(dict(enumerate(masks, start=1)), decoded={}) if masks[1:] else LabelMap(masks[0])


def _read(tree: Tree, path: str) -> memoryview:
    size = tree.size_of(path)
    check_file_size(size, path, limits.MAX_MASK_JSON_BYTES)
    text = tree.read_start(path, size)
    return memoryview(text)[len(_BYTE_ORDER_MARK) * text.startswith(_BYTE_ORDER_MARK) :]


def _parse(text: memoryview | msgspec.Raw, schema: type[Parsed], path: str, reason: Reason) -> Parsed:
    try:
        return msgspec.json.decode(text, type=schema, strict=False)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        cause = f"it is cut short, or does not hold lists of COCO masks ({error})"
        raise refusal(reason, cause, path=path) from None
