"""PNG files, from their bytes to shapes."""

import functools
import itertools
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks import colours, scanlines
from vosmeter_common.masks.chunks import image_data, palette_chunks
from vosmeter_common.masks.decoded import Decoded
from vosmeter_common.masks.encodings import Mask, Png
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import UnreadableError, check_size, collect, shapes_of_runs
from vosmeter_common.masks.inflating import ZLIB
from vosmeter_common.masks.palettes import read_palette
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.masks.soft import THRESHOLD_ADVICE
from vosmeter_common.native import Steps

PNG_START = b"\x89PNG\r\n\x1a\n"
_START = PNG_START + b"\x00\x00\x00\x0dIHDR"
_HEADER = struct.Struct(">IIBBBBB")
_GREY, _RGB, _PALETTE, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6
_CHANNELS = {_GREY: 1, _RGB: 3, _PALETTE: 1, _GREY_ALPHA: 2, _RGBA: 4}
_MODES = {1: "P", 2: "LA", 3: "RGB", 4: "RGBA"}  # Pillow's, by the bytes of a pixel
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
    """A PNG's height and width, from its first 29 bytes."""
    header = _header(data)
    return header.height, header.width


def mask_size(mask: Mask) -> tuple[int, int]:
    """The height and width of a mask in any encoding."""
    return png_size(mask.data) if isinstance(mask, Png) else (mask.height, mask.width)


def decode_png(data: bytes, *, as_grey: bool) -> Steps[Decoded]:
    """The frame that a PNG shows. With `as_grey`, any colour is its brightness and the alpha is ignored."""
    header = _header(data)
    has_byte_values = header.depth <= 8 and _CHANNELS[header.colour_type] == 1
    if len(ZLIB) and has_byte_values and not header.interlaced:
        size, expected_runs = (header.height, header.width), 8 * header.height + 2 * len(data)
        arguments = ZLIB, np.frombuffer(data, np.uint8), *size, header.depth
        try:
            stored = yield from collect(*size, expected_runs, scanlines.scan.later, *arguments)
            return _read_values(stored, data, header, as_grey)
        except UnreadableError:
            pass  # the checks below name the cause
    compressed = image_data(data)
    _check_scanlines(compressed, header)
    samples = _samples(compressed, header)
    if not has_byte_values:
        return (yield from colours.decode_pixels(samples, as_grey=as_grey))
    stored = yield from shapes_of_runs(header.height, header.width, *flat_runs(samples))
    return _read_values(stored, data, header, as_grey)


def _read_values(stored: Shapes, data: bytes, header: _Header, as_grey: bool) -> Decoded:
    if header.colour_type == _PALETTE:
        return read_palette(stored, *palette_chunks(data), as_grey=as_grey)
    return colours.read_greys(stored, header.depth)


def _corrupt(cause: str) -> VosmeterError:
    return refusal(Reason.CORRUPT_MASK, cause)


def _header(data: bytes) -> _Header:
    return _parsed_header(data[: len(_START) + _HEADER.size])


def lossy_format(data: bytes) -> str | None:
    """The name of a file's format, if that does not keep the pixels' values."""
    if data.startswith(b"\xff\xd8\xff"):
        return "JPEG"
    return "lossy WebP" if data[8:16] == b"WEBPVP8 " else None


@functools.lru_cache  # the frames of a sequence share it
def _parsed_header(data: bytes) -> _Header:
    if not data.startswith(_START) or len(data) < len(_START) + _HEADER.size:
        if lossy := lossy_format(data):
            cause = f"this is a {lossy}, whose pixels are not labels"
            raise refusal(Reason.NOT_LABELS, cause, advice=THRESHOLD_ADVICE)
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


def _samples(compressed: bytes, header: _Header) -> NDArray[Any]:
    """The stored values as (height, width, channels).

    Pillow's decoder is given the pixels alone. Opening the file would stretch greys of 2 and 4 bits, cut
    colours of 16 bits to 8, and refuse long text chunks.
    """
    from PIL import Image

    def unpacked(mode: str, raw_mode: str) -> NDArray[Any]:
        size = header.width, header.height
        try:
            image = Image.frombytes(mode, size, compressed, "zip", raw_mode, header.interlaced)
        except ValueError as error:
            raise _corrupt(f"the PNG is corrupt: {error}") from None
        return np.asarray(image).reshape(header.height, header.width, -1)

    channels = _CHANNELS[header.colour_type]
    mode = _MODES[channels]
    if header.depth <= 8:
        return unpacked(mode, mode if header.depth == 8 else f"P;{header.depth}")
    if channels <= 2:
        return unpacked(_MODES[2 * channels], _MODES[2 * channels]).view(">u2").astype(np.uint16)
    return np.asarray(unpacked(mode, f"{mode};16B").astype(np.uint16) << 8 | unpacked(mode, f"{mode};16L"))
