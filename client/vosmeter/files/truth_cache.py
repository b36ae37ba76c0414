"""One ground truth for several predictions: each of its masks is read and decoded once."""

from collections.abc import Mapping
from dataclasses import replace

from vosmeter_common.datasets import SequenceFiles, Truth
from vosmeter_common.datasets.masklets import Masklets
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Masks, Png

_MOST_BYTES = 64 * 2**20  # of files; decoded, they take a few times as much
_FRAME_BYTES = 256  # so that many tiny files count for their objects in memory


class TruthCache:
    """Keeps the masks that are read first, since every prediction reads them in the same order."""

    def __init__(self) -> None:
        self.free_bytes = _MOST_BYTES
        self._sequences: dict[tuple[str, str, str], SequenceFiles] = {}

    def shared(self, truth: Truth) -> Truth:
        """The same truth, with the masks of an earlier one wherever that has the sequence."""

        def kept(name: str, files: SequenceFiles) -> SequenceFiles:
            own = files if isinstance(files, Masklets) else _Kept(files, self)  # those are in memory
            return self._sequences.setdefault((truth.dataset.path, truth.protocol, name), own)

        return replace(truth, sequences={name: kept(name, files) for name, files in truth.sequences.items()})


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
