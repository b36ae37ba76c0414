"""The few numbers that a sequence keeps of each frame and object."""

import hashlib
from array import array
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from vosmeter_common.native import Float64s, Float64Table, Int64s
from vosmeter_server.measures.extent import EXTENT_COLUMNS
from vosmeter_server.measures.frame import SCORE_COLUMNS

DIGEST_BYTES = 16


@dataclass(slots=True)
class FrameRecord:
    """What is kept of one measured frame."""

    scores: Float64Table
    extent: Float64s
    truth_digest: bytes | None
    prediction_digest: bytes | None
    predicted_ids: Sequence[int]
    """Before void is cleared."""


class ScoreLog:
    """The records of a sequence's frames, packed in the order of arrival."""

    def __init__(self) -> None:
        self.without_prediction: set[int] = set()
        self.predicted_ids: set[int] = set()
        self._numbers = array("q")
        self._row_counts = array("q")
        self._scores = bytearray()
        self._extents = bytearray()
        self._digests = {"truth": bytearray(), "prediction": bytearray()}

    @property
    def row_count(self) -> int:
        """How many rows of scores there are, over all frames."""
        return len(self._scores) // (8 * SCORE_COLUMNS)

    def record(self, number: int, record: FrameRecord) -> None:
        """Add a frame."""
        self._numbers.append(number)
        self._row_counts.append(len(record.scores))
        self._scores += record.scores.tobytes()
        self._extents += record.extent.tobytes()
        self._digests["truth"] += record.truth_digest or bytes(DIGEST_BYTES)
        self._digests["prediction"] += record.prediction_digest or bytes(DIGEST_BYTES)
        self.predicted_ids.update(record.predicted_ids)
        if record.prediction_digest is None:
            self.without_prediction.add(number)

    def scores(self) -> tuple[Int64s, Float64Table]:
        """Each row's frame number, and the rows."""
        rows = np.frombuffer(self._scores).reshape(-1, SCORE_COLUMNS)
        return np.repeat(np.asarray(self._numbers), np.asarray(self._row_counts)), rows

    def extents(self) -> Float64Table:
        """The truth's extent in each frame, in the frames' order."""
        return np.frombuffer(self._extents).reshape(-1, EXTENT_COLUMNS)[np.argsort(self._numbers)]

    def digest(self, side: str, numbers: Container[int]) -> str:
        """The SHA-256 over one side's masks in these frames, with their numbers."""
        digest, of_frames = hashlib.sha256(), self._digests[side]
        for number, index in sorted((number, index) for index, number in enumerate(self._numbers)):
            if number in numbers:
                digest.update(number.to_bytes(8, "little"))
                digest.update(of_frames[index * DIGEST_BYTES : (index + 1) * DIGEST_BYTES])
        return digest.hexdigest()
