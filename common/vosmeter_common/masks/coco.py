"""COCO's run-length masks, whose runs go down the columns."""

from collections.abc import Sequence

import numpy as np

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.limits import MAX_PIXELS, MAX_RUNS
from vosmeter_common.masks.encodings import CocoRle
from vosmeter_common.masks.grouping import LABEL, UnreadableError, check_size, collect, group
from vosmeter_common.masks.shapes import ROW, START, STOP, Shapes
from vosmeter_common.native import Bytes, Int32s, Int32Table, Steps, helper, kernel

_FIRST_CHARACTER = 48
_MORE, _NEGATIVE, _DIGIT = 0x20, 0x10, 0x1F
_MAX_SHIFT = 30


def coco_mask(height: int, width: int, counts: str | bytes | Sequence[int]) -> CocoRle:
    """The mask of a COCO dict, whose `counts` are a compressed string or the plain lengths of its runs."""
    check_size(height, width)
    if isinstance(counts, str | bytes):
        return CocoRle(height, width, counts.encode(errors="replace") if isinstance(counts, str) else counts)
    if not all(isinstance(each, int | np.integer) and 0 <= each <= MAX_PIXELS for each in counts):
        raise refusal(
            Reason.CORRUPT_MASK, "a COCO mask's counts are a string, or a list of numbers of pixels"
        )
    text = bytearray()
    for index, length in enumerate(counts):
        rest, has_more = int(length) - (int(counts[index - 2]) if index > 2 else 0), True
        while has_more:
            digit, rest = rest & _DIGIT, rest >> 5
            has_more = rest != (-1 if digit & _NEGATIVE else 0)
            text.append(_FIRST_CHARACTER + digit + _MORE * has_more)
    return CocoRle(height, width, bytes(text))


def empty_mask(height: int, width: int) -> CocoRle:
    """A mask without a set pixel."""
    return coco_mask(height, width, [height * width])


def decode_coco(mask: CocoRle) -> Steps[Shapes]:
    """The mask as one object with the id 1. A mask that several sequences share is decoded once."""
    if mask.decoded is None:
        counts, size = np.frombuffer(mask.counts, np.uint8), (mask.height, mask.width)
        try:
            shapes = yield from collect(*size, len(counts) + mask.height, _row_runs.later, counts, *size)
        except UnreadableError:
            cause = f"the COCO string is corrupt, or its runs do not fill {mask.width}×{mask.height}"
            raise refusal(Reason.CORRUPT_MASK, cause) from None
        if not mask.is_shared:
            return shapes
        mask.decoded = shapes
    return mask.decoded


@kernel
def _row_runs(counts: Bytes, height: int, width: int, table: Int32Table, runs: Int32Table) -> int:
    """Fill `table` and `runs` from a COCO string, as `group` does, and give its answer, or -1 if corrupt.

    A run along a row starts or stops wherever a pixel differs from its left neighbour. In COCO's order that
    neighbour is `height` pixels back, so those places are where the mask differs from itself, shifted.
    """
    edges = np.empty(min(len(counts), 2 * MAX_RUNS) + 1, np.int32)
    edge_count = _read_edges(counts, height * width, edges)
    if edge_count < 0:
        return -1
    if edge_count > len(edges):
        return group(runs[:0], MAX_RUNS + 1, table, runs)
    changes = _merged_with_shifted(edges[:edge_count], height)
    # First, how many ends each row has more than the row above it; then the index of its next end.
    next_end = np.zeros(height + 1, np.int64)
    for index in range(0, len(changes), 2):
        whole_columns, rest = divmod(changes[index + 1] - changes[index], height)
        top = changes[index] % height
        next_end[0] += whole_columns + (top + rest >= height)
        next_end[top] += 1
        next_end[(top + rest) % height] -= 1
    in_row = end_count = 0
    for row in range(height):
        in_row += next_end[row]
        next_end[row], end_count = end_count, end_count + in_row
    found = np.empty((min(end_count // 2, len(runs)), 4), np.int32)
    for index in range(0, len(changes) if end_count // 2 <= len(runs) else 0, 2):
        column, row = divmod(changes[index], height)
        for _ in range(changes[index + 1] - changes[index]):
            run, is_stop = next_end[row] >> 1, next_end[row] & 1
            found[run, ROW], found[run, STOP if is_stop else START], found[run, LABEL] = row, column, 1
            next_end[row] += 1
            row += 1
            if row == height:
                row, column = 0, column + 1
    return group(found, end_count // 2, table, runs)


@helper
def _read_edges(counts: Bytes, pixels: int, edges: Int32s) -> int:
    """Note where each set run starts and stops, while there is room. Gives the count, or -1 if corrupt."""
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
        position += length
        if length < 0 or position > pixels:
            return -1
        if run < len(edges):
            edges[run] = position
        run, before_last, last = run + 1, last, length
        length = shift = 0
    return -1 if shift or position != pixels else run - run % 2


@helper
def _merged_with_shifted(edges: Int32s, shift: int) -> Int32s:
    """The rising edges, and each of them plus `shift`, in one rising array."""
    merged = np.empty(2 * len(edges), np.int32)
    plain = shifted = 0
    for index in range(len(merged)):
        if plain < len(edges) and edges[plain] <= edges[shifted] + shift:
            merged[index] = edges[plain]
            plain += 1
        else:
            merged[index] = edges[shifted] + shift
            shifted += 1
    return merged
