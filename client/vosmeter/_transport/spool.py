"""A sequence's encoded frames, kept so that they can be sent again."""

import tempfile
from array import array
from collections.abc import Iterator, Sequence

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_BATCH_FRAMES, MAX_MESSAGE_BYTES
from vosmeter_common.stream import Frame
from vosmeter_common.wire.requests import dump_frames

MEMORY_BYTES = 8 * 2**20
_BATCH_BYTES = 2**19
_PART_FRAMES = 64


def encoded(frames: Sequence[Frame], sequence: str) -> Iterator[tuple[int, bytes]]:
    """Serialised requests that each fit a message, with their frame counts."""
    if len(frames) > 1 and (
        len(frames) > _PART_FRAMES or sum(frame.nbytes for frame in frames) > _BATCH_BYTES
    ):
        yield from encoded(frames[: len(frames) // 2], sequence)
        yield from encoded(frames[len(frames) // 2 :], sequence)
    elif frames:
        request = dump_frames(frames).SerializeToString()
        if len(request) > MAX_MESSAGE_BYTES:
            cause = f"its masks take {len(request):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}"
            raise refusal(Reason.MESSAGE_TOO_LARGE, cause, sequence=sequence, frame=frames[0].number)
        yield len(frames), request


class Spool:
    """In memory at first, then in a temporary file. Not thread-safe."""

    def __init__(self) -> None:
        self.frame_count = 0
        # Unbuffered, so that a forked child has nothing to flush into it.
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES, buffering=0)  # noqa: SIM115
        self._offsets = array("q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, frame_count: int, request: bytes) -> None:
        self._file.seek(self._offsets[-1])
        written = 0
        while written < len(request):
            written += self._file.write(request[written:])
        self._offsets.append(self._offsets[-1] + written)
        self.frame_count += frame_count

    def batch_from(self, first: int) -> tuple[bytes, int]:
        """One message's parts, and the next part's index. Protobuf joins batches laid end to end."""
        end, last = first + 1, min(len(self), first + MAX_BATCH_FRAMES // _PART_FRAMES)
        while end < last and self._offsets[end + 1] - self._offsets[first] <= _BATCH_BYTES:
            end += 1
        self._file.seek(self._offsets[first])
        return self._file.read(self._offsets[end] - self._offsets[first]), end

    def close(self) -> None:
        self._file.close()
