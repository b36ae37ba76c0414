"""A hidden sequence's masks, kept as the stream's own messages so that the release can play them again.

Each message is a ScoreSequenceRequest, compressed with zlib: the config, then each frame in order.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from zlib_ng import zlib_ng

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_KEPT_BYTES
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.stream import FrameScores, SequenceConfig
from vosmeter_common.wire.requests import dump_config, dump_frames
from vosmeter_common.wire.v1.scorer_pb2 import ScoreSequenceRequest
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.evaluation.frame_scorer import Costs, FrameJob
from vosmeter_server.hosting.catalog import HostedDataset
from vosmeter_server.hosting.stand_in import stand_in
from vosmeter_server.store.records import KeptMasks

_LEVEL = 3  # zlib-ng's level 1 has fixed Huffman codes, which suit run lengths badly
_BATCH_FRAMES, _BATCH_BYTES = 128, 2**19


class MaskKeeper(SequenceEvaluator):
    """An evaluator that checks a prediction against the manifest, and keeps its frames."""

    def __init__(self, dataset: HostedDataset, asked: SequenceConfig) -> None:
        super().__init__(*stand_in(dataset, asked))
        # What the data set decides may have changed by the time that the masks are scored.
        own = replace(asked, protocol=None, tolerance=None, frames=None, dataset=None, run=None)
        self._opening = _packed(ScoreSequenceRequest(config=dump_config(own)))
        reading = {"void": asked.void, **(asked.meaning.to_dict() if asked.meaning else {})}
        self._reading = json.dumps(reading, sort_keys=True).encode() if any(reading.values()) else b""
        """The same pixels are other masks if the sender says that they mean something else."""
        self._frames: dict[int, tuple[bytes, bytes]] = {}
        """By number: the message, and the digest of its pixels."""
        self._kept_bytes = 0

    @property
    def nbytes(self) -> int:
        """About how much memory it holds, with the frames that it keeps."""
        return super().nbytes + self._kept_bytes

    def measure(self, jobs: Iterable[FrameJob]) -> Costs:
        """Check frames, and compress them. Gives the time that the checks took."""
        costs = super().measure(jobs := list(jobs))
        for job in jobs:
            if job.prediction is not None and not job.is_repeat:
                message = _packed(dump_frames([job.frame]))
                self._frames[job.frame.number] = message, job.prediction.shapes.digest()
        return costs

    def commit(self, job: FrameJob) -> FrameScores | None:
        """Record a checked frame, unless the sequence's masks have grown too large."""
        if job.prediction is not None and not job.is_repeat:
            self._kept_bytes += len(self._frames[job.frame.number][0])
        if self._kept_bytes > MAX_KEPT_BYTES:
            cause = f"its masks take over {MAX_KEPT_BYTES >> 20} MiB, compressed"
            raise refusal(Reason.MASK_TOO_LARGE, cause, sequence=self.config.name)
        return super().commit(job)

    def kept(self) -> KeptMasks:
        """After the finish: what the store is to keep."""
        digest = hashlib.sha256(self._reading)
        for number in protocol_named(self.config.protocol or DEFAULT_PROTOCOL).scored(
            self.config.frames or ()
        ):
            digest.update(number.to_bytes(8, "little") + self._frames[number][1])
        messages = [self._opening, *(self._frames[number][0] for number in sorted(self._frames))]
        return KeptMasks(self.config.name, digest.hexdigest(), messages)


def unpacked(messages: Iterable[bytes]) -> Iterator[ScoreSequenceRequest]:
    """Kept messages as requests again, with neighbouring frames joined into batches."""
    batch: list[bytes] = []
    nbytes = 0
    for message in messages:
        batch.append(zlib_ng.decompress(message))
        nbytes += len(batch[-1])
        if nbytes >= _BATCH_BYTES or len(batch) == _BATCH_FRAMES:
            yield ScoreSequenceRequest.FromString(b"".join(batch))
            batch, nbytes = [], 0
    if batch:
        yield ScoreSequenceRequest.FromString(b"".join(batch))


def _packed(request: ScoreSequenceRequest) -> bytes:
    return zlib_ng.compress(request.SerializeToString(), _LEVEL)
