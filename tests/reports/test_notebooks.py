"""Results and comparisons at a Python prompt, in Jupyter and in pandas."""

import html
import pickle
from dataclasses import replace

import numpy as np
import pytest

import vosmeter
from tests.protocols.layouts import LAYOUTS
from tests.reports.results import random_result, result, sequence
from vosmeter.reports.comparison import Difference, verdict
from vosmeter.reports.terminal import print_result

A, B = random_result(1, sequences=30), random_result(2, sequences=30)
TEXT = "the <b>red</b> $car$\x1b[2J\n=1+1"


def described(*scores):
    """A result with two groups, and an expression for each object."""
    clips = [
        sequence(f"video/{number}", {"J": j, "F": j}, protocol="all-frames")
        for number, j in enumerate(scores)
    ]
    groups = ["seen", "seen", "unseen"]
    return result(
        *(
            replace(clip, objects=(replace(clip.objects[0], groups=(group,), text=TEXT),))
            for clip, group in zip(clips, groups, strict=True)
        )
    )


def test_a_repr_is_one_short_line():
    assert (
        repr(described(0.2, 0.4, 0.9))
        == "<Result all-frames: J&F 0.500, J 0.500, F 0.500; 3 sequences, 3 objects>"
    )
    comparison = vosmeter.compare(described(0.2, 0.4, 0.9), described(0.2, 0.4, 0.6))
    assert repr(comparison) == "<Comparison all-frames: J&F -0.100; 1 object changed>"
    assert len(str(vosmeter.compare(A, B)).splitlines()) < 25


def test_a_sequence_is_looked_up_by_name():
    comparison = vosmeter.compare(A, A)
    assert A["clip-0002"] is A.sequences[2] and "clip-0002" in A and "bear" not in A
    assert [each.differences["J"].a for each in comparison["clip-0002"]] == [
        o.j.mean for o in A["clip-0002"].objects
    ]
    assert pickle.loads(pickle.dumps(A)) == A
    for each in A, comparison:
        with pytest.raises(KeyError, match="bear"):
            each["bear"]
        with pytest.raises(TypeError, match="not iterable"):
            list(each)


def test_pandas_gets_a_row_for_each_object_or_frame():
    objects, frames = A.to_pandas(), A.to_pandas(per_frame=True)
    assert list(zip(objects["sequence"], objects["id"], strict=True)) == [
        (o.sequence, o.id) for o in A.objects
    ]
    assert objects["J&F"].tolist() == [each.j_and_f for each in A.objects]
    assert objects["F/decay"].tolist() == [each.f.decay for each in A.objects]
    assert (
        list(frames) == ["sequence", "id", "frame", "J", "F", "T"] and len(frames) == objects["frames"].sum()
    )
    np.testing.assert_allclose(frames.groupby(["sequence", "id"])["T"].mean(), objects["T"])


def test_an_undefined_score_is_nan_and_a_hidden_result_has_no_rows():
    empty = np.zeros((3, 8, 8), np.uint8)
    scored = vosmeter.evaluate(empty + 1, empty, "all-frames")
    for table in scored.to_pandas(), scored.to_pandas(per_frame=True):
        assert table["T"].dtype == float and table["T"].isna().all() and (table["J"] == 0).all()
    hidden = vosmeter.Result("davis2017", A.summary)
    assert hidden.to_pandas().empty and "a hidden data set" in hidden._repr_html_()


def test_a_comparison_gives_pandas_every_object_or_its_summary():
    comparison = vosmeter.compare(described(0.2, 0.4, 0.9), described(0.2, 0.5, 0.9))
    objects, summary = comparison.to_pandas(), comparison.to_pandas(summary=True).set_index("measure")
    assert (
        objects["J/change"].tolist() == pytest.approx([0, 0.1, 0]) and objects["text"].tolist() == [TEXT] * 3
    )
    assert summary.loc["seen/J"].tolist() == pytest.approx([0.3, 0.35, 0.05, 0, 0.1])
    assert np.isnan(summary.loc["unseen/J", "low"])  # one video shows no spread
    assert comparison.regressions({"seen/J": 0}) == {}


def test_groups_and_expressions_are_shown_everywhere_and_stay_text(capsys):
    scored = described(0.2, 0.4, 0.9)
    comparison, spelt = vosmeter.compare(scored, described(0.2, 0.4, 0.6)), ascii(TEXT)[1:-1]
    print_result(scored)
    terminal = capsys.readouterr().out
    assert "unseen 0.900 0.900 0.900" in " ".join(terminal.split())
    assert "unseen/J 0.900 0.600 -0.300" in " ".join(str(comparison).split())
    assert spelt in terminal and spelt in str(comparison)
    for page in scored._repr_html_(), comparison._repr_html_():
        assert f"<td>unseen</td><td>{html.escape(spelt)}</td>" in page and "mathjax_ignore" in page
    assert scored.to_pandas().groupby("groups")["J"].mean().to_dict() == pytest.approx(
        {"seen": 0.3, "unseen": 0.9}
    )
    assert scored.flatten()["unseen/J/mean"] == 0.9
    assert vosmeter.benchmark_table({"a": scored}, "csv", columns="unseen/J").endswith("a,0.9\n")
    assert "unseen,J,0.9\n" in vosmeter.method_table({"a": scored}, "csv")


def test_a_comparison_lists_the_headline_first_and_each_figure_once(tmp_path):
    tables = {}
    for protocol in "youtube-vos", "mevis-v2":
        scored = vosmeter.evaluate(*LAYOUTS[protocol](tmp_path / protocol), measures="J,F")
        _, *rows = str(vosmeter.compare(scored, scored)).split("\n\n")[1].splitlines()
        tables[protocol] = [row.split()[0] for row in rows]
    assert tables["mevis-v2"][0] == "Final"
    assert {"J_seen", "seen/J", "seen/J&F"} & set(tables["youtube-vos"]) == {"J_seen", "seen/J&F"}


def test_an_interval_that_is_printed_with_a_zero_gives_no_verdict():
    found = [verdict("J", Difference(0.5, 0.499, -0.001, (-0.002, end))) for end in (-0.0004, -0.0006)]
    assert found == ["unclear", "worse"]


def test_only_what_the_decimals_show_counts_as_changed():
    scored = described(0.2, 0.4004999, 0.9)
    noise = vosmeter.compare(scored, described(0.2 + 4e-8, 0.4005001, 0.9 + 4e-8))
    assert noise.objects == () and str(noise).endswith("No difference.") and "better" not in str(noise)
    assert [each.sequence for each in vosmeter.compare(scored, described(0.2006, 0.4008, 0.9)).objects] == [
        "video/0"
    ]
