"""From any encoding to `Shapes`. Every length that is sent is checked, because kernels check no bounds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_ID, MAX_OBJECTS, MAX_RUNS
from vosmeter_common.masks.coco import decode_coco
from vosmeter_common.masks.decoded import WHITE, Decoded, Source
from vosmeter_common.masks.encodings import (
    CocoRle,
    LabelMap,
    Mask,
    Masks,
    ObjectMasks,
    Png,
    Raw,
    Runs,
)
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import check_size, shapes_of_runs, too_many_objects, too_many_runs
from vosmeter_common.masks.png import decode_png
from vosmeter_common.masks.shapes import of_objects
from vosmeter_common.masks.soft import looks_soft, not_labels
from vosmeter_common.native import Steps, alone

RESIZE_ADVICE = "Or scale the prediction to its truth with `--resize`."
_MOST_KEPT_GROWTH = 10  # real masks take about twice their file's size as runs
_LABEL_TYPES = {1: "u1", 2: "<u2", 4: "<i4"}


def decode(masks: Masks, *, as_grey: bool = False) -> Decoded:
    """The shapes of one side of a frame.

    `as_grey` is for a single target: images are read by brightness and may be soft, and objects are united.
    """
    return alone(decoding(masks, as_grey=as_grey))


def decoding(masks: Masks, *, as_grey: bool = False) -> Steps[Decoded]:
    """`decode` in steps, so that many frames can share their kernel calls."""
    if isinstance(masks, ObjectMasks):
        return _decode_objects(masks, as_grey)
    return _decode_named(masks) if masks.ids else _decode_mask(masks.mask, as_grey)


def _decode_mask(mask: Mask, as_grey: bool) -> Steps[Decoded]:
    if not isinstance(mask, Png):
        return _decode_grid(mask)
    if mask.decoded is None:
        return decode_png(mask.data, as_grey=as_grey)
    return _decode_once(mask.data, as_grey, mask.decoded)


def _decode_once(data: bytes, as_grey: bool, kept: dict[bool, Decoded]) -> Steps[Decoded]:
    decoded = kept.get(as_grey) or (yield from decode_png(data, as_grey=as_grey))
    if decoded.shapes.nbytes <= _MOST_KEPT_GROWTH * len(data):
        kept[as_grey] = decoded
    return decoded


def _decode_grid(mask: Runs | Raw | CocoRle) -> Steps[Decoded]:
    check_size(mask.height, mask.width)
    if isinstance(mask, CocoRle):
        return Decoded((yield from decode_coco(mask)), Source.ARRAY)
    labels, lengths = _sent_runs(mask) if isinstance(mask, Runs) else _raw_runs(mask)
    return Decoded((yield from shapes_of_runs(mask.height, mask.width, labels, lengths)), Source.ARRAY)


def _labels(mask: Runs | Raw, count: int) -> NDArray[Any]:
    if mask.label_bytes not in _LABEL_TYPES:
        raise refusal(Reason.CORRUPT_MASK, f"a label has 1, 2 or 4 bytes, not {mask.label_bytes}")
    if len(mask.labels) != count * mask.label_bytes:
        cause = f"{count} labels need {count * mask.label_bytes} bytes, not {len(mask.labels)}"
        raise refusal(Reason.CORRUPT_MASK, cause)
    return np.frombuffer(mask.labels, _LABEL_TYPES[mask.label_bytes])


def _raw_runs(mask: Raw) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    return flat_runs(_labels(mask, mask.height * mask.width))


def _sent_runs(mask: Runs) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    if len(mask.lengths) % 4:
        raise refusal(Reason.CORRUPT_MASK, "the run lengths are not four bytes each")
    lengths = np.frombuffer(mask.lengths, "<u4")
    return _labels(mask, len(lengths)), lengths


def _check_ids(ids: tuple[int, ...]) -> None:
    if len(ids) > MAX_OBJECTS:
        raise too_many_objects()
    if not ids or len(set(ids)) < len(ids) or min(ids) < 0 or max(ids) > MAX_ID:
        raise refusal(Reason.CORRUPT_MASK, f"the masks need one or more different ids from 0 to {MAX_ID}")


def _decode_named(masks: LabelMap) -> Steps[Decoded]:
    decoded = yield from _decode_mask(masks.mask, False)
    shapes = decoded.readings.stored if decoded.readings else decoded.shapes
    _check_ids(masks.ids)
    _refuse_negative(shapes.ids)
    if shapes.ids == [WHITE] and len(masks.ids) == 1:
        shapes = shapes.merged()
    if shapes.ids and shapes.ids[-1] > len(masks.ids):
        raise refusal(
            Reason.CORRUPT_MASK, f"the label {shapes.ids[-1]} is past the {len(masks.ids)} ids given"
        )
    return Decoded(shapes.renamed(dict(enumerate(masks.ids, start=1))), Source.NAMED)


def _refuse_negative(ids: list[int]) -> None:
    if ids and ids[0] < 0:
        raise refusal(Reason.BAD_ARRAY, f"the label {ids[0]} is negative, as only a label map's void may be")


def _decode_objects(masks: ObjectMasks, as_grey: bool) -> Steps[Decoded]:
    if masks.decoded and as_grey in masks.decoded:
        return masks.decoded[as_grey]
    _check_ids(tuple(masks.masks))
    objects, sizes, run_count = {}, set(), 0
    for object_id, mask in masks.masks.items():
        decoded = yield from _decode_mask(mask, as_grey)
        _refuse_negative(decoded.shapes.ids)
        if looks_soft(decoded) and not as_grey:
            raise not_labels(decoded.shapes.ids)
        shapes = decoded.shapes.merged()
        objects[object_id] = shapes.runs
        sizes.add((shapes.height, shapes.width))
        if len(sizes) > 1:
            listed = " and ".join(f"{width}×{height}" for height, width in sorted(sizes))
            raise refusal(Reason.SIZE_MISMATCH, f"its objects' masks are {listed}", advice=RESIZE_ADVICE)
        if (run_count := run_count + len(shapes.runs)) > MAX_RUNS:
            raise too_many_runs()
    shapes = of_objects(*sizes.pop(), objects)
    decoded = Decoded(shapes.merged() if as_grey else shapes, Source.NAMED)
    if masks.decoded is not None:
        masks.decoded[as_grey] = decoded
    return decoded
