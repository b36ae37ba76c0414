import csv
import io

import numpy as np
import pytest
from markdown_it import MarkdownIt

from tests.reports.results import random_result, result, sequence
from vosmeter.reports.correlation import correlations
from vosmeter.reports.methods import method_table
from vosmeter_common.errors import InvalidInputError

STEADY = result(sequence("a", {"J": [0.6, 0.7], "F": [0.6, 0.6], "T": [0.1, 0.1]}), tags={"a": ("FM",)})
FADING = result(sequence("a", {"J": [1.0, 0.4], "F": [0.9, 0.7], "T": [0.3, 0.3]}))
BOTH = {"steady": STEADY, "fading": FADING}


def test_the_best_is_the_highest_score_but_the_lowest_decay_and_t():
    assert method_table(BOTH).splitlines() == [
        "davis2017           steady  fading",
        "J&F        mean      0.625  *0.750",
        "J          mean      0.650  *0.700",
        "           recall   *1.000   0.500",
        "           decay   *-0.100   0.600",
        "F          mean      0.600  *0.800",
        "           recall   *1.000  *1.000",
        "           decay    *0.000   0.200",
        "T          mean     *0.100   0.300",
    ]


def test_csv_is_unrounded_and_its_names_are_no_formulas():
    one, other = random_result(1), random_result(2)
    header, *rows = csv.reader(io.StringIO(method_table({"=1+1": one, 'a,"b"': other}, "csv")))
    assert header[2:] == ["'=1+1", 'a,"b"']
    values = {(group, label): [float(cell) for cell in cells] for group, label, *cells in rows}
    assert values["J", "decay"] == [one.j.decay, other.j.decay]
    assert values["correlation", "J and F"] == [correlations(each)["J", "F"] for each in (one, other)]


def test_markdown_renders_names_as_text():
    table = method_table({"a|b_*c*<i>": STEADY, "[x](y)\\": FADING}, "markdown")
    page = MarkdownIt().enable("table").render(table)
    assert ">a|b_*c*&lt;i&gt;</th>" in page
    assert ">[x](y)\\</th>" in page
    assert "<strong>0.750</strong>" in page


def test_latex_escapes_names_and_sets_minus_signs():
    lines = method_table({r"\input{x}_1": STEADY, "50%": FADING}, "latex").splitlines()
    assert lines[0] == r"\begin{tabular}{llrr}"
    assert lines[2] == r"davis2017 &  & \textbackslash{}input\{x\}\_1 & 50\% \\"
    assert r"J\&F & mean & 0.625 & \textbf{0.750} \\" in lines
    assert r" & decay & \textbf{$-$0.100} & 0.600 \\" in lines


def test_one_methods_tags_serve_all():
    assert method_table(BOTH, "markdown", by_attribute=True).endswith("| FM | J | 0.650 | **0.700** |\n")


def test_a_measure_that_one_method_lacks_is_a_dash():
    table = method_table({"all": STEADY, "J only": result(sequence("a", {"J": [0.5, 0.5]}))}, "markdown")
    assert "| T | mean | 0.100 | - |" in table


def test_methods_on_different_truth_are_refused():
    with pytest.raises(InvalidInputError, match="steady and other were scored on different truth"):
        method_table(BOTH | {"other": result(sequence("a", {"J": 1}, truth="edited"))})


def test_correlations_are_pearsons_over_objects():
    scored = random_result(3)
    expected = np.corrcoef([[each.measures[name].mean for each in scored.objects] for name in "JFT"])
    pairs = {("J", "F"): expected[0, 1], ("J", "T"): expected[0, 2], ("F", "T"): expected[1, 2]}
    assert correlations(scored) == pytest.approx(pairs)


def test_a_constant_measure_has_no_correlation():
    perfect_j = result(
        *(sequence(name, {"J": 1.0, "T": t}) for name, t in zip("abc", (0.1, 0.2, 0.3), strict=True))
    )
    assert correlations(perfect_j) == {("J", "T"): None}
