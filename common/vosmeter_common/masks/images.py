"""Mask files other than PNG, as the encodings that travel. They are then read by the same rules."""

import contextlib
import io
import math
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_ID, MAX_PIXELS
from vosmeter_common.masks.arrays import run_lengths
from vosmeter_common.masks.chunks import bare_png
from vosmeter_common.masks.decoded import WHITE
from vosmeter_common.masks.encodings import Mask, Png
from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.png import PNG_START, lossy_format, png_size

if TYPE_CHECKING:
    from PIL.Image import Image

_NPY_START, _ZIP_START = b"\x93NUMPY", b"PK\x03\x04"
# Pillow knows others, some of which it hands to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "TGA")
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def mask_of_file(data: bytes) -> Mask:
    """The mask in an image file or in one of NumPy's, whatever its name says."""
    if not data or data.startswith(PNG_START[:4]) or lossy_format(data):
        return Png(data)  # decoding names what is wrong with these
    if data.startswith((_NPY_START, _ZIP_START)):
        with refusing_damage("array"):
            return mask_of_array(_only_array(data))
    return mask_of_image(opened_image(data))


def _only_array(data: bytes) -> NDArray[Any]:
    import zipfile

    file: IO[bytes] = io.BytesIO(data)
    if data.startswith(_ZIP_START):
        archive = zipfile.ZipFile(file)
        if len(names := archive.namelist()) != 1:
            raise refusal(Reason.BAD_ARRAY, f"a frame's .npz file holds one array, not {len(names)}")
        file = archive.open(names[0])
    shape, _, dtype = array_header(file)
    if math.prod(shape) * dtype.itemsize > 8 * MAX_PIXELS:
        raise refusal(Reason.MASK_TOO_LARGE, f"the array is {shape}; the limit is {MAX_PIXELS:,} pixels")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def array_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """A `.npy` file's shape, whether it is in Fortran's order, and its type. Pickles are refused."""
    formats = np.lib.format
    read = (
        formats.read_array_header_1_0 if formats.read_magic(file) == (1, 0) else formats.read_array_header_2_0
    )
    shape, is_fortran, dtype = read(file)
    if dtype.hasobject:
        cause = "it holds pickled Python objects, which are never opened"
        raise refusal(Reason.BAD_ARRAY, cause, advice="Save a plain array of ids.")
    return shape, is_fortran, dtype


def opened_image(data: bytes) -> "Image":
    """An image file, decoded by Pillow. Of several pages, the first is current."""
    from PIL import Image, UnidentifiedImageError

    if data.startswith(PNG_START):
        png_size(data)
        data = bare_png(data)
    with refusing_damage("image"):
        try:
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        except UnidentifiedImageError:
            cause = f"this is no whole image in one of the formats {', '.join(_FORMATS)}, and no .npy file"
            raise refusal(Reason.CORRUPT_MASK, cause if data else "the file is empty") from None
        check_size(image.height, image.width)
        image.load()
    return image


def mask_of_image(image: "Image") -> Mask:
    """The mask that an image's current page holds."""
    if image.mode in _PNG_MODES:
        return png_of(image)
    if image.mode.startswith(("I", "F")):
        return mask_of_array(np.asarray(image))
    return png_of(image.convert("RGBA"))


def mask_of_array(array: NDArray[Any]) -> Mask:
    """The mask in one frame's array: labels, probabilities from 0 to 1, or a picture of 8 bits."""
    if array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype == np.uint8:
        return _png_of_array(array)
    if array.ndim > 2:
        array = array.squeeze()
    if array.dtype.kind == "f" and array.size:
        if (abs(array) <= MAX_ID).all() and (array == np.rint(array)).all():
            array = array.astype(np.int64)
        elif array.min() >= 0 and array.max() <= 1:
            array = np.ceil(array.astype(np.float32) * WHITE - 0.5).astype(np.uint8)  # 0.5 is not above 0.5
            array[array == 1] = 2  # or faint probabilities would look like a mask of 0 and 1
        else:
            cause = "its values are neither whole numbers nor probabilities; save logits as `logits > 0`"
            raise refusal(Reason.BAD_ARRAY, cause)
    runs = run_lengths(array.astype(array.dtype.newbyteorder("="), copy=False))
    # Soft truth is recognised in images alone, since an array that is given in Python may have any ids.
    may_be_soft = runs.label_bytes == 1 and WHITE in runs.labels and len(set(runs.labels) - {0}) > 1
    return _png_of_array(array.astype(np.uint8)) if may_be_soft else runs


def _png_of_array(array: NDArray[np.uint8]) -> Png:
    from PIL import Image

    check_size(*array.shape[:2])
    return png_of(Image.fromarray(array))


def png_of(image: "Image") -> Png:
    """An image in one of PNG's modes, quickly compressed."""
    file = io.BytesIO()
    # Without `bits`, Pillow would cut the indices of a short palette down to its depth.
    image.save(file, "PNG", compress_level=1, bits=8, icc_profile=None)
    return Png(file.getvalue())


@contextlib.contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Turns whatever a library raises on a damaged file into a refusal."""
    try:
        yield
    except VosmeterError:
        raise
    except Exception as error:  # Pillow and NumPy raise a dozen kinds, from OSError to MemoryError
        raise refusal(Reason.CORRUPT_MASK, f"the {kind} is corrupt: {error}") from None
