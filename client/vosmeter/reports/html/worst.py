"""The frames that are most worth a look."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vosmeter.reports.rows import merit
from vosmeter_common.results import ObjectResult, frame_name
from vosmeter_common.stream import MEASURES
from vosmeter_common.text import score_text

SHOWN = 12


@dataclass(frozen=True, slots=True)
class WorstFrame:
    object: ObjectResult
    number: int
    scores: dict[str, float | None]
    merit: float


def worst_frames(objects: Sequence[ObjectResult]) -> list[WorstFrame]:
    """Worst first, by J and F or else by T. Ties go to the earlier of `objects`.

    One failure often lasts for many frames. So every sequence gets a place before any gets two, and an
    object's further frames come from different stretches of it.
    """
    stretches = -(-SHOWN // max(len(objects), 1))
    candidates = [frame for each in objects for frame in _worst_of_each_stretch(each, stretches)]
    taken: Counter[str] = Counter()
    ranked: list[tuple[int, int, WorstFrame]] = []
    for frame in sorted(candidates, key=lambda each: each.merit):
        ranked.append((taken[frame.object.sequence], len(ranked), frame))
        taken[frame.object.sequence] += 1
    return [frame for _, _, frame in sorted(sorted(ranked)[:SHOWN], key=lambda entry: entry[1])]


def worst_frame_rows(frames: Sequence[WorstFrame]) -> list[list[str]]:
    rows = [["sequence", "object", "frame", *(frames[0].scores if frames else ())]]
    for each in frames:
        place = [each.object.sequence, str(each.object.id), frame_name(each.number)]
        rows.append([*place, *map(score_text, each.scores.values())])
    return rows


def _worst_of_each_stretch(result: ObjectResult, stretches: int) -> list[WorstFrame]:
    values = {name: result.measures[name].values for name in MEASURES if name in result.measures}
    judges = [name for name in values if name != "T"] or ["T"]
    columns = zip(*(values[name] for name in judges), strict=True)
    merits = [
        (merit(judges[0], sum(filter(None, scores))), index)
        for index, scores in enumerate(columns)
        if None not in scores
    ]
    parts = (
        merits[len(merits) * k // stretches : len(merits) * (k + 1) // stretches] for k in range(stretches)
    )
    return [
        WorstFrame(result, result.frames[index], {name: each[index] for name, each in values.items()}, lowest)
        for lowest, index in map(min, filter(None, parts))
    ]
