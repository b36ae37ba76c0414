"""A PNG's chunks: their checksums, and the compressed pixels that they hold."""

import struct

import numpy as np
from zlib_ng import zlib_ng

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.inflating import ZLIB, crc32, number_at
from vosmeter_common.native import Bytes, Int64s, helper, kernel

_MAX_CHUNKS = 100_000
_FIRST_CHUNK, _AFTER_HEADER = 8, 33
_CHUNK_HEAD = struct.Struct(">I4s")
_IHDR, _IDAT, _IEND = (int.from_bytes(kind, "big") for kind in (b"IHDR", b"IDAT", b"IEND"))
_TRUNCATED, _WRONG_CHECKSUM, _TWO_HEADERS, _TOO_MANY = range(-4, 0)
_REFUSALS = {
    _TRUNCATED: (Reason.CORRUPT_MASK, "the PNG is truncated"),
    _WRONG_CHECKSUM: (Reason.CORRUPT_MASK, "the PNG is corrupt: a checksum is wrong"),
    _TWO_HEADERS: (Reason.CORRUPT_MASK, "the PNG is corrupt: it has two headers"),
    _TOO_MANY: (Reason.MASK_TOO_LARGE, f"the PNG has over {_MAX_CHUNKS:,} chunks"),
}


def image_data(data: bytes) -> bytes:
    """The compressed pixels of a PNG. Every chunk's length and checksum is checked."""
    joined = np.empty(len(data), np.uint8)
    size = _join_image_data(ZLIB, np.frombuffer(data, np.uint8), joined)
    if size < 0:
        raise refusal(*_REFUSALS[size])
    return joined[:size].tobytes()


def palette_chunks(data: bytes) -> tuple[bytes, bytes]:
    """The contents of PLTE and tRNS, in a PNG whose chunks have been checked. Empty where there is none."""
    palette = alphas = b""
    position = _AFTER_HEADER
    while True:
        length, kind = _CHUNK_HEAD.unpack_from(data, position)
        start, position = position + 8, position + 12 + length
        if kind == b"PLTE":
            palette = data[start : start + length]
        elif kind == b"tRNS":
            alphas = data[start : start + length]
        elif kind in (b"IDAT", b"IEND"):
            return palette[: 3 * 256], alphas[:256]


def bare_png(data: bytes) -> bytes:
    """The PNG without its text, profiles and other notes, some of which Pillow refuses by their size."""
    pixels = image_data(data)
    chunks = zip((b"PLTE", b"tRNS", b"IDAT"), (*palette_chunks(data), pixels), strict=True)
    return data[:_AFTER_HEADER] + b"".join(_chunk(*each) for each in chunks if each[1]) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4, "big") + kind + body + zlib_ng.crc32(kind + body).to_bytes(4, "big")


@kernel
def _join_image_data(zlib: Int64s, data: Bytes, joined: Bytes) -> int:
    """Copy a PNG's compressed pixels into `joined`. Gives their size, or a negative cause."""
    return join_image_data(zlib, data, joined)


@helper
def join_image_data(zlib: Int64s, data: Bytes, joined: Bytes) -> int:
    """Lay the IDAT chunks' contents end to end. Gives their size, or a negative cause."""
    size, position = 0, _FIRST_CHUNK
    for _ in range(_MAX_CHUNKS):
        if position + 12 > len(data):
            return _TRUNCATED
        length, kind = number_at(data, position), number_at(data, position + 4)
        end = position + 8 + length
        if end + 4 > len(data):
            return _TRUNCATED
        if crc32(zlib, data[position + 4 : end]) != number_at(data, end):
            return _WRONG_CHECKSUM
        if kind == _IDAT:
            copy_bytes(data[position + 8 : end], joined[size:])
            size += length
        elif kind == _IEND:
            return size
        elif kind == _IHDR and position != _FIRST_CHUNK:
            return _TWO_HEADERS
        position = end + 4
    return _TOO_MANY


@helper
def copy_bytes(source: Bytes, target: Bytes) -> None:
    """Copy bytes, several times as fast as Numba's assignment to a slice."""
    for index in range(len(source)):
        target[index] = source[index]
