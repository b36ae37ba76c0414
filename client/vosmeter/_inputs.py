"""From what a model or a loader gives to encoded masks, on the caller's thread.

A torch tensor is reduced on its own device, so that only its runs are copied. Torch is never imported here.
"""

import operator
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_ID
from vosmeter_common.masks.arrays import packed_runs, run_lengths
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Mask, Masks, ObjectMasks, Png, Runs
from vosmeter_common.masks.grouping import check_size

Array = Any
"""A NumPy array, a torch tensor on any device, or anything else that `numpy.asarray` takes."""
MasksLike = Any
"""A label map as an array or as PNG bytes; or a mapping from id to an array, PNG bytes or a COCO dict."""


def from_labels(masks: MasksLike) -> Masks | None:
    if masks is None or isinstance(masks, LabelMap | ObjectMasks):
        return masks
    if not isinstance(masks, Mapping) or "counts" in masks:
        return LabelMap(_encoded(masks))
    if not masks:
        raise refusal(Reason.BAD_ARRAY, "an empty mapping has no size; give a label map of zeros")
    return ObjectMasks(dict(zip(_checked_ids(masks), map(_encoded, masks.values()), strict=True)))


def from_masks(masks: Array, ids: Iterable[int]) -> Masks:
    ids = _checked_ids(ids)
    stack, _ = _stack(masks, len(ids))
    is_set = stack != 0
    if "bool" not in str(stack.dtype) and ids and (is_set & (stack != 1) & (stack != 255)).any():
        raise refusal(
            Reason.BAD_ARRAY, "masks hold 0 and 1, or 0 and 255; see add_logits and add_probabilities"
        )
    return _object_masks(is_set, ids)


def from_logits(logits: Array, ids: Iterable[int], *, keeps_overlaps: bool) -> Masks:
    ids = _checked_ids(ids)
    stack, library = _stack(logits, len(ids), floats="logits")
    if keeps_overlaps or not ids:
        _refuse_nan(stack, library)
        return _object_masks(stack > 0, ids)
    return _highest(stack, library.zeros_like(stack[0]), ids, library)


def from_probabilities(probabilities: Array, ids: Iterable[int]) -> Masks:
    ids = _checked_ids(ids)
    stack, library = _stack(probabilities, len(ids), floats="probabilities", with_background=True)
    if stack.min() < 0 or stack.max() > 1.01:
        raise refusal(Reason.BAD_ARRAY, "probabilities lie between 0 and 1; apply softmax, or see add_logits")
    return _highest(stack[1:], stack[0], ids, library)


def _checked_ids(ids: Iterable[int]) -> tuple[int, ...]:
    try:
        checked = tuple(map(operator.index, ids))
    except TypeError:
        raise refusal(Reason.BAD_ARRAY, f"ids are a list of integers, not {ids!r:.80}") from None
    if len(set(checked)) < len(checked) or not all(0 <= each <= MAX_ID for each in checked):
        raise refusal(
            Reason.BAD_ARRAY, f"ids must differ, and go from 0 to {MAX_ID}; these are {checked!r:.80}"
        )
    return checked


def _with_library(array: Array) -> tuple[Any, Any]:
    if isinstance(array, list | tuple) and array and len({np.shape(each) for each in array}) > 1:
        raise refusal(Reason.BAD_ARRAY, "the arrays in the list differ in shape")
    if (torch := sys.modules.get("torch")) is None:
        return np.asarray(array), np
    if isinstance(array, list | tuple) and array and isinstance(array[0], torch.Tensor):
        array = torch.stack(list(array))
    if not isinstance(array, torch.Tensor):
        return np.asarray(array), np
    if not _is_on_device(array):
        return _on_host(array), np
    is_wide_unsigned = not array.dtype.is_signed and array.element_size() > 1  # few operations take these
    return array.detach().long() if is_wide_unsigned else array.detach(), torch


def _is_on_device(tensor: Any) -> bool:
    return not tensor.is_cpu


def _on_host(tensor: Any) -> NDArray[Any]:
    is_short_float = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy has no bfloat16
    return (tensor.float() if is_short_float else tensor).numpy(force=True)  # type: ignore[no-any-return]


def _runs(labels: Array) -> Runs:
    labels, library = _with_library(labels)
    if library is np:
        return run_lengths(labels)
    if labels.ndim != 2 or labels.is_floating_point():
        return run_lengths(_on_host(labels))  # which refuses it with the cause
    check_size(*labels.shape)
    values, lengths = map(_on_host, library.unique_consecutive(labels.flatten(), return_counts=True))
    return packed_runs(labels.shape[0], labels.shape[1], values, lengths.astype("<u4"))


def _encoded(mask: Any) -> Mask:
    if isinstance(mask, bytes | bytearray | memoryview):
        return Png(bytes(mask))
    if not isinstance(mask, Mapping):
        return _runs(mask)
    match np.asarray(mask.get("size"), object).tolist(), mask.get("counts"):
        case [Integral() as height, Integral() as width], str() | bytes() as counts:
            check_size(int(height), int(width))
            return CocoRle(int(height), int(width), counts.encode() if isinstance(counts, str) else counts)
    raise refusal(
        Reason.BAD_ARRAY, 'a COCO mask is {"size": [height, width], "counts": "a compressed string"}'
    )


def _stack(array: Array, count: int, floats: str = "", *, with_background: bool = False) -> tuple[Any, Any]:
    """As (channels, height, width), with the library that it belongs to."""
    stack, library = _with_library(array)
    shape, channels = tuple(stack.shape), count + with_background
    if len(shape) == 4 and shape[1] == 1:
        stack = stack[:, 0]
    elif len(shape) == 2:
        stack = stack[None]
    if stack.ndim != 3 or len(stack) != channels or 0 in stack.shape[1:]:
        reason = f"{count} ids and the background" if with_background else f"{count} ids"
        cause = f"{reason} need the shape ({channels}, H, W) or ({channels}, 1, H, W), not {shape}"
        raise refusal(Reason.BAD_ARRAY, cause)
    if floats and "float" not in str(stack.dtype):
        raise refusal(
            Reason.BAD_ARRAY, f"{floats} are floating point, not {stack.dtype}; see add and add_masks"
        )
    return stack, library


def _refuse_nan(array: Any, library: Any) -> None:
    if library.isnan(array).any():
        raise refusal(Reason.BAD_ARRAY, "the model's output has NaN")


def _highest(stack: Any, best: Any, ids: tuple[int, ...], library: Any) -> LabelMap:
    """Each pixel goes to the first channel with its highest value, if that is above `best`."""
    if not ids:
        labels = library.zeros_like(best, dtype=library.uint8)
    elif library is np:
        # NumPy's argmax is slow across the first axis.
        labels = np.zeros_like(best, dtype=np.min_scalar_type(len(ids)))
        for label, channel in enumerate(stack, start=1):
            labels = np.maximum(labels, (channel > best).astype(labels.dtype) * label)
            best = np.maximum(best, channel)
    else:
        highest, channels = stack.max(0)
        labels, best = (channels + 1) * (highest > best), library.maximum(best, highest)
    _refuse_nan(best, library)
    return LabelMap(_runs(labels), ids)


def _object_masks(stack: Any, ids: tuple[int, ...]) -> Masks:
    if not ids:
        return LabelMap(run_lengths(np.zeros(tuple(stack.shape[1:]), np.uint8)))
    return ObjectMasks(dict(zip(ids, map(_runs, stack), strict=True)))
