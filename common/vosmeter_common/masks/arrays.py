"""From arrays to the compact run-length form. The result shares no memory with the array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.limits import MAX_ID
from vosmeter_common.masks.encodings import LabelMap, Masks, ObjectMasks, Runs
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import check_size
from vosmeter_common.masks.shapes import ROW, START, STOP, Shapes


def label_map(labels: NDArray[Any]) -> LabelMap:
    """A (height, width) array of ids as a frame's masks."""
    return LabelMap(run_lengths(labels))


def run_lengths(labels: NDArray[Any]) -> Runs:
    """The runs of a (height, width) array of booleans or whole numbers."""
    if labels.ndim != 2:
        raise refusal(Reason.BAD_ARRAY, f"a label map has the shape (height, width), not {labels.shape}")
    if labels.dtype.kind not in "biu":
        cause = f"labels are integers or booleans, not {labels.dtype}; see add_logits and add_probabilities"
        raise refusal(Reason.BAD_ARRAY, cause)
    height, width = labels.shape
    check_size(height, width)
    return packed_runs(height, width, *flat_runs(labels))


def object_mask(shapes: Shapes, object_id: int) -> Runs:
    """One object of a decoded frame, as a mask of 0 and 1."""
    runs = shapes.runs_of(object_id)
    edges = (runs[:, [ROW]] * shapes.width + runs[:, [START, STOP]]).ravel()
    lengths = np.diff(edges, prepend=0, append=shapes.height * shapes.width)
    values = (np.flatnonzero(lengths) % 2).astype(np.uint8)
    return packed_runs(shapes.height, shapes.width, values, lengths[lengths > 0].astype("<u4"))


def packed_runs(height: int, width: int, values: NDArray[Any], lengths: NDArray[np.uint32]) -> Runs:
    """The mask with these runs, its labels in the fewest bytes that hold them."""
    if values.itemsize > 1 or values.dtype.kind == "i":
        lowest, highest = values.min(), values.max()
        if lowest < -MAX_ID or highest > MAX_ID:
            raise refusal(Reason.BAD_ARRAY, f"labels go from 0 to {MAX_ID}, not from {lowest} to {highest}")
        values = values.astype("<i4" if lowest < 0 else np.min_scalar_type(highest).newbyteorder("<"))
    elif values.dtype.kind == "b":
        values = values.astype(np.uint8)  # Pillow's booleans are 255 in memory
    return Runs(height, width, lengths.tobytes(), values.tobytes(), values.itemsize)


def refuse_negative(masks: Masks | None, void: int | None) -> None:
    """Refuse an encoded array with a label below 0, unless that is the void."""
    for mask in masks.masks.values() if isinstance(masks, ObjectMasks) else [masks and masks.mask]:
        if isinstance(mask, Runs) and mask.label_bytes == 4:
            labels = np.frombuffer(mask.labels, "<i4", len(mask.labels) // 4)
            if len(negative := labels[(labels < 0) & (labels != void)]):
                raise negative_label(int(negative[0]))


def negative_label(label: int, reason: Reason = Reason.BAD_ARRAY) -> VosmeterError:
    """The error for a label below 0 that is not the void."""
    advice = f"Set such pixels to 0. Or say that they are void, with `--void {label}`."
    return refusal(reason, f"labels go from 0 to {MAX_ID}, not from {label}", advice=advice)
