"""Streams pairs through a client, several at once, so that the scorer never waits for a sequence's end."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from vosmeter.files.pairing import Pair
from vosmeter_common.errors import (
    ConflictError,
    IncompleteError,
    InvalidInputError,
    LimitError,
    Problem,
    Reason,
    VosmeterError,
    error_of,
)
from vosmeter_common.masks.meaning import PixelMeaning
from vosmeter_common.results import SequenceResult
from vosmeter_common.sequence_masks import is_misread, settled_meaning
from vosmeter_common.stream import Frame

if TYPE_CHECKING:
    from vosmeter.client import Client

OnProgress = Callable[[int, int], None]
"""Takes the frames sent so far, and their total."""

_OPEN_SEQUENCES = 8
_BATCH_FRAMES = 64
_BATCH_BYTES = 2**20


def stream_pairs(
    client: "Client",
    pairs: Sequence[Pair],
    *,
    problems: Iterable[Problem] = (),
    progress: OnProgress | None = None,
) -> list[SequenceResult]:
    """Each pair's result, in order; or one error with `problems` and all that the pairs turn out to have."""
    streams: deque[_Stream] = deque()
    results: list[SequenceResult | None] = []
    sent, total = 0, sum(len(pair.numbers) for pair in pairs)
    try:
        for pair in pairs:
            if len(streams) == _OPEN_SEQUENCES:
                results.append(streams[0].finish())
                streams.popleft()
            streams.append(_Stream(client, pair))
            for count in streams[-1].send():
                sent += count
                if progress:
                    progress(sent, total)
        results += [stream.finish() for stream in streams]
    except BaseException:
        for stream in streams:
            stream.abandon()
        raise
    if found := [*problems, *(problem for pair in pairs for problem in pair.problems)]:
        raise error_of(list(dict.fromkeys(found)))
    return [result for result in results if result is not None]


class _Stream:
    def __init__(self, client: "Client", pair: Pair, meaning: PixelMeaning | None = None) -> None:
        self._client, self._pair = client, pair
        self._config = replace(
            pair.config, live_scores=False, list_problems=True, meaning=meaning or pair.config.meaning
        )
        self._sequence = client.open(self._config)
        self._error: VosmeterError | None = None

    def send(self) -> Iterator[int]:
        """Yields how many more frames have gone."""
        try:
            for batch in _batches(self._pair.frames()):
                self._sequence.add_frames(batch)
                yield len(batch)
            self._sequence.finish_nowait()
        except VosmeterError as error:
            self._error = error
            self.abandon()

    def finish(self) -> SequenceResult | None:
        """None if the masks were refused; the pair then has the problems."""
        if self._error is None:
            try:
                return self._sequence.finish()
            except VosmeterError as error:
                self._error = error
        if not _concerns_one_sequence(self._error):
            raise self._error
        problems = self._error.problems
        if is_misread(self._error) and self._config.meaning is None:
            # A stream decides on its first frames; for files, the whole sequence decides.
            again = _Stream(self._client, self._pair, settled_meaning(self._config, self._pair.frames()))
            deque(again.send(), maxlen=0)
            return again.finish()
        if self._pair.problems:
            # Frames that were never sent are already reported, with their paths.
            problems = tuple(each for each in problems if each.reason is not Reason.MISSING_FRAME)
        self._pair.problems += map(self._pair.located, problems)
        return None

    def abandon(self) -> None:
        self._sequence.abandon()


def _concerns_one_sequence(error: VosmeterError) -> bool:
    if isinstance(error, LimitError):
        return error.reason is not Reason.QUOTA
    return isinstance(error, InvalidInputError | IncompleteError | ConflictError)


def _batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    batch, size = [], 0
    for frame in frames:
        batch.append(frame)
        size += frame.nbytes
        if len(batch) == _BATCH_FRAMES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
