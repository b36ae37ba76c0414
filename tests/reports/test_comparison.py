import numpy as np
import pytest
from scipy import stats

from tests.reports.results import random_result, result, sequence
from vosmeter.reports.comparison import compare
from vosmeter_common.errors import InvalidInputError, Reason
from vosmeter_common.results import Provenance, Result


def scored(*levels, t=0.2, **options):
    clips = (sequence(f"s{i}", {"J": j, "F": j, "T": t}, **options) for i, j in enumerate(levels))
    return result(*clips)


def test_a_result_does_not_differ_from_itself():
    same = compare(random_result(0), Result.from_json(random_result(0).to_json()))
    assert {(each.change, each.interval) for each in same.differences.values()} == {(0, (0, 0))}
    assert same.objects == ()
    assert same.regressions(0) == {}


def test_the_greatest_change_comes_first_and_unchanged_objects_are_left_out():
    changed = compare(scored(0.8, 0.8, 0.8, 0.8), scored(0.81, 0.8, 0.3, 0.9))
    assert [each.sequence for each in changed.objects] == ["s2", "s3", "s0"]
    assert changed.differences["J&F"].change == pytest.approx(-0.39 / 4)


def test_the_interval_is_scipys_paired_bootstrap_over_sequences():
    a, b = random_result(1, sequences=30), random_result(2, sequences=30)
    gains = [
        sum(o.j.mean for o in y.objects) - sum(o.j.mean for o in x.objects)
        for x, y in zip(a.sequences, b.sequences, strict=True)
    ]
    counts = [len(each.objects) for each in a.sequences]
    expected = stats.bootstrap(
        (gains, counts),
        lambda gain, count, axis: gain.sum(axis) / count.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=50_000,
        random_state=np.random.default_rng(0),
    ).confidence_interval
    assert compare(a, b).differences["J"].interval == pytest.approx(tuple(expected), abs=0.003)


def test_pairing_cancels_what_the_sequences_share():
    levels = np.linspace(0.1, 0.9, 9)
    assert compare(scored(*levels), scored(*levels + 0.01)).differences["J"].interval == pytest.approx(
        (0.01, 0.01)
    )


def test_the_seed_fixes_the_interval():
    a, b = random_result(1), random_result(2)
    assert compare(a, b, seed=3) == compare(a, b, seed=3)
    assert compare(a, b, seed=3).differences != compare(a, b, seed=4).differences


def test_the_interval_of_t_covers_the_same_stable_sequences_as_its_mean():
    def davis(*values):
        names = ["bear", "camel", "dog"]
        return result(
            *(sequence(n, {"T": t}, protocol="davis2016") for n, t in zip(names, values, strict=True))
        )

    difference = compare(davis(0.1, 0.2, 0.1), davis(0.2, 0.3, 0.9)).differences["T"]
    assert (difference.change, *difference.interval) == pytest.approx((0.1, 0.1, 0.1))


def test_a_gate_counts_a_falling_score_and_a_rising_t():
    worse = compare(scored(0.8, 0.8), scored(0.8, 0.6, t=0.25))
    assert worse.regressions(0.05) == pytest.approx({"J&F": 0.1})
    assert worse.regressions(0.11) == {}
    assert worse.regressions({"T": 0.01, "J": 0.2}) == pytest.approx({"T": 0.05})
    assert worse.regressions({"T": 0.01, "J": 0.05}, confident=True) == pytest.approx({"T": 0.05})
    assert compare(scored(0.8, 0.6, t=0.25), scored(0.8, 0.8)).regressions({"J": 0, "T": 0}) == {}


@pytest.mark.parametrize(
    ("drop", "confident"), [({"G": 0}, False), (float("nan"), False), (2, False), (0, True)]
)
def test_a_gate_that_cannot_decide_never_passes(drop, confident):
    with pytest.raises(InvalidInputError):
        compare(scored(0.8), scored(0.7)).regressions(drop, confident=confident)


def test_the_gate_does_not_swap_in_another_measure_for_a_missing_headline():
    only_t = result(sequence("s0", {"T": 0.2}))
    with pytest.raises(InvalidInputError, match="'J&F' is not defined in both"):
        compare(scored(0.8), only_t).regressions(0.01)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (scored(0.5, 0.5, protocol="sav"), "different protocols"),
        (scored(0.5, 0.5, tolerance=2), "different tolerances"),
        (scored(0.5, 0.5, truth="edited"), "different truth in s0, s1"),
        (scored(0.5), "only one has s1"),
        (result(sequence("s0", {"J": 1}, {"J": 1}), sequence("s1", {"J": 1})), "different objects in s0"),
        (Result("davis2017", scored(0.5).summary), "hidden"),
    ],
)
def test_results_that_measure_different_things_are_refused(other, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        compare(scored(0.5, 0.5), other)
    assert raised.value.reason is Reason.NOT_COMPARABLE


def test_hidden_results_differ_without_an_interval():
    def hidden(level, dataset="test"):
        return Result("davis2017", scored(level).summary, provenance=Provenance(truth=dataset))

    difference = compare(hidden(0.5), hidden(0.75)).differences["J&F"]
    assert (difference.change, difference.interval) == (0.25, None)
    with pytest.raises(InvalidInputError, match="different hidden data sets"):
        compare(hidden(0.5), hidden(0.5, "challenge"))
