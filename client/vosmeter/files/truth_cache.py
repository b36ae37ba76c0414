"""One ground truth for several predictions: it is opened once, and each mask is decoded once."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace

from vosmeter.files.inputs import open_prediction
from vosmeter_common.datasets import Dataset, SequenceFiles, Truth
from vosmeter_common.datasets.masklets import Masklets
from vosmeter_common.datasets.peek import Size, size_of
from vosmeter_common.errors import VosmeterError
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Masks, Png

_MOST_BYTES = 64 * 2**20  # of files; decoded, they take a few times as much
_FRAME_BYTES = 256  # so that many tiny files count for their objects in memory


class TruthCache:
    """Keeps the masks that are read first, since every prediction reads them in the same order.

    A prediction's sequences and sizes choose the truth's set and resolution. So the truth is kept while
    those stay the same, and otherwise `open_both` opens it anew beside the prediction.
    """

    def __init__(self, open_both: Callable[[str], tuple[Truth, Dataset]]) -> None:
        self.free_bytes = _MOST_BYTES
        self._open_both = open_both
        self._truth: Truth | None = None
        self._sizes: dict[str, Size | None] | None = None

    def inputs(self, prediction: str) -> tuple[Truth, Dataset]:
        """The ground truth for a prediction's path, and that prediction."""
        if self._truth is not None:
            with contextlib.suppress(VosmeterError):  # `open_both` names the problem, if it is one
                predicted = open_prediction(prediction, self._truth)
                if not predicted.single and _sizes(predicted) == self._sizes:
                    return self._truth, predicted
        truth, predicted = self._open_both(prediction)
        kept = {
            name: files if isinstance(files, Masklets) else _Kept(files, self)  # those are in memory
            for name, files in truth.sequences.items()
        }
        self._truth = replace(truth, sequences=kept)
        self._sizes = None if predicted.single else _sizes(predicted)  # a lone sequence narrows the truth
        self.free_bytes = _MOST_BYTES
        return self._truth, predicted


def _sizes(prediction: Dataset) -> dict[str, Size | None]:
    return {name: size_of(files) for name, files in prediction.sequences.items()}


class _Kept(SequenceFiles):
    def __init__(self, files: SequenceFiles, cache: TruthCache) -> None:
        super().__init__(files.path)
        self._files, self._cache = files, cache
        self._masks: dict[int, Masks] = {}

    @property
    def frames(self) -> tuple[int, ...]:
        return self._files.frames

    @property
    def object_frames(self) -> Mapping[int, tuple[int, ...]]:
        return self._files.object_frames

    def read(self, number: int) -> Masks:
        if number in self._masks:
            return self._masks[number]
        masks = self._files.read(number)
        if masks.nbytes <= self._cache.free_bytes:
            self._cache.free_bytes -= masks.nbytes + _FRAME_BYTES
            self._masks[number] = masks
            for mask in [masks.mask] if isinstance(masks, LabelMap) else masks.masks.values():
                if isinstance(mask, Png):
                    mask.decoded = {}
                elif isinstance(mask, CocoRle):
                    mask.is_shared = True
        return masks

    def path_of(self, number: int, object_id: int | None = None) -> str:
        return self._files.path_of(number, object_id)
