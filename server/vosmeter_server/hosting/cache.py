"""Decoded truth, in bounded memory."""

import logging
import threading

from vosmeter_common.datasets import SequenceFiles
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.colours import ID_OF_GREY
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.shapes import Decoded, Source

logger = logging.getLogger("vosmeter.hosting")

_OBJECT_BYTES = 600  # what Python needs around a frame's two arrays


class Budget:
    """First come, first kept: runs read a data set from end to end, so LRU would drop what is due next."""

    def __init__(self, nbytes: int) -> None:
        self._left = nbytes
        self._lock = threading.Lock()

    def take(self, nbytes: int) -> bool:
        with self._lock:
            fits = nbytes <= self._left
            self._left -= nbytes if fits else 0
        return fits


class CachedFrames:
    """One sequence's truth as it was at start-up. Once filled, it can be read from any thread."""

    def __init__(self, files: SequenceFiles, budget: Budget) -> None:
        self._files, self._budget = files, budget
        self._kept: dict[int, Decoded] = {}
        self._digests: dict[int, bytes] = {}
        self._is_coloured = False

    def add(self, number: int, decoded: Decoded) -> None:
        self._is_coloured |= decoded.source is Source.COLOURED
        if number in self._kept or self._budget.take(decoded.shapes.nbytes + _OBJECT_BYTES):
            self._kept[number] = decoded
        else:
            self._digests[number] = decoded.shapes.digest()

    def read(self, number: int) -> Decoded:
        decoded = self._stored(number)
        if decoded.source is not Source.COLOURLESS:
            return decoded
        # A stream would hold frames back to learn what the greys are, which its limits would then show.
        if self._is_coloured:
            return Decoded(decoded.shapes.renamed(ID_OF_GREY), Source.COLOURED)
        return Decoded(decoded.shapes, Source.GREY)

    def _stored(self, number: int) -> Decoded:
        if number in self._kept:
            return self._kept[number]
        try:
            decoded = decode(self._files.read(number))
            if decoded.shapes.digest() == self._digests[number]:
                return decoded
            fault = "its pixels have changed"
        except VosmeterError as error:
            fault = str(error)
        # The cause could describe hidden masks, so it goes to the log alone.
        logger.error("hosted truth %s is not as it was at start-up: %s", self._files.path_of(number), fault)
        raise refusal(Reason.MISCONFIGURED, "the hosted file has changed since the server started")
