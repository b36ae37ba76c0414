"""Checks of the frame rate and the cuts, and of the gaps that only a cut may explain."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import index

from vosmeter_common.errors import Problem, Reason, refusal

Cuts = Iterable[int] | Mapping[str, Iterable[int]]
_MOST_FPS = 1_000_000


def checked_fps(fps: float | str) -> float:
    """Reads "24000/1001" as well as 23.976."""
    try:
        numerator, _, denominator = str(fps).partition("/")
        if 0 < (rate := float(numerator) / float(denominator or 1)) <= _MOST_FPS:
            return rate
    except (ValueError, ZeroDivisionError):
        pass
    raise refusal(
        Reason.BAD_OPTION, f"the frame rate is a number above 0, such as 24 or 24000/1001, not {fps!r}"
    )


def cuts_by_sequence(cuts: Cuts, names: Collection[str]) -> dict[str, tuple[int, ...]]:
    """The first frame of each new shot, by the sequence's name."""
    if not isinstance(cuts, Mapping):
        listed = list(cuts)
        if listed and len(names) > 1:
            advice = 'Name the one that has them, as in `--cuts NAME=40,112|cuts={"NAME": [40, 112]}`.'
            raise refusal(Reason.BAD_OPTION, f"there are cuts, and {len(names)} sequences", advice=advice)
        cuts = dict.fromkeys(names, listed)
    if unknown := [name for name in cuts if name not in names]:
        raise refusal(Reason.NOT_FOUND, "cuts are given for it, but it has no masks", sequence=unknown[0])
    try:
        return {name: tuple(sorted(set(map(index, cuts.get(name, ()))))) for name in names}
    except TypeError:
        raise refusal(Reason.BAD_OPTION, "cuts are whole frame numbers") from None


def stray_cuts(name: str, frames: Sequence[int], cuts: Collection[int]) -> list[Problem]:
    """Those outside the frames."""
    if len(frames) < 2:
        return []
    span = f"its frames go from {frames[0]} to {frames[-1]}"
    return [
        Problem(Reason.BAD_OPTION, f"the cut {cut} is no frame of it; {span}", name)
        for cut in cuts
        if not frames[0] <= cut <= frames[-1]
    ]


def gaps(name: str, frames: Sequence[int], cuts: Collection[int]) -> Iterator[Problem]:
    """In frames that are otherwise evenly spaced."""
    if len(frames) < 2:
        return
    spacing, count = Counter(after - before for before, after in pairwise(frames)).most_common(1)[0]
    if 2 * count >= len(frames):
        for before, after in pairwise(frames):
            if after - before >= 2 * spacing and after not in cuts:
                cause = f"missing: no mask between {before} and {after}"
                advice = f"If a new shot begins there, pass `--cuts {after}|cuts=[{after}]`."
                yield Problem(Reason.MISSING_FRAME, cause, name, before + spacing, advice=advice)
