"""COCO's compressed run-length strings, whose runs go down the columns."""

import numpy as np

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.masks.encodings import CocoRle
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import shapes_of_runs
from vosmeter_common.masks.shapes import Shapes
from vosmeter_common.native import Bytes, Steps, UInt8Table, kernel

_FIRST_CHARACTER = 48
_MORE, _NEGATIVE, _DIGIT = 0x20, 0x10, 0x1F
_MAX_SHIFT = 30


def decode_coco(mask: CocoRle) -> Steps[Shapes]:
    pixels = np.zeros((mask.height, mask.width), np.uint8)
    if _paint(np.frombuffer(mask.counts, np.uint8), pixels) != pixels.size:
        cause = f"the COCO string is corrupt, or its runs do not fill {mask.width}×{mask.height}"
        raise refusal(Reason.CORRUPT_MASK, cause)
    return shapes_of_runs(mask.height, mask.width, *flat_runs(pixels))


@kernel
def _paint(counts: Bytes, pixels: UInt8Table) -> int:
    """How many pixels the string covers, or -1 if it is corrupt or goes past the frame."""
    height = len(pixels)
    position = run = length = shift = last = before_last = 0
    for index in range(len(counts)):
        code = int(np.int64(counts[index])) - _FIRST_CHARACTER
        if not 0 <= code < 64 or shift > _MAX_SHIFT:
            return -1
        length |= (code & _DIGIT) << shift
        shift += 5
        if code & _MORE:
            continue
        if code & _NEGATIVE:
            length -= 1 << shift
        if run > 2:  # from the fourth on, a length is stored as the change from the last of its kind
            length += before_last
        if length < 0 or position + length > pixels.size:
            return -1
        if run % 2:
            column, row = divmod(position, height)
            for _ in range(length):
                pixels[row, column] = 1
                row += 1
                if row == height:
                    row, column = 0, column + 1
        position += length
        run, before_last, last = run + 1, last, length
        length = shift = 0
    return -1 if shift else position
