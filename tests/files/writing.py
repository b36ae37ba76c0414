"""Masks, saved in the forms that people bring."""

import io
import zipfile

import numpy as np
from PIL import Image

from tests.support import png_writer

COLOURS = {0: (0, 0, 0), 1: (128, 0, 0), 2: (0, 128, 0), 3: (128, 128, 0), 7: (128, 128, 128), 9: (192, 0, 0)}
PALETTE = [value for index in range(256) for value in COLOURS.get(index, (index, 5, 9))]


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def palette_image(labels):
    image = Image.fromarray(labels)
    image.putpalette(PALETTE)
    return image


def palette_png(labels):
    return encoded(palette_image(labels))


def rgb(labels, colours=COLOURS):
    return np.array([colours.get(index, (0, 0, 0)) for index in range(256)], np.uint8)[labels]


def with_alpha(pixels, alpha=255):
    return np.dstack([pixels, np.broadcast_to(np.uint8(alpha), pixels.shape[:2])])


def raw_png(labels, *, depth=8, palette=False, row_filter=0, interlaced=False, transparent=False):
    colour_type = png_writer.PALETTE if palette else png_writer.GREY
    data = png_writer.png_of(labels, depth, colour_type, [row_filter], interlaced)
    transparency = png_writer.chunk(b"tRNS", b"\0" if palette else b"\0\0") if transparent else b""
    start = data.index(b"IDAT") - 4
    return data[:start] + transparency + data[start:]


def save(folder, masks, encode=palette_png, name="{:05d}.png", numbers=None):
    """One sequence into `folder`, or a dict of them into folders below it."""
    if isinstance(masks, dict):
        for sequence, each in masks.items():
            save(folder / sequence, each, encode, name, numbers)
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    for number, mask in zip(numbers or range(len(masks)), masks, strict=True):
        (folder / name.format(number)).write_bytes(encode(mask))
    return folder


def save_objects(folder, masks, ids=(1, 2), **options):
    for object_id in ids:
        save(folder / f"{object_id:03d}", (masks == object_id).astype(np.uint8) * 255, encoded, **options)
    return folder


def zipped(folder, *, prefix="", separator="/", method=zipfile.ZIP_DEFLATED):
    path = folder.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", method) as archive:
        for file in sorted(each for each in folder.rglob("*") if each.is_file()):
            archive.writestr(prefix + separator.join(file.relative_to(folder).parts), file.read_bytes())
    return path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
