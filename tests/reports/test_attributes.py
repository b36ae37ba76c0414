import pytest

from tests.reports.results import result, sequence
from vosmeter_common.results import Result

CLIPS = [
    sequence("a", {"J": 0.2, "F": 0.3, "T": 0.5}, {"J": 0.4, "F": 0.5, "T": 0.3}, derived=["LR"]),
    sequence("b", {"J": 0.5, "F": 0.6, "T": 0.2}, derived=["LR", "FM"]),
    sequence("c", {"J": 0.9, "F": 0.7, "T": 0.1}),
    sequence("unknown", {"J": 0.0, "F": 0.0, "T": 1.0}),
]


def test_sequences_weigh_the_same_and_untagged_ones_are_on_neither_side():
    scored = result(*CLIPS, tags={"a": ("OCC", "MB"), "b": ("OCC", "MB"), "c": ("MB",)})
    table = scored.to_dict()["attributes"]
    assert len(table) == 15
    counts = {"sequences": 2, "without": 1, "derived": False}
    scores = {"J": 0.4, "gain": 0.5, "F": 0.5, "F_gain": 0.2, "T": 0.3, "T_gain": -0.2}
    assert table["OCC"] == pytest.approx(counts | scores)
    assert (table["LR"]["sequences"], table["LR"]["J"], table["LR"]["gain"]) == (0, None, None)
    assert (table["MB"]["sequences"], table["MB"]["gain"]) == (3, None)
    assert Result.from_json(scored.to_json()).attributes == scored.attributes


@pytest.mark.parametrize("tags", [None, {"of another set": ("OCC",)}])
def test_without_tags_the_derived_ones_stand_in_and_are_marked(tags):
    table = result(*CLIPS, tags=tags).attributes
    assert {tag: each.sequences for tag, each in table.items()} == {"FM": 1, "LR": 2, "OV": 0, "SV": 0}
    assert all(each.derived for each in table.values())
    assert table["LR"].gains["J"] == pytest.approx(0.45 - 0.4)


def test_own_tags_follow_the_papers_or_replace_them():
    assert list(result(*CLIPS, tags={"a": ("rain",), "b": ()}).attributes) == ["rain"]
    assert list(result(*CLIPS, tags={"a": ("rain", "FM")}).attributes)[-2:] == ["SV", "rain"]


def test_without_truth_or_sequences_there_is_no_table():
    assert result(sequence("a", {"T": 0.1}, truth=None)).attributes == {}
    assert Result("davis2017", result(*CLIPS).summary).attributes == {}
