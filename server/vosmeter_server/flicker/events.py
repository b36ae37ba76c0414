"""From what the rules find to one event for each fault, worst first."""

from collections.abc import Iterable, Iterator, Mapping

from vosmeter_common.results import FlickerEvent
from vosmeter_server.flicker.blinks import find_blinks
from vosmeter_server.flicker.dropouts import find_dropouts
from vosmeter_server.flicker.finding import MOMENT, Box, Finding
from vosmeter_server.flicker.jitter import find_jitter
from vosmeter_server.flicker.jumps import find_jumps
from vosmeter_server.flicker.swaps import Trade, find_swaps, find_trades
from vosmeter_server.flicker.tracks import Track

# Each can set off the rules after it.
_CAUSES_FIRST = ("swap", "jump", "dropout", "jitter", "blink")


def rank_events(tracks: Iterable[Track], frames: Mapping[int, int], frame_area: int) -> list[FlickerEvent]:
    """The events of all tracks, worst first."""
    findings: list[Finding] = []
    trades: list[Trade] = []
    for track in tracks:
        findings += [*find_dropouts(track), *find_jumps(track), *find_jitter(track), *find_blinks(track)]
        trades += find_trades(track)
    events = [
        FlickerEvent(
            each.kind,
            each.object,
            tuple(frames[position] for position in range(each.first, each.last + 1)),
            each.box,
            100 * float(each.pixels) / frame_area,
            each.other_object,
        )
        for each in _causes([*findings, *find_swaps(trades)])
    ]
    return sorted(events, key=lambda event: (-event.severity, event.frames[0], event.object, event.kind))


def _causes(findings: list[Finding]) -> Iterator[Finding]:
    """Leaves out each finding that begins or ends in a step for which another one accounts."""
    claims: dict[int, list[Finding]] = {}
    for each in sorted(findings, key=_precedence):
        ends = {each.first, each.last + 1}
        if not any(_explains(cause, each) for step in ends for cause in claims.get(step, ())):
            for step in ends if each.last - each.first >= MOMENT else range(each.first, each.last + 2):
                claims.setdefault(step, []).append(each)
            yield each


def _precedence(finding: Finding) -> tuple[int, float, int, int]:
    return _CAUSES_FIRST.index(finding.kind), -finding.strength, finding.first, finding.object


def _explains(cause: Finding, effect: Finding) -> bool:
    if effect.object in (cause.object, cause.other_object):
        return True
    if cause.kind == "dropout" and effect.pixels > 2 * cause.pixels:  # too much for a neighbour's gain
        return False
    # In a label map, one object's fault takes pixels from those that it touches.
    is_lesser = effect.kind != cause.kind or effect.kind == "jitter" or 2 * effect.strength < cause.strength
    return is_lesser and _touch(cause.box, effect.box)


def _touch(one: Box, other: Box) -> bool:
    return all(one[axis] <= other[axis + 2] and other[axis] <= one[axis + 2] for axis in range(2))
