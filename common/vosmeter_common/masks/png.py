"""PNG files as ids: the stored values, which for a palette are its indices."""

import functools
import io
import itertools
import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks import colours, scanlines
from vosmeter_common.masks.chunks import image_data
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import UnreadableError, check_size, collect, shapes_of_runs
from vosmeter_common.masks.inflating import ZLIB
from vosmeter_common.masks.shapes import Decoded, Source
from vosmeter_common.native import Steps

_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR"
_JPEG_START = b"\xff\xd8\xff"
_HEADER = struct.Struct(">IIBBBBB")
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_CHANNELS = {_GREY: 1, _RGB: 3, _PALETTE: 1, _GREY_ALPHA: 2, _RGBA: 4}
_DEPTHS = {
    _GREY: (1, 2, 4, 8, 16),
    _RGB: (8, 16),
    _PALETTE: (1, 2, 4, 8),
    _GREY_ALPHA: (8, 16),
    _RGBA: (8, 16),
}
# The first row, first column, row step and column step of each pass of an interlaced image.
_ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))
_LAST_FILTER = 4
_PRESET_DICTIONARY = 0x20  # PNG forbids this flag of zlib's header, on which zlib-ng raises SystemError

# Once glibc has freed a block this large it keeps smaller ones, so that no frame faults in new pages.
bytes(4 * 2**20)


class _Header(NamedTuple):
    width: int
    height: int
    depth: int
    colour_type: int
    compression: int
    filtering: int
    interlaced: int


def png_size(data: bytes) -> tuple[int, int]:
    """The height and width, from the first 29 bytes."""
    header = _header(data)
    return header.height, header.width


def decode_png(data: bytes) -> Steps[Decoded]:
    header = _header(data)
    if len(ZLIB) and not header.interlaced and header.depth <= 8 and _CHANNELS[header.colour_type] == 1:
        size, expected_runs = (header.height, header.width), 8 * header.height + 2 * len(data)
        arguments = ZLIB, np.frombuffer(data, np.uint8), *size, header.depth
        try:
            shapes = yield from collect(*size, expected_runs, scanlines.scan.later, *arguments)
            return Decoded(shapes, Source.PALETTE if header.colour_type == _PALETTE else Source.GREY)
        except UnreadableError:
            pass  # the checks below name the cause
    _check_scanlines(image_data(data), header)
    return (yield from _decode_with_pillow(data, header))


def _corrupt(cause: str) -> VosmeterError:
    return refusal(Reason.CORRUPT_MASK, cause)


def _header(data: bytes) -> _Header:
    return _parsed_header(data[: len(_START) + _HEADER.size])


@functools.lru_cache  # the frames of a sequence share it
def _parsed_header(data: bytes) -> _Header:
    if not data.startswith(_START) or len(data) < len(_START) + _HEADER.size:
        if data.startswith(_JPEG_START):
            raise refusal(Reason.NOT_LABELS, "this is a JPEG, whose pixels are not labels")
        raise _corrupt("this is not a PNG, or it is truncated" if data else "the file is empty")
    header = _Header(*_HEADER.unpack_from(data, len(_START)))
    is_known = header.depth in _DEPTHS.get(header.colour_type, ()) and header.interlaced <= 1
    if not is_known or header.compression or header.filtering:
        raise _corrupt("the PNG's header is corrupt")
    check_size(header.height, header.width)
    return header


def _check_scanlines(compressed: bytes, header: _Header) -> None:
    """Pillow passes over such damage in a process that has set LOAD_TRUNCATED_IMAGES."""
    bits = header.depth * _CHANNELS[header.colour_type]
    ends, row_bytes = [0], []
    for row, column, row_step, column_step in _ADAM7 if header.interlaced else ((0, 0, 1, 1),):
        if columns := len(range(column, header.width, column_step)):
            row_bytes.append(1 + (columns * bits + 7) // 8)
            ends.append(ends[-1] + len(range(row, header.height, row_step)) * row_bytes[-1])
    inflated = _inflate(compressed, ends[-1])
    for (start, end), step in zip(itertools.pairwise(ends), row_bytes, strict=True):
        if max(inflated[start:end:step], default=0) > _LAST_FILTER:
            raise _corrupt("the PNG has a row with an unknown filter")


def _inflate(compressed: bytes, size: int) -> bytes:
    if int.from_bytes(compressed[1:2], "big") & _PRESET_DICTIONARY:
        raise _corrupt("the PNG is corrupt: its pixels ask for a dictionary")
    # Unlike decompressobj, this allocates the capped output in one piece.
    inflater = zlib_ng._ZlibDecompressor()  # type: ignore[no-untyped-call]
    try:
        inflated = inflater.decompress(compressed, size + 1)
    except zlib_ng.error:  # type: ignore[misc]
        raise _corrupt("the PNG is corrupt: its pixels do not inflate") from None
    if len(inflated) != size or not inflater.eof:
        raise _corrupt("the PNG is corrupt: its pixels do not fit the size in its header")
    return inflated


def _decode_with_pillow(data: bytes, header: _Header) -> Steps[Decoded]:
    from PIL import PngImagePlugin

    if header.depth == 16 and header.colour_type != _GREY:
        return (yield from colours.decode_channels(_wide_channels(data, header)))
    try:
        pixels = np.asarray(PngImagePlugin.PngImageFile(io.BytesIO(data)))
    except (OSError, SyntaxError, ValueError, EOFError, LookupError, struct.error) as error:
        raise _corrupt(f"the PNG is corrupt: {error}") from None
    if pixels.ndim == 3:
        return (yield from colours.decode_channels(pixels))
    labels, lengths = flat_runs(pixels)
    if header.colour_type == _GREY and header.depth in (2, 4):
        labels = labels // (255 // (2**header.depth - 1))  # Pillow stretches these to 0..255
    shapes = yield from shapes_of_runs(header.height, header.width, labels, lengths)
    return Decoded(shapes, Source.PALETTE if header.colour_type == _PALETTE else Source.GREY)


def _wide_channels(data: bytes, header: _Header) -> NDArray[np.uint16]:
    """Pillow opens these with the high bytes alone, so its decoder is asked for the bytes themselves."""
    from PIL import Image

    def unpacked(mode: str, raw_mode: str) -> NDArray[np.uint16]:
        size, compressed = (header.width, header.height), image_data(data)
        try:
            return np.asarray(
                Image.frombytes(mode, size, compressed, "zip", raw_mode, header.interlaced), np.uint16
            )
        except ValueError as error:
            raise _corrupt(f"the PNG is corrupt: {error}") from None

    if header.colour_type == _GREY_ALPHA:
        four_bytes = unpacked("RGBA", "RGBA")
        high, low = four_bytes[..., ::2], four_bytes[..., 1::2]
    else:
        mode = "RGB" if header.colour_type == _RGB else "RGBA"
        high, low = unpacked(mode, f"{mode};16B"), unpacked(mode, f"{mode};16L")
    return np.asarray(high << 8 | low, np.uint16)
