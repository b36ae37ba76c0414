"""Seeded flicker faults, planted in a clip of label maps. Sizes scale with the root of the object's area."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

KINDS = ("dropout", "blink", "jump", "jitter", "swap")
SMALLEST_OBJECT = 100  # pixels, in every frame of the fault and the one on either side
_LENGTHS = (1, 1, 1, 2, 3, 4)


@dataclass
class Fault:
    kind: str
    objects: tuple
    first: int
    last: int
    """For a swap that is never undone, the same as `first`."""
    frames: dict
    """The label maps that changed, by position."""

    def is_found_by(self, event):
        """The right kind and object, with both ends within one frame."""
        return (
            event.kind == self.kind
            and {event.object, event.other_object} - {None} == set(self.objects)
            and abs(event.frames[0] - self.first) <= 1
            and abs(event.frames[-1] - self.last) <= 1
        )


def plant(kind, clip, rng):
    """One fault at a random time on a random object, or None if the clip has no room for it."""
    for _ in range(50):
        length = rng.choice(_LENGTHS)
        first = int(rng.integers(1, len(clip) - length))
        last = first + int(length) - 1
        ids = [
            each
            for each in range(1, clip[first].max() + 1)
            if all(
                np.count_nonzero(labels == each) >= SMALLEST_OBJECT for labels in clip[first - 1 : last + 2]
            )
        ]
        if len(ids) < (2 if kind == "swap" else 1):
            continue
        if kind == "swap":
            return _swap(clip, rng.choice(ids, 2, replace=False).tolist(), first, last, rng)
        object_id, span = int(rng.choice(ids)), range(first, last + 1)
        masks = _SPOILERS[kind]([clip[position] == object_id for position in span], rng)
        if masks is not None:
            frames = {at: _repainted(clip[at], object_id, mask) for at, mask in zip(span, masks, strict=True)}
            return Fault(kind, (object_id,), first, last, frames)
    return None


def _repainted(labels, object_id, mask):
    labels = labels * (labels != object_id)
    labels[mask] = object_id
    return labels


def _between(rng, low, high):
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def _direction(rng):
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.sin(angle), np.cos(angle)])


def _pixels(mask):
    return np.column_stack(np.divmod(np.flatnonzero(mask), mask.shape[1]))


def _mask_of(pixels, shape):
    mask = np.zeros(shape, bool)
    mask[tuple(pixels[((pixels >= 0) & (pixels < shape)).all(axis=1)].T)] = True
    return mask


def _dropout(masks, rng):
    """All of the object goes or, one time in three, all but 5% to 35% of it."""
    share, direction = rng.choice([0, 0, rng.uniform(0.05, 0.35)]), _direction(rng)
    kept = (each[np.argsort(each @ direction)[: int(share * len(each))]] for each in map(_pixels, masks))
    return [_mask_of(pixels, masks[0].shape) for pixels in kept]


def _ellipse(area, stretch, direction, rim):
    radii = np.sqrt(area / np.pi) * np.array([stretch, 1 / stretch]) + rim
    side = int(radii.max()) + 1
    offsets = _pixels(np.ones((2 * side + 1, 2 * side + 1), bool)) - side
    turned = offsets @ np.array([direction, direction[::-1] * [-1, 1]]).T
    return offsets[((turned / radii) ** 2).sum(axis=1) <= 1]


def _blink(masks, rng):
    """An island or a hole of 0.5% to 10% of the object, and of 25 pixels or more.

    A hole moves with the object; an island does so, or stays in place. Either is 3 pixels clear of the edge.
    """
    is_hole, pixels = rng.random() < 0.5, [_pixels(mask) for mask in masks]
    form = max(25, _between(rng, 0.005, 0.1) * len(pixels[0])), rng.uniform(1, 1.5), _direction(rng)
    piece, with_rim = _ellipse(*form, rim=0), _ellipse(*form, rim=3)
    follows = is_hole or rng.random() < 0.5
    drifts = [follows * (each.mean(axis=0) - pixels[0].mean(axis=0)) for each in pixels]
    for _ in range(30):
        away = 0 if is_hole else _direction(rng) * rng.uniform(0, 1.5) * np.sqrt(len(pixels[0]))
        centres = np.rint(rng.choice(pixels[0]) + away + np.array(drifts)).astype(int)
        places = [centre + with_rim for centre in centres]
        if all(
            ((place >= 0) & (place < mask.shape)).all() and (mask[tuple(place.T)] == is_hole).all()
            for place, mask in zip(places, masks, strict=True)
        ):
            return [mask ^ _mask_of(at + piece, mask.shape) for at, mask in zip(centres, masks, strict=True)]
    return None


def _jump(masks, rng):
    """The mask moves by 0.25 to 2 widths, and by 8 pixels or more. Three quarters stay in the picture."""
    leap = np.rint(_direction(rng) * max(8, _between(rng, 0.25, 2) * np.sqrt(masks[0].sum()))).astype(int)
    moved = [_mask_of(_pixels(mask) + leap, mask.shape) for mask in masks]
    return (
        moved if all(new.sum() >= 0.75 * old.sum() for new, old in zip(moved, masks, strict=True)) else None
    )


def _jitter(masks, rng):
    """The outline wobbles by 3% to 10% of the width, and by 2 pixels or more, anew in each frame."""
    amplitude = max(2, _between(rng, 0.03, 0.1) * np.sqrt(masks[0].sum()))
    spacing, wobbled = amplitude * rng.uniform(2, 4), []
    for mask in masks:
        pixels = _pixels(mask)
        low = np.maximum(pixels.min(axis=0) - int(3 * amplitude), 0)
        high = np.minimum(pixels.max(axis=0) + int(3 * amplitude), mask.shape)
        knots = rng.normal(0, amplitude, (2, *((high - low) // spacing + 2).astype(int)))
        shifts = np.array([ndimage.zoom(each, (high - low) / each.shape, order=1) for each in knots])
        sources = np.rint(np.mgrid[low[0] : high[0], low[1] : high[1]] + shifts).astype(int)
        wobbled.append(np.zeros_like(mask))
        inside = mask.take(np.ravel_multi_index(sources, mask.shape, mode="clip"))
        wobbled[-1][low[0] : high[0], low[1] : high[1]] = inside
    return wobbled


def _swap(clip, ids, first, last, rng):
    """Two ids trade places for a moment or, one time in three, to the end of the clip."""
    lasts = rng.random() < 1 / 3
    names = np.arange(256, dtype=np.uint8)
    names[ids] = ids[::-1]
    frames = {at: names.take(clip[at]) for at in range(first, len(clip) if lasts else last + 1)}
    return Fault("swap", tuple(ids), first, first if lasts else last, frames)


_SPOILERS = {"dropout": _dropout, "blink": _blink, "jump": _jump, "jitter": _jitter}
