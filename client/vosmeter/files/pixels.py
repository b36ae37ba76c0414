"""The conversions of one mask. What is still an image afterwards is judged by the usual rules for PNG."""

import contextlib
import io
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin, PngImagePlugin

from vosmeter.files.conversions import share_of_white
from vosmeter_common.datasets import SequenceFiles
from vosmeter_common.datasets.peek import Size, first_mask, mask_size
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.arrays import run_lengths
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.encodings import LabelMap, Mask, Png, Runs
from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.labels import is_feathered
from vosmeter_common.masks.png import png_size

_JPEG_START = b"\xff\xd8\xff"
_DEPTH_BYTE = 24
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, LookupError, struct.error)


def convert(mask: Mask, *, alpha: bool, threshold: float | None, size: Size | None) -> tuple[Mask, list[str]]:
    """The new mask, and a description of each step taken."""
    steps = []
    if isinstance(mask, Runs) and threshold is not None:
        raise refusal(Reason.BAD_OPTION, "the threshold is for image files; give arrays as `masks > level`")
    if isinstance(mask, Png) and (alpha or threshold is not None):
        image = _opened(mask.data)
        if alpha and image.has_transparency_data:
            image = image.convert("RGBA").getchannel("A")
            steps.append("the alpha channel is the mask")
        if threshold is not None and not (_has_varying_alpha(image) or _has_palette_of_colours(image)):
            share = share_of_white(threshold)
            mask = run_lengths(_brighter(image, share) * np.uint8(255))
            steps.append(f"made binary at the threshold {threshold:g}")
        elif steps:
            mask = _png(image)
    if size and (found := mask_size(mask)) != size:
        mask = _resized(mask, size)
        steps.append(f"resized from {found[1]}×{found[0]} to {size[1]}×{size[0]} (nearest neighbour)")
    return mask, steps


def is_unreadable_as_labels(files: SequenceFiles) -> bool:
    """Judged by the first frame that is not empty."""
    with contextlib.suppress(VosmeterError):
        for mask in (first_mask(files.read(number)) for number in files.frames):
            if not isinstance(mask, Png):
                break
            if _is_jpeg(mask.data) or _has_varying_alpha(_opened(mask.data)):
                return True
            if (decoded := decode(LabelMap(mask))).shapes.ids:
                return is_feathered(decoded)
    return False


def _is_jpeg(data: bytes) -> bool:
    return data.startswith(_JPEG_START)


def _opened(data: bytes) -> Image.Image:
    image: Image.Image
    try:
        if _is_jpeg(data):
            image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
            check_size(image.height, image.width)
        else:
            png_size(data)
            # Loading alone would pass a wrong checksum or a lost end.
            PngImagePlugin.PngImageFile(io.BytesIO(data)).verify()
            image = PngImagePlugin.PngImageFile(io.BytesIO(data))
        image.load()
    except VosmeterError:
        raise
    except _DAMAGE as error:
        raise refusal(Reason.CORRUPT_MASK, f"the image is corrupt: {error}") from None
    return image


def _has_varying_alpha(image: Image.Image) -> bool:
    return "A" in image.getbands() and bool(np.asarray(image.getchannel("A")).min() < 255)


def _has_palette_of_colours(image: Image.Image) -> bool:
    """Its indices are ids already, which a threshold would merge."""
    palette = np.array(image.getpalette() or [], np.uint8).reshape(-1, 3)
    return image.mode == "P" and bool((palette != palette[:, :1]).any())


def _brighter(image: Image.Image, share: float) -> NDArray[np.bool_]:
    if image.mode.startswith("I"):
        return np.asarray(np.asarray(image) > share * 65535)
    image.info.pop("transparency", None)
    return np.asarray(np.asarray(image.convert("L")) / 255 > share)


def _resized(mask: Mask, size: Size) -> Mask:
    height, width = size
    if isinstance(mask, Png) and mask.data[_DEPTH_BYTE] == 8:
        return _png(_opened(mask.data).resize((width, height), Image.Resampling.NEAREST))
    # Pillow changes the values of other depths.
    image = Image.fromarray(_labels(mask))
    return run_lengths(np.asarray(image.resize((width, height), Image.Resampling.NEAREST)))


def _labels(mask: Mask) -> NDArray[Any]:
    shapes = decode(LabelMap(mask)).shapes
    labels = np.zeros((shapes.height, shapes.width), np.int32)
    for object_id in shapes.ids:
        for row, start, stop in shapes.runs_of(object_id).tolist():
            labels[row, start:stop] = object_id
    return labels


def _png(image: Image.Image) -> Png:
    file = io.BytesIO()
    # Without `bits`, Pillow would cut the indices of a short palette down to its depth.
    image.save(file, "PNG", compress_level=1, bits=8)
    return Png(file.getvalue())
