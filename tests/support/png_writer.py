"""A plain PNG writer for the forms that Pillow does not write."""

import struct
import zlib

import numpy as np

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def container(height, width, depth, colour_type, compressed, interlaced=False):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced))
    palette = chunk(b"PLTE", bytes(3 * 2 ** min(depth, 8))) if colour_type == PALETTE else b""
    pixels = chunk(b"IDAT", compressed[:5]) + chunk(b"IDAT", compressed[5:])
    return b"\x89PNG\r\n\x1a\n" + header + palette + pixels + chunk(b"IEND", b"")


def filtered(pixels, depth, filters):
    values = pixels.reshape(len(pixels), -1)
    if depth == 16:
        rows = values.astype(">u2").view(np.uint8)
    else:
        bits = np.unpackbits(values.astype(np.uint8)[..., None], axis=2)[..., 8 - depth :]
        rows = np.packbits(bits.reshape(len(values), -1), axis=1)
    step = max(1, depth // 8 * (pixels.shape[2] if pixels.ndim == 3 else 1))
    padded = np.pad(rows.astype(np.int16), ((1, 0), (step, 0)))
    left, above, corner = padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]
    candidates = np.stack([left, above, corner])
    paeth = np.choose(abs(left + above - corner - candidates).argmin(axis=0), candidates)
    kinds = np.resize(filters, len(rows))[:, None]
    predicted = np.choose(kinds, [0 * left, left, above, (left + above) // 2, paeth])
    return np.hstack([kinds, rows - predicted]).astype(np.uint8).tobytes()


def scanlines_of(pixels, depth, filters, interlaced):
    passes = [pixels[r::down, c::across] for r, c, down, across in ADAM7] if interlaced else [pixels]
    return b"".join(filtered(each, depth, filters) for each in passes if each.size)


def png_of(pixels, depth=8, colour_type=PALETTE, filters=(0,), interlaced=False):
    scanlines = scanlines_of(pixels, depth, filters, interlaced)
    return container(*pixels.shape[:2], depth, colour_type, zlib.compress(scanlines), interlaced)
