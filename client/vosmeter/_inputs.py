"""From what a model or a loader gives to encoded masks, on the caller's thread.

A CUDA tensor is reduced on its device, so that only its runs are copied. Torch is never imported here.
"""

import operator
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vosmeter._scaling import Size, bilinear
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_ID
from vosmeter_common.masks.arrays import packed_runs, run_lengths
from vosmeter_common.masks.coco import coco_mask
from vosmeter_common.masks.encodings import LabelMap, Mask, Masks, ObjectMasks, Png, Runs
from vosmeter_common.masks.flat import flat_runs
from vosmeter_common.masks.grouping import check_size

Array = Any
"""A NumPy array, a torch tensor on any device, or anything else that `numpy.asarray` takes."""
MasksLike = Any
"""A label map as an array or as PNG bytes; or a mapping from id to an array, PNG bytes or a COCO dict."""
_ROUNDED_ONE = 1.01  # what a probability, or a softmax's sum, may reach in bfloat16


def from_labels(masks: MasksLike) -> Masks | None:
    """The encoded form of a label map, or of a mapping from id to mask."""
    if masks is None or isinstance(masks, LabelMap | ObjectMasks):
        return masks
    if not isinstance(masks, Mapping) or "counts" in masks:
        return LabelMap(_encoded(masks))
    if not masks:
        raise refusal(Reason.BAD_ARRAY, "an empty mapping has no size; give a label map of zeros")
    return ObjectMasks(dict(zip(_checked_ids(masks), map(_encoded, masks.values()), strict=True)))


def from_masks(masks: Array, ids: Iterable[int]) -> Masks:
    """The encoded form of one binary mask for each id."""
    ids = _checked_ids(ids)
    stack, _ = _with_library(_stack(masks, len(ids)))
    is_set = stack != 0
    if "bool" not in str(stack.dtype) and ids and (is_set & (stack != 1) & (stack != 255)).any():
        raise refusal(
            Reason.BAD_ARRAY, "masks hold 0 and 1, or 0 and 255; see add_logits and add_probabilities"
        )
    return _object_masks(is_set, ids)


def from_logits(
    logits: Array, ids: Iterable[int], *, keeps_overlaps: bool, size: Size | None = None
) -> Masks:
    """The masks that one map of logits for each id gives, once it is scaled to `size`."""
    ids = _checked_ids(ids)
    stack = _stack(logits, len(ids), floats="logits")
    if ids and _are_probabilities(stack):
        cause = (
            "these logits all lie between 0 and 1, as probabilities do; give those to add_probabilities, "
            "or, if they really are logits, give `logits > 0` to add_masks"
        )
        raise refusal(Reason.BAD_ARRAY, cause)
    return _above(bilinear(stack, size), 0, ids, keeps_overlaps=keeps_overlaps)


def from_probabilities(
    probabilities: Array, ids: Iterable[int], *, keeps_overlaps: bool = False, size: Size | None = None
) -> Masks:
    """The masks that a sigmoid for each id gives, or a softmax with the background first."""
    ids = _checked_ids(ids)
    stack = _stack(probabilities, len(ids), floats="probabilities", may_have_background=True)
    if len(stack) and (stack.min() < 0 or stack.max() > _ROUNDED_ONE):
        cause = "probabilities lie between 0 and 1; apply sigmoid or softmax, or see add_logits"
        raise refusal(Reason.BAD_ARRAY, cause)
    if len(stack) > len(ids):
        stack, library = _with_library(bilinear(stack, size))
        return _highest(stack[1:], stack[0], ids, library)
    if len(stack) > 1 and _adds_up_to_one(stack[:, :1, :1]) and _adds_up_to_one(stack):
        cause = f"the {len(ids)} channels add up to 1, so the first is the background; leave it out of ids"
        raise refusal(Reason.BAD_ARRAY, cause)
    return _above(bilinear(stack, size), 0.5, ids, keeps_overlaps=keeps_overlaps)


def _are_probabilities(stack: Any) -> bool:
    """Whether all values lie between 0 and 1, and reading them as logits would change a pixel."""
    if stack[0, 0, 0] < 0:  # nearly all logits show it at once
        return False
    return bool(stack.min() >= 0 and stack.max() <= _ROUNDED_ONE and ((stack > 0) & (stack <= 0.5)).any())


def _adds_up_to_one(stack: Any) -> bool:
    return bool(abs(stack.sum(0) - 1).max() <= _ROUNDED_ONE - 1)


def _above(stack: Any, level: float, ids: tuple[int, ...], *, keeps_overlaps: bool) -> Masks:
    """A pixel belongs to the highest channel above the level or, with overlaps, to each one above it."""
    stack, library = _with_library(stack)
    if keeps_overlaps or not ids:
        _refuse_nan(stack, library)
        return _object_masks(stack > level, ids)
    return _highest(stack, library.full_like(stack[0], level), ids, library)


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


def as_array(array: Array) -> Any:
    """A torch tensor without its gradient, or else a NumPy array. A list of either is stacked."""
    is_list = isinstance(array, list | tuple) and bool(array)
    if is_list and len({np.shape(each) for each in array}) > 1:
        raise refusal(Reason.BAD_ARRAY, "the arrays in the list differ in shape")
    if (torch := sys.modules.get("torch")) and isinstance(array[0] if is_list else array, torch.Tensor):
        tensor = (torch.stack(list(array)) if is_list else array).detach()
        is_wide_unsigned = not tensor.dtype.is_signed and tensor.element_size() > 1
        return tensor.long() if is_wide_unsigned else tensor  # few operations take those
    return np.asarray(array)


def _with_library(array: Array) -> tuple[Any, Any]:
    """The array where it is reduced, with its library: torch on a CUDA device, and otherwise NumPy."""
    array = as_array(array)
    if isinstance(array, np.ndarray):
        return array, np
    return (array, sys.modules["torch"]) if _is_on_device(array) else (_on_host(array), np)


def _is_on_device(tensor: Any) -> bool:
    # On Apple's MPS, `unique_consecutive` is reported to be very slow or wrong.
    return bool(tensor.is_cuda)


def _on_host(tensor: Any) -> NDArray[Any]:
    is_short_float = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy has no bfloat16
    return (tensor.float() if is_short_float else tensor).numpy(force=True)  # type: ignore[no-any-return]


def runs_of_labels(labels: Array) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The value and the length of each run of equal ids, in an array of any shape that has pixels."""
    labels, library = _with_library(labels)
    if labels.dtype.kind not in "biu" if library is np else labels.is_floating_point():
        cause = f"ids are integers or booleans, not {labels.dtype}; decide first, as with `logits > 0`"
        raise refusal(Reason.BAD_ARRAY, cause)
    if library is np:
        return flat_runs(labels)
    values, lengths = map(_on_host, library.unique_consecutive(labels.flatten(), return_counts=True))
    return values, lengths.astype("<u4")


def _runs(labels: Array) -> Runs:
    labels, library = _with_library(labels)
    if library is np:
        return run_lengths(labels)
    if labels.ndim != 2 or labels.is_floating_point():
        return run_lengths(_on_host(labels))  # which refuses it with the cause
    check_size(*labels.shape)
    return packed_runs(labels.shape[0], labels.shape[1], *runs_of_labels(labels))


def _encoded(mask: Any) -> Mask:
    if isinstance(mask, bytes | bytearray | memoryview):
        return Png(bytes(mask))
    if not isinstance(mask, Mapping):
        return _runs(mask)
    match np.asarray(mask.get("size"), object).tolist(), mask.get("counts"):
        case [Integral() as height, Integral() as width], str() | bytes() | list() as counts:
            return coco_mask(int(height), int(width), counts)
    raise refusal(Reason.BAD_ARRAY, 'a COCO mask is {"size": [height, width], "counts": a string or a list}')


def _stack(array: Array, count: int, floats: str = "", *, may_have_background: bool = False) -> Any:
    """A model's output for `count` ids as (channels, height, width)."""
    stack = as_array(array)
    shape = tuple(stack.shape)
    if len(shape) == 4 and shape[1] == 1:
        stack = stack[:, 0]
    elif len(shape) == 2:
        stack = stack[None]
    if stack.ndim != 3 or len(stack) not in (count, count + may_have_background) or 0 in stack.shape[1:]:
        other = f"({count + 1}, H, W) with the background" if may_have_background else f"({count}, 1, H, W)"
        raise refusal(Reason.BAD_ARRAY, f"{count} ids need the shape ({count}, H, W) or {other}, not {shape}")
    if floats and "float" not in str(stack.dtype):
        raise refusal(
            Reason.BAD_ARRAY, f"{floats} are floating point, not {stack.dtype}; see add and add_masks"
        )
    return stack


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
