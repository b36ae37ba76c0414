"""`Result.of`, as the ranks of a multi-GPU job use it."""

import pytest

import vosmeter
from tests.protocols.layouts import labels
from vosmeter import Result

TRUTH = {name: labels()[1:] for name in "abc"}
PREDICTION = {name: labels(shift)[1:] for shift, name in enumerate("abc", start=1)}


def evaluated(names, prediction=PREDICTION):
    return vosmeter.evaluate(TRUTH, prediction, sequences=list(names))


def test_a_video_that_a_sampler_repeats_counts_once():
    ranks, whole = [evaluated("ac"), evaluated("ba")], evaluated("abc")
    sequences = [each for rank in ranks for each in rank.sequences]
    for joined in (Result.of(sequences), Result.of(ranks), Result.of([ranks[0], *ranks[1].sequences])):
        assert (joined.summary, joined.sequences, joined.warnings) == (whole.summary, whole.sequences, ())
    assert Result.of(ranks).provenance == whole.provenance


def test_a_repeat_with_other_masks_is_an_error_or_is_recorded():
    ranks = [evaluated("abc"), evaluated("a", TRUTH)]
    with pytest.raises(vosmeter.ConflictError, match=r"'a'.*keep-first"):
        Result.of(ranks)
    joined = Result.of(ranks, on_conflict="keep-first")
    assert joined.summary == ranks[0].summary
    assert Result.from_json(joined.to_json()).warnings == ("repeats with other masks were dropped: a",)


def test_results_with_other_measures_or_protocols_are_not_joined():
    for options in ({"measures": "J"}, {"protocol": "sav"}, {"tolerance": 3}):
        with pytest.raises(vosmeter.InvalidInputError, match="one protocol"):
            Result.of([evaluated("a"), vosmeter.evaluate(TRUTH, PREDICTION, sequences="b", **options)])
