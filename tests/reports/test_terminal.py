import subprocess
import sys

import pytest

from tests.reports.results import random_result, result, sequence
from vosmeter.reports.terminal import print_result
from vosmeter_common.results import Result
from vosmeter_common.text import aligned, score_text


@pytest.fixture
def printed(capsys):
    def printed(scored, **options):
        print_result(scored, **options)
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return printed


def test_the_objects_and_the_facts_come_before_the_headline(printed):
    scored = result(
        sequence("bear", {"J": [0.9, 0.3], "F": [0.8, 0.8], "T": [0.1, 0.3]}, tolerance=3),
        protocol_rule="it is the default",
        set_name="val",
        left_out=("swan",),
        extra_sequences=("cows",),
        conversions=("resized to the truth",),
        warnings=("mind this",),
    )
    lines = printed(scored)
    assert lines[-1] == "J&F 0.700 J 0.600 F 0.800 T 0.200"
    assert set(lines) >= {
        "bear 1 0.700 0.600 0.800 0.200",
        "Protocol: davis2017 (it is the default)",
        "Tolerance: 3, not the benchmark's 0.008",
        "Set: val",
        "Scored: 1 sequence, 1 object; 1 sequence left out",
        "J 0.600 0.500 0.600",
        "For T and decay, lower is better.",
        "Converted: resized to the truth",
        "Not scored: 1 predicted sequence outside the set (cows)",
        "Warning: mind this",
    }
    assert str(scored).splitlines()[-1].split() == lines[-1].split()


def test_a_protocols_own_headline_comes_first(printed):
    lines = printed(result(sequence("a", {"J": 0.5, "F": 0.6, "F_new": 0.4}, protocol="mosev2")))
    assert lines[-1] == "J&F_new 0.450 J&F 0.550 J 0.500 F 0.600"
    assert "F_new 0.400 0.000 0.000" in lines


def test_t_says_when_it_covers_only_the_stable_sequences(printed):
    clips = [sequence(name, {"T": t}, protocol="davis2016") for name, t in [("bear", 0.1), ("dog", 0.5)]]
    lines = printed(result(*clips))
    assert "T covers the stable sequences, as in the paper; over all it is 0.300." in lines
    assert lines[-1] == "T 0.100"


def test_of_many_objects_the_worst_are_shown(printed):
    scored = random_result(0, sequences=1000, frames=2)
    lines = printed(scored)
    worst = min(scored.objects, key=lambda each: each.j_and_f)
    assert lines[0] == "The 10 worst of 1,999 objects, by J&F:"
    assert lines[3].startswith(f"{worst.sequence} {worst.id} ")
    assert len(lines) < 30
    assert sum(line.startswith("clip-") for line in printed(scored, all_objects=True)) == 1999


def test_attributes_are_shown_on_request_as_means_with_and_without(printed):
    clips = sequence("a", {"J": 0.2, "T": 0.9}), sequence("b", {"J": 0.7, "T": 0.1})
    scored = result(*clips, tags={"a": ("night",), "b": ()})
    assert not any("night" in line for line in printed(scored))
    assert set(printed(scored, by_attribute=True)) >= {
        "attribute sequences J with J without T with T without",
        "night 1 0.200 0.700 0.900 0.100",
    }


def test_a_hidden_result_prints_its_summary(printed):
    summary = result(sequence("a", {"J": 0.5, "F": 0.7})).summary
    lines = printed(Result("davis2017", summary))
    assert lines[1].startswith("Scored: a hidden data set")
    assert lines[-1] == "J&F 0.600 J 0.500 F 0.700"


def test_names_cannot_drive_the_terminal(printed):
    name = "[red]a\x1b[2J\nb\u202e\udcff"
    scored = result(sequence(name, {"J": 1}), sequence("b", {"J": 1}), tags={name: (name,)}, warnings=(name,))
    assert sum(r"[red]a\x1b[2J\nb\u202e\udcff" in line for line in printed(scored, by_attribute=True)) == 3


def test_wide_characters_keep_columns_straight():
    assert aligned([["熊猫", "1"], ["e\u0301", "22"]]) == ["熊猫   1", "e\u0301     22"]


def test_a_tiny_negative_score_is_not_minus_zero():
    assert (score_text(-1e-9), score_text(-1e-9, signed=True), score_text(None)) == ("0.000", "+0.000", "-")


def test_printing_imports_nothing_heavy():
    code = "import sys, vosmeter.reports.terminal; print({'jinja2', 'rich', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
