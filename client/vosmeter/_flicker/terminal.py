"""A flicker report in the terminal. The worst events come last, so that they are what stays on the screen."""

import math
from collections import Counter

from vosmeter._flicker.report import FlickerReport, SequenceEvent
from vosmeter.reports.terminal import bold, print_blocks, table_lines
from vosmeter_common.results import ObjectResult, frame_name
from vosmeter_common.text import counted, printable, score_text

_MOST_OBJECTS, _MOST_EVENTS = 20, 30
_BARS, _MOST_BARS = "▁▂▃▄▅▆▇█", 40
_LOWEST_TOP = 0.5  # of the bars' scale, so that a calm clip looks calm


def print_report(report: FlickerReport, *, err: bool = False) -> None:
    """`err` sends it to standard error, for when standard output carries JSON."""
    warnings = [printable(f"warning: {text}") for text in report.warnings]
    print_blocks(_objects(report), _events(report), warnings, [bold(_headline(report))], err=err)


def _objects(report: FlickerReport) -> list[str]:
    objects = sorted(report.objects, key=lambda each: -(each.t.mean or 0))
    rows = [["sequence", "object", "T over time", "mean T", "highest", "at frame"]]
    for each in objects[:_MOST_OBJECTS]:
        defined = [pair for pair in zip(each.t.values, each.frames, strict=True) if pair[0] is not None]
        highest, frame = max(defined, default=(None, None))
        where = "-" if frame is None else frame_name(frame)
        rows.append(
            [each.sequence, str(each.id), _bars(each), *map(score_text, (each.t.mean, highest)), where]
        )
    return [*table_lines(rows, labels=3), *_cut_short(_MOST_OBJECTS, len(objects), "object")]


def _bars(result: ObjectResult) -> str:
    """Each bar is the highest T of its stretch of frames, and blank where none is defined."""
    values, stride = result.t.values, math.ceil(len(result.frames) / _MOST_BARS)
    stretches = (values[start : start + stride] for start in range(0, len(values), stride))
    peaks = [max((value for value in each if value is not None), default=-1.0) for each in stretches]
    top = max(*peaks, _LOWEST_TOP)
    return "".join(" " if peak < 0 else _BARS[round(peak / top * (len(_BARS) - 1))] for peak in peaks)


def _events(report: FlickerReport) -> list[str]:
    if not report.events:
        return []
    header = ["event", "sequence", "object", "frames", *["timecode"] * bool(report.fps), "box", "severity"]
    rows = [header, *map(_event_row, report.events[:_MOST_EVENTS])]
    return [
        *table_lines(rows, labels=len(header) - 1),
        *_cut_short(_MOST_EVENTS, len(report.events), "event"),
    ]


def _event_row(event: SequenceEvent) -> list[str]:
    ids = " and ".join(str(each) for each in (event.object, event.other_object) if each is not None)
    frames = "-".join(dict.fromkeys(frame_name(event.frames[end]) for end in (0, -1)))
    times, box = filter(None, [event.timecode]), ",".join(map(str, event.box))
    return [event.kind, event.sequence, ids, frames, *times, box, score_text(event.severity)]


def _cut_short(shown: int, count: int, noun: str) -> list[str]:
    return [f"The worst {shown} of {counted(count, noun)}; --json has them all."] * (count > shown)


def _headline(report: FlickerReport) -> str:
    kinds = ", ".join(
        f"{count:,} {kind}" for kind, count in Counter(e.kind for e in report.events).most_common()
    )
    found = f"{counted(len(report.events), 'event')} in {counted(len(report.sequences), 'sequence')}"
    return f"{found}: {kinds}" if kinds else found
