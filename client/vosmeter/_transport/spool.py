"""A sequence's encoded frames, kept so that they can be sent again."""

import io
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from typing import IO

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
    """A sequence's requests: in memory at first, then in a temporary file. Not thread-safe."""

    def __init__(self, sequence: str) -> None:
        self._sequence, self.frame_count = sequence, 0
        self._file: IO[bytes] = io.BytesIO()
        self._offsets = array("q", [0])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, frame_count: int, request: bytes) -> None:
        """Keep a serialised batch of so many frames."""
        end = self._offsets[-1]
        try:
            if isinstance(self._file, io.BytesIO) and end + len(request) > MEMORY_BYTES:
                # Not SpooledTemporaryFile, which takes a short write for a whole one when it has no buffer.
                # A buffer would be flushed by a forked child too.
                file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                _write(file, 0, self._file.getvalue())
                self._file = file
            _write(self._file, end, request)
        except OSError as error:
            cause = (
                f"its frames are kept in the temporary folder, which takes no more ({error.strerror});"
                " make room there, or name another folder in TMPDIR"
            )
            raise refusal(
                Reason.MISCONFIGURED, cause, sequence=self._sequence, path=tempfile.tempdir
            ) from None
        self._offsets.append(end + len(request))
        self.frame_count += frame_count

    def batch_from(self, first: int) -> tuple[bytes, int]:
        """One message's parts, and the next part's index. Protobuf joins batches laid end to end."""
        end, last = first + 1, min(len(self), first + MAX_BATCH_FRAMES // _PART_FRAMES)
        while end < last and self._offsets[end + 1] - self._offsets[first] <= _BATCH_BYTES:
            end += 1
        self._file.seek(self._offsets[first])
        return self._file.read(self._offsets[end] - self._offsets[first]), end

    def close(self) -> None:
        """Free the memory or the file."""
        self._file.close()


def _write(file: IO[bytes], offset: int, data: bytes) -> None:
    file.seek(offset)
    written = 0
    while written < len(data):
        written += file.write(data[written:])
