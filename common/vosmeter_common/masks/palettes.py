"""Palette images. An index is an id only where the palette does not show that it was ordered anew."""

import functools
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from vosmeter_common.masks.colours import BLACK, grey_level, id_of_colour, is_grey, luma, varying_alpha
from vosmeter_common.masks.decoded import WHITE, Colouring, Decoded, Source, either_way
from vosmeter_common.masks.shapes import AREA, Shapes
from vosmeter_common.masks.soft import is_feathered

_WHITE = 0xFFFFFF
_LEAST_SPREAD = 8  # between the greys that a tool picks to show ids


class _Rule(NamedTuple):
    source: Source
    shown: Mapping[int, int] | None = None
    """The id of each index by its colour. None if the indices are the ids."""
    may_be_indices: bool = False
    colouring: Colouring | None = None


def read_palette(indices: Shapes, palette: bytes, alphas: bytes, *, as_grey: bool) -> Decoded:
    """The frame that these indices show. `palette` and `alphas` are the PNG's PLTE and tRNS chunks."""
    may_use_0 = not any(palette[:3]) or indices.table[:, AREA].sum() < indices.height * indices.width
    rule = _rule(palette, alphas, (0, *indices.ids) if may_use_0 else tuple(indices.ids), as_grey)
    if rule.shown is None:
        return Decoded(indices, rule.source, None, rule.colouring)
    picture = Decoded(indices.relabelled(rule.shown), rule.source, None, rule.colouring)
    if rule.may_be_indices and not is_feathered(picture):
        return either_way(indices, picture.shapes, rule.source, rule.colouring)
    return picture


@functools.lru_cache(maxsize=1024)  # the frames of a sequence share it
def _rule(palette: bytes, alphas: bytes, indices: tuple[int, ...], as_grey: bool) -> _Rule:
    colours = [int.from_bytes(palette[at : at + 3], "big") for at in range(0, len(palette) - 2, 3)]
    used = {index: colours[index] if index < len(colours) else BLACK for index in indices}
    if len(set(used.values())) < len(used):
        if any(alphas[index : index + 1] not in (b"", b"\xff") for index in used if index):
            raise varying_alpha()
        if not (as_grey and any(used.values())):
            return _Rule(Source.INDICES)  # the picture does not tell its objects apart
    source = Source.GREYS if all(map(is_grey, used.values())) else Source.COLOURS
    if as_grey:
        return _Rule(
            source, {index: luma(each >> 16, each >> 8 & 0xFF, each & 0xFF) for index, each in used.items()}
        )
    shows_white_alone = set(used.values()) - {BLACK} == {_WHITE}
    if all(map(is_grey, colours)):
        greys = {index: grey_level(colour) for index, colour in used.items()}
        if all(index == grey for index, grey in greys.items()):
            return _Rule(Source.GREYS)
        is_cut_short = shows_white_alone and len(colours) > 2 and colours[0] == BLACK
        return _Rule(Source.GREYS, greys, is_cut_short or _is_spread(list(map(grey_level, colours))))
    if all(_is_standard(index, colour) for index, colour in used.items()):
        return _Rule(Source.COLOURS)
    # Pillow's web palette, which has no colour for id 1, is no more a list of ids than an optimiser's is.
    is_trimmed = set(colours) <= {BLACK, _WHITE, *used.values()} or colours[1] == BLACK
    colouring = Colouring(frozenset(used.items()), is_trimmed)
    by_colour = {index: found for index, each in used.items() if (found := id_of_colour(each)) is not None}
    if all(id_of_colour(each) is not None for each in colours):
        return _Rule(Source.COLOURS, by_colour, False, colouring)
    if BLACK in used.values() and is_trimmed and len(by_colour) == len(used):
        return _Rule(source, by_colour)
    if BLACK in used.values() and len(used) == 2 and (is_trimmed or shows_white_alone):
        shown = {index: WHITE if colour else 0 for index, colour in used.items()}
        return _Rule(Source.ONE_COLOUR, shown, colours[0] == BLACK, colouring)
    return _Rule(Source.INDICES, None, False, colouring)


def _is_standard(index: int, colour: int) -> bool:
    """Many copies of the standard palette go on with the greys (22, 22, 22), (23, 23, 23), ..."""
    return id_of_colour(colour) == index or colour == index * 0x010101


def _is_spread(greys: list[int]) -> bool:
    """Whether the greys rise from black in two or more wide steps, before any padding."""
    steps = [later - earlier for earlier, later in itertools.pairwise(greys)]
    rising = list(itertools.takewhile(lambda step: step > 0, steps))
    is_padded = len(set(greys[len(rising) + 1 :])) <= 1 or len(greys) > WHITE
    return greys[0] == 0 and len(rising) > 1 and min(rising) >= _LEAST_SPREAD and is_padded
