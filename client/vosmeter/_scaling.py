"""Scales a model's logits or probabilities to the frame's size, as SAM 2 does."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Size = tuple[int, int]
"""Height and width."""


def bilinear(stack: Any, size: Size | None) -> Any:
    """A (channels, height, width) array or tensor of floats at another size. A tensor stays on its device.

    This is torch's `interpolate(mode="bilinear", align_corners=False)`. Infinities become the largest finite
    values first, since a weight of 0 would turn them into NaN.
    """
    if size is None or tuple(stack.shape[1:]) == size:
        return stack
    if isinstance(stack, np.ndarray):
        stack = np.nan_to_num(stack.astype(np.promote_types(stack.dtype, np.float32)), copy=False, nan=np.nan)
        return _along(_along(stack, size[1], axis=2), size[0], axis=1)
    interpolate = sys.modules["torch"].nn.functional.interpolate
    return interpolate(stack.nan_to_num(np.nan)[:, None], size, mode="bilinear", align_corners=False)[:, 0]


def _along(stack: NDArray[Any], length: int, axis: int) -> NDArray[Any]:
    """Linear interpolation along one axis, between the pixels' centres."""
    last = stack.shape[axis] - 1
    centres = np.clip((np.arange(length) + 0.5) * (last + 1) / length - 0.5, 0, last)
    before = centres.astype(np.intp)
    weights = (centres - before).astype(stack.dtype).reshape(-1, *[1] * (2 - axis))
    scaled: NDArray[Any] = stack.take(before, axis) * (1 - weights)
    scaled += stack.take(np.minimum(before + 1, last), axis) * weights
    return scaled
