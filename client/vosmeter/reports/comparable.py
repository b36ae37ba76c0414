"""Whether results may be set side by side."""

import os
from collections.abc import Iterator, Mapping

from vosmeter_common.errors import Problem, Reason, error_of
from vosmeter_common.protocols import protocol_named
from vosmeter_common.results import Result, SequenceResult
from vosmeter_common.text import some_names

ResultOrPath = Result | str | os.PathLike[str]


def loaded(result: ResultOrPath) -> Result:
    """The result itself, or the one in a JSON file."""
    return result if isinstance(result, Result) else Result.load(result)


def same_benchmark(a: Result, b: Result) -> bool:
    """Whether two results are of one benchmark: they share the protocol, and a sequence or a data set."""
    if a.sequences and b.sequences:
        shares = not {each.name for each in a.sequences}.isdisjoint(each.name for each in b.sequences)
    else:
        shares = a.provenance.truth == b.provenance.truth
    return a.protocol == b.protocol and shares


def comparable_sets(results: Mapping[str, Result]) -> list[dict[str, Result]]:
    """The results by name, parted into sets that `check_comparable` accepts."""
    sets: dict[str, dict[str, Result]] = {}
    for name, result in results.items():
        first = next((each for each in sets if not any(_mismatches(results[each], result))), name)
        sets.setdefault(first, {})[name] = result
    return list(sets.values())


def check_comparable(results: Mapping[str, Result]) -> None:
    """Refuse results, by name, that differ in truth, protocol or tolerance."""
    (first_name, first), *others = results.items()
    problems = [
        Problem(Reason.NOT_COMPARABLE, f"{first_name} and {name} {cause}")
        for name, other in others
        for cause in _mismatches(first, other)
    ]
    if problems:
        raise error_of(problems)


def _mismatches(a: Result, b: Result) -> Iterator[str]:
    if a.protocol != b.protocol:
        yield f"have different protocols, {a.protocol} and {b.protocol}"
    elif a.sequences and b.sequences:
        yield from _sequence_mismatches(a, b)
    elif a.sequences or b.sequences:
        yield "cannot be matched: one is a hidden data set's summary, and the other has sequences"
    elif a.provenance.truth != b.provenance.truth:
        yield f"are of different hidden data sets, {a.provenance.truth} and {b.provenance.truth}"


def _sequence_mismatches(a: Result, b: Result) -> Iterator[str]:
    if a.sequences[0].tolerance != b.sequences[0].tolerance:
        yield f"have different tolerances, {a.sequences[0].tolerance:g} and {b.sequences[0].tolerance:g}"
    in_a, in_b = ({each.name: each for each in result.sequences} for result in (a, b))
    if lone := sorted(in_a.keys() ^ in_b.keys()):
        yield f"cover different sequences: only one has {some_names(lone)}"
    pairs = [(each, in_b[name]) for name, each in in_a.items() if name in in_b]
    if names := [one.name for one, other in pairs if one.truth_digest != other.truth_digest]:
        yield f"were scored on different truth in {some_names(names)}"
    elif names := [
        one.name for one, other in pairs if [o.id for o in one.objects] != [o.id for o in other.objects]
    ]:
        yield f"score different objects in {some_names(names)}"
    elif names := [one.name for one, other in pairs if not _on_same_frames(one, other)]:
        yield f"score an object on different frames in {some_names(names)}"


def _on_same_frames(a: SequenceResult, b: SequenceResult) -> bool:
    """The truth's digest cannot tell an object's empty frame from one that it does not have."""
    may_start_apart = protocol_named(a.protocol).from_first_sighting  # the prediction has a say
    for one, other in zip(a.objects, b.objects, strict=True):
        shorter, longer = sorted((one.frames, other.frames), key=len)
        if shorter != (longer[len(longer) - len(shorter) :] if may_start_apart else longer):
            return False
    return True
