"""Tells soft masks (smoothed edges, probabilities, mattes) from label maps."""

from typing import Any

import numpy as np

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.shapes import AREA, END_RUN, FIRST_RUN, Shapes

THRESHOLD_ADVICE = "Or make the masks binary with `--threshold 0.5`."
# A bright grey mask with more values than this is soft, whatever ids the truth goes on to have.
MOST_GREY_LABELS = 16
_FEWEST_SOFT_STEPS = 4
_FEWEST_DIM_RIMS = 8
_RIM_PIXELS = 3  # the mean length of its runs is below this
_RINGING = 8
_TOUCHING_SHARE = 0.8
_GREY_SOURCES = (Source.GREYS, Source.DEEP_GREYS, Source.ARRAY)


def looks_soft(decoded: Decoded, most_values: int = 1) -> bool:
    """Whether a mask that should be binary has several greys, which reach into the upper half."""
    ids = decoded.shapes.ids
    return len(ids) > most_values and ids[-1] > WHITE // 2 and decoded.source in _GREY_SOURCES


def not_labels(greys: list[int], **place: Any) -> VosmeterError:
    """The error for a soft mask with these values."""
    cause = f"its {len(greys)} grey values from {greys[0]} to {greys[-1]} are a smoothed or probability mask"
    return refusal(Reason.NOT_LABELS, f"{cause}, not labels", advice=THRESHOLD_ADVICE, **place)


def is_soft_matte(decoded: Decoded) -> bool:
    """Whether it reaches white in many steps, or its greys are mostly thin rims. For masks without truth."""
    if not looks_soft(decoded, _FEWEST_SOFT_STEPS - 1):
        return False
    ids = decoded.shapes.ids
    return (len(ids) > MOST_GREY_LABELS and ids[-1] in (WHITE - 1, WHITE)) or _is_mostly_rims(decoded.shapes)


def is_feathered(decoded: Decoded) -> bool:
    """Whether an image is one bright shape that fades out. Ids may be any, so every sign must show."""
    if not looks_soft(decoded) or decoded.source is Source.ARRAY:
        return False
    shapes = decoded.shapes
    *rims, top = shapes.ids
    if not _is_mostly_rims(shapes):
        return False
    if len(rims) >= _FEWEST_DIM_RIMS and rims[0] < _RINGING and WHITE - _RINGING < rims[-2] < top <= WHITE:
        # Lossy coding leaves noise around black and around white.
        areas = shapes.table[:, AREA]
        return bool(2 * areas[np.array(shapes.ids) > WHITE - _RINGING].sum() > areas.sum())
    if shapes.table[:, AREA].argmax() < len(rims):
        return False
    if len(rims) < _FEWEST_DIM_RIMS and top not in (WHITE, 2**16 - 1):
        return False
    if not any(top < 4 * each <= 3 * top + 3 for each in rims):
        return False
    touching, rim_runs = len(shapes.runs) - len(shapes.merged().runs), shapes.table[-1, FIRST_RUN]
    return bool(touching >= _TOUCHING_SHARE * rim_runs)


def _is_mostly_rims(shapes: Shapes) -> bool:
    """Of the values below the brightest."""
    table = shapes.table[:-1]
    rims = np.count_nonzero(table[:, AREA] < _RIM_PIXELS * (table[:, END_RUN] - table[:, FIRST_RUN]))
    return bool(2 * rims > len(table))
