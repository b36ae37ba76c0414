"""Decoded truth, in bounded memory."""

import logging
import threading

from vosmeter_common.datasets import SequenceFiles
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.decoded import Decoded
from vosmeter_common.masks.decoding import decode

logger = logging.getLogger("vosmeter.hosting")

_OBJECT_BYTES = 600  # what Python needs around a frame's two arrays


class Budget:
    """The bytes that cached truth may take.

    First come, first kept: runs read a data set from end to end, so LRU would drop what is due next.
    """

    def __init__(self, nbytes: int) -> None:
        self.left = nbytes
        self._lock = threading.Lock()

    def take(self, nbytes: int) -> bool:
        """Whether so many bytes were left. If so, they are spent."""
        with self._lock:
            fits = nbytes <= self.left
            self.left -= nbytes if fits else 0
        return fits


class CachedFrames:
    """One sequence's truth as it was at start-up. Once filled, it can be read from any thread."""

    def __init__(self, files: SequenceFiles, budget: Budget, *, as_grey: bool) -> None:
        self._files, self._budget, self._as_grey = files, budget, as_grey
        self._kept: dict[int, Decoded] = {}
        self._digests: dict[int, bytes] = {}

    def add(self, number: int, decoded: Decoded) -> None:
        """Keep a frame if the budget allows, or else its digest."""
        if number in self._kept or self._budget.take(decoded.shapes.nbytes + _OBJECT_BYTES):
            self._kept[number] = decoded
        else:
            self._digests[number] = decoded.shapes.digest()

    def read(self, number: int) -> Decoded:
        """A frame from memory, or from its file if that still has the same pixels."""
        if number in self._kept:
            return self._kept[number]
        try:
            decoded = decode(self._files.read(number), as_grey=self._as_grey)
            if decoded.shapes.digest() == self._digests[number]:
                return decoded
            fault = "its pixels have changed"
        except VosmeterError as error:
            fault = str(error)
        # The cause could describe hidden masks, so it goes to the log alone.
        logger.error("hosted truth %s is not as it was at start-up: %s", self._files.path_of(number), fault)
        raise refusal(Reason.MISCONFIGURED, "the hosted file has changed since the server started")
