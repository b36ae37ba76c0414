"""A comparison in the terminal."""

from vosmeter.reports.bootstrap import CONFIDENCE
from vosmeter.reports.comparison import Comparison, Difference
from vosmeter.reports.rows import merit
from vosmeter.reports.terminal import print_blocks, table_lines
from vosmeter_common.text import counted, printable, score_text

_OBJECTS_SHOWN = 10


def print_comparison(comparison: Comparison, a: str, b: str, *, err: bool = False) -> None:
    scope = counted(comparison.sequences, "sequence") if comparison.sequences else "a hidden data set"
    names = [printable(f"A: {a}"), printable(f"B: {b}"), f"Protocol: {comparison.protocol}, on {scope}"]
    print_blocks(names, _differences(comparison), _objects(comparison), err=err)


def _differences(comparison: Comparison) -> list[str]:
    rows = [["", "A", "B", "B - A", f"{CONFIDENCE:.0%} interval", "B is"]]
    for name, each in comparison.differences.items():
        ends = " to ".join(score_text(end, signed=True) for end in each.interval or ()) or "-"
        rows.append([name, *_scores(each), ends, verdict(name, each)])
    return table_lines(rows)


def _scores(difference: Difference) -> list[str]:
    return [score_text(difference.a), score_text(difference.b), score_text(difference.change, signed=True)]


def verdict(name: str, difference: Difference) -> str:
    """What the interval says of B, in a word or two."""
    if difference.interval is None:
        return ""
    low, high = sorted(merit(name, end) for end in difference.interval)
    return "better" if low > 0 else "worse" if high < 0 else "the same" if low == high else "unclear"


def _objects(comparison: Comparison) -> list[str]:
    if not comparison.objects:
        return ["No difference."] if all(each.a == each.b for each in comparison.differences.values()) else []
    first, *others = sorted(comparison.differences, key=lambda name: name not in comparison.headline)
    rows = [["sequence", "object", f"{first} of A", f"{first} of B", "B - A", *others]]
    for each in comparison.objects[:_OBJECTS_SHOWN]:
        changes = (score_text(each.differences[name].change, signed=True) for name in others)
        rows.append([each.sequence, str(each.id), *_scores(each.differences[first]), *changes])
    return [
        f"{counted(len(comparison.objects), 'object')} changed. The greatest changes:",
        *table_lines(rows),
    ]
