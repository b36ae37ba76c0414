"""Sequences that come from several workers, as one data set."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any, Literal, get_args

from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.results.data import Provenance
from vosmeter_common.results.sequence import SequenceResult

OnConflict = Literal["error", "keep-first"]


def keeps_first(on_conflict: OnConflict) -> bool:
    """Whether a repeat with other masks is dropped, and not an error."""
    if on_conflict not in get_args(OnConflict):
        raise refusal(Reason.BAD_OPTION, f"on_conflict is 'error' or 'keep-first', not {on_conflict!r}")
    return on_conflict == "keep-first"


def each_once(
    sequences: Iterable[SequenceResult], *, keep_first: bool
) -> tuple[list[SequenceResult], list[str]]:
    """The first sequence of each name, by name; and the names that came again with other masks."""
    kept: dict[str, SequenceResult] = {}
    conflicts = set()
    for each in sequences:
        first = kept.setdefault(each.name, each)
        if (first.truth_digest, first.prediction_digest) != (each.truth_digest, each.prediction_digest):
            conflicts.add(each.name)
    if conflicts and not keep_first:
        cause = (
            'it comes twice, with other masks; give each video its own name, or pass on_conflict="keep-first"'
        )
        raise error_of([Problem(Reason.CONFLICT, cause, name) for name in sorted(conflicts)])
    return [kept[name] for name in sorted(kept)], sorted(conflicts)


def dropped_repeats(names: Sequence[str]) -> tuple[str, ...]:
    """The warning that records what "keep-first" did, if it did anything."""
    return (f"repeats with other masks were dropped: {', '.join(names)}",) if names else ()


def joint_provenance(parts: Sequence[Provenance], scored: set[str]) -> Provenance:
    """What the parts agree on, and all that any of them lists. `scored` are the sequences of all parts."""
    joint: dict[str, Any] = {}
    for name in (each.name for each in fields(Provenance)):
        values = [getattr(part, name) for part in parts]
        if values and isinstance(values[0], tuple):
            joint[name] = tuple(dict.fromkeys(item for each in values for item in each))
        elif len(set(values)) == 1:
            joint[name] = values[0]
    found = Provenance(**joint)
    return replace(
        found,
        left_out=tuple(sorted(set(found.left_out) - scored)),
        extra_sequences=tuple(sorted(set(found.extra_sequences) - scored)),
    )
