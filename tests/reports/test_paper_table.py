"""A row for each method, on several benchmarks."""

import csv
import io
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

import vosmeter
from tests.reports.results import random_result, result, sequence
from tests.support.cli import run_here
from tests.support.programs import output_of
from vosmeter import benchmark_table
from vosmeter.reports import bootstrap


def davis(j, f=0.5, name="bear", **options):
    return result(sequence(name, {"J": j, "F": f, "T": j / 2}, **options))


def vost(j, last):
    return result(sequence("onion", {"J": j, "J_last": last}, protocol="vost"))


RESULTS = {"old": [davis(0.6), vost(0.41, 0.3)], "new": [vost(0.4, 0.35), davis(0.8)], "third": davis(0.7)}


def test_each_benchmark_has_its_own_columns_the_best_is_marked_and_a_missing_result_is_a_gap():
    assert benchmark_table(RESULTS, percent=True).splitlines() == [
        "        | davis2017            | vost",
        "Method  |   J&F      J      F  |     J  J_last",
        "old     |  55.0   60.0  *50.0  | *41.0    30.0",
        "new     | *65.0  *80.0  *50.0  |  40.0   *35.0",
        "third   |  60.0   70.0  *50.0  |     -       -",
    ]


def test_columns_are_chosen_by_name_and_the_lowest_t_is_the_best():
    header, _, old, *_ = benchmark_table(RESULTS, "markdown", columns="T, J/recall").splitlines()
    assert header == "| Method | davis2017 T ↓ | davis2017 J/recall | vost J/recall |"
    assert old == "| old | **0.300** | **1.000** | **0.000** |"
    with pytest.raises(
        vosmeter.InvalidInputError, match=r"no result has the column 'JF'; choose from J&F, J,"
    ):
        benchmark_table(RESULTS, columns=["J", "JF"])


def test_csv_has_unrounded_scores_and_the_bootstraps_intervals():
    scored = random_result(1)
    (row,) = csv.DictReader(io.StringIO(benchmark_table({"=a": scored}, "csv", columns="J", intervals=True)))
    assert row.pop("method") == "'=a" and list(row) == ["davis2017 J", "davis2017 J low", "davis2017 J high"]
    mean, low, high = map(float, row.values())
    assert mean == scored.j.mean and low < mean < high and (low, high) == bootstrap.intervals(scored)["J"]


def test_one_protocol_on_other_sequences_is_another_benchmark_but_other_truth_is_refused():
    def on(name, **provenance):
        return replace(davis(0.5, name=name), provenance=replace(davis(0).provenance, **provenance))

    both = [on("bear", set_name="val"), on("dog", set_name="test", left_out=("cat",))]
    header = benchmark_table({"a": both}, "csv", columns="J").splitlines()[0]
    assert header == 'method,davis2017 (val) J,"davis2017 (test, 1 of 2 sequences) J"'
    both = [on("bear", truth="/data/DAVIS/Annotations"), on("dog", truth="/data/MOSE/Annotations")]
    assert "davis2017 (DAVIS) J,davis2017 (MOSE) J" in benchmark_table({"a": both}, "csv", columns="J")
    edited = davis(0.5, truth="edited")
    with pytest.raises(vosmeter.InvalidInputError, match="a and b were scored on different truth"):
        benchmark_table({"a": davis(0.5), "b": edited})
    with pytest.raises(vosmeter.InvalidInputError, match="a has two results"):
        benchmark_table({"a": [davis(0.5), edited]})
    assert "2018 J,2019 J" in benchmark_table({"a": {"2018": davis(0.5), "2019": edited}}, "csv", columns="J")


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Runs the command in a folder with the results as METHOD/PROTOCOL.json and PROTOCOL/METHOD.json."""
    monkeypatch.chdir(tmp_path)
    for method in ("old", "new"):
        for each in RESULTS[method]:
            for folder, name in (method, each.protocol), (each.protocol, method):
                (tmp_path / folder).mkdir(exist_ok=True)
                (tmp_path / folder / f"{name}.json").write_text(each.to_json())
    return lambda *arguments: run_here("table", *arguments)


BY_METHOD = "old/davis2017.json", "old/vost.json", "new/davis2017.json", "new/vost.json"


def test_results_with_one_name_form_one_row(table):
    expected = benchmark_table({name: RESULTS[name] for name in ("old", "new")})
    assert table(*BY_METHOD).stdout == expected
    assert (
        table("davis2017/old.json", "davis2017/new.json", "vost/new.json", "vost/old.json").stdout == expected
    )
    assert table(*BY_METHOD, "--names", "o,o,n,n").stdout == expected.replace("old", "o  ").replace(
        "new", "n  "
    )


def test_one_benchmark_gives_its_statistics_unless_the_papers_table_is_asked_for(table):
    both = BY_METHOD[::2]
    assert (
        "recall" in table(*both).stdout
        and "*80.0" in table(*both, "--layout", "statistics", "--percent").stdout
    )
    for option in ["--percent"], ["--columns", "J"], ["--intervals"], ["--layout", "paper"]:
        assert table(*both, *option).stdout.splitlines()[-1].startswith("new ")


@pytest.mark.parametrize(
    "options", [["--names", "a,b"], ["--names", "a,a,a,a"], ["--benchmarks", "x,,x,y"], ["--by-attribute"]]
)
def test_options_that_do_not_fit_the_results_are_refused_by_name(table, options):
    done = table(*BY_METHOD, *options)
    assert done.exit_code == 2 and options[0] in done.stderr


def test_latex_compiles_with_any_name_and_takes_latex_only_on_request(table, tmp_path):
    hostile = r"[\input{none}_#1 50% $x^2 ~ <a|b> & *"
    labels = r"SAM~2~\cite{a,b},SAM~2~\cite{a,b},\textbf{Ours}\,$_2$,\textbf{Ours}\,$_2$"
    options = "--format", "latex", "--benchmarks", r"DAVIS$_{17}$,VOST,DAVIS$_{17}$,VOST"
    trusted = table(*BY_METHOD, *options, "--names", labels, "--latex-labels", "--percent").stdout
    assert r"SAM~2~\cite{a,b} & 55.0 & 60.0 & \textbf{50.0} & \textbf{41.0} & 30.0 \\" in trusted
    assert r"\multicolumn{3}{c}{DAVIS$_{17}$}" in trusted and r"\cmidrule(lr){5-6}" in trusted
    assert r"DAVIS\$\_\{17\}\$" in table(*BY_METHOD, *options).stdout
    methods = {hostile: random_result(1), "*b": random_result(2)}
    tables = [
        trusted,
        benchmark_table(
            methods | {"gap": {hostile: vost(1, 1)}}, "latex", columns="J&F,T,J/decay", intervals=True
        ),
        vosmeter.method_table(methods, "latex", by_attribute=True),
    ]
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text("\n\n".join([preamble, *tables, r"\end{document}"]), "utf-8")
    output_of("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex", cwd=tmp_path)
    assert (tmp_path / "paper.pdf").stat().st_size


def test_names_and_headings_stay_text_in_markdown_and_the_terminal():
    results = {"a|b<i>\x1b[2J": {"*x*\n": davis(0.5)}}
    page = MarkdownIt().enable("table").render(benchmark_table(results, "markdown"))
    assert r">a|b&lt;i&gt;\x1b[2J</td>" in page and r">*x*\n J&amp;F</th>" in page
    assert "\x1b" not in benchmark_table(results) and len(benchmark_table(results).splitlines()) == 3
