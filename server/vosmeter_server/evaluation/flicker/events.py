"""From what the rules find to one event for each fault, worst first."""

import math
from collections.abc import Iterable, Mapping

from vosmeter_common.results import FlickerEvent
from vosmeter_server.evaluation.flicker.dropouts import find_dropouts
from vosmeter_server.evaluation.flicker.tracks import Track


def rank_events(tracks: Iterable[Track], frames: Mapping[int, int]) -> list[FlickerEvent]:
    events = [
        FlickerEvent(
            each.kind,
            each.object,
            tuple(frames[position] for position in range(each.first, each.last + 1)),
            each.box,
            math.sqrt(each.pixels) / track.diagonal,
        )
        for track in tracks
        for each in find_dropouts(track)
    ]
    return sorted(events, key=lambda event: (-event.severity, event.frames[0], event.object))
