"""zlib-ng from inside a kernel, where it needs no GIL and inflate's output can stay in the cache."""

import ctypes

import numpy as np
from zlib_ng import zlib_ng

from vosmeter_common.native import Bytes, Int32s, Int64s, Words, call_c, helper

_LIBRARY = ctypes.CDLL(zlib_ng.__file__)
_NAMES = "zng_inflateInit_", "zng_inflateValidate", "zng_inflate", "zng_inflateEnd", "zng_crc32"
_FUNCTIONS = [getattr(_LIBRARY, name, None) for name in _NAMES]
ZLIB = np.array(
    [ctypes.cast(each, ctypes.c_void_p).value for each in _FUNCTIONS if each and all(_FUNCTIONS)], np.int64
)
"""The functions' addresses. Empty with the wheels for Windows, which export none."""
_INIT, _VALIDATE, _INFLATE, _END, _CRC32 = range(5)
_ONES = 0xFFFFFFFF
_CRC_OF_BYTE = np.array([zlib_ng.crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)], np.int64)

# The words of a zng_stream. Its init refuses another size, or another major version than this.
_NEXT_IN, _AVAIL_IN, _NEXT_OUT, _AVAIL_OUT, _STREAM_WORDS = 0, 1, 3, 4, 13
_MAJOR_VERSION = ord("2")
_NO_FLUSH, _FINISH = 0, 4
_OK, _STREAM_END = 0, 1
_ADLER_MODULUS = 65521


@helper
def begin(zlib: Int64s, compressed_size: int) -> Words:
    """A new zlib stream, which must be given to `end`. If it could not be set up, `fill` fails.

    The caller checks its Adler-32, which takes a fraction of the time from runs.
    """
    stream = np.zeros(_STREAM_WORDS + 1, np.uint64)
    stream[_AVAIL_IN] = compressed_size
    stream[_STREAM_WORDS] = _MAJOR_VERSION
    call_c(zlib[_INIT], stream.ctypes.data, stream[_STREAM_WORDS:].ctypes.data, 8 * _STREAM_WORDS)
    call_c(zlib[_VALIDATE], stream.ctypes.data, 0)
    return stream


@helper
def fill(zlib: Int64s, stream: Words, compressed: Bytes, output: Bytes, is_last: bool) -> bool:
    """Inflate into `output`. Gives whether it was filled and, after the last, the stream ended soundly."""
    # Given anew each time, as Numba frees an array after its last use, whoever has its address.
    stream[_NEXT_IN] = compressed[len(compressed) - np.int64(stream[_AVAIL_IN]) :].ctypes.data
    stream[_NEXT_OUT], stream[_AVAIL_OUT] = output.ctypes.data, len(output)
    status = np.int32(call_c(zlib[_INFLATE], stream.ctypes.data, _FINISH if is_last else _NO_FLUSH))
    return bool(status == (_STREAM_END if is_last else _OK) and stream[_AVAIL_OUT] == 0)


@helper
def adler32_of_runs(checksum: int, edges: Int32s, values: Bytes) -> int:
    """An Adler-32, which starts as 1, carried on over the bytes of these runs. The first edge is 0."""
    size, total, weighted = int(np.int64(edges[-1])), 0, 0
    for run in range(np.uint64(len(values))):
        start, stop = np.int64(edges[run]), np.int64(edges[run + np.uint64(1)])
        run_total = int(np.int64(values[run]) * (stop - start))
        total += run_total
        weighted += int(run_total * (2 * size + 1 - start - stop))
    low, high = checksum & 0xFFFF, checksum >> 16
    return int((high + size * low + weighted // 2) % _ADLER_MODULUS << 16 | (low + total) % _ADLER_MODULUS)


@helper
def stated_adler32(stream: Words, compressed: Bytes) -> int:
    """The checksum that closes a stream which has ended."""
    return number_at(compressed, len(compressed) - int(np.int64(stream[_AVAIL_IN])) - 4)


@helper
def number_at(data: Bytes, position: int) -> int:
    """Four bytes, the first one highest."""
    number = 0
    for index in range(position, position + 4):
        number = number << 8 | int(np.int64(data[index]))
    return number


@helper
def end(zlib: Int64s, stream: Words) -> None:
    """Free what a stream holds."""
    call_c(zlib[_END], stream.ctypes.data)


@helper
def crc32(zlib: Int64s, data: Bytes) -> int:
    """The CRC-32 of the bytes, by zlib-ng if its functions were found."""
    if len(zlib):
        return call_c(zlib[_CRC32], 0, data.ctypes.data, len(data)) & _ONES
    state = _ONES
    for index in range(len(data)):
        state = _CRC_OF_BYTE[(state ^ data[index]) & 0xFF] ^ state >> 8
    return state ^ _ONES
