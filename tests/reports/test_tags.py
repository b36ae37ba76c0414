import pytest

from tests.support.data import DATA, needs_data
from vosmeter_common.datasets import tags as loader
from vosmeter_common.datasets.tags import read_tags
from vosmeter_common.errors import InvalidInputError, NotFoundError

NAMES = ["bear", "swan", "bmx", "unlisted"]
TAGS = {"bear": ("DEF",), "swan": (), "bmx": ("FM", "OCC")}

SHEETS = {
    "quoted list": 'sequence,attributes\nbear,DEF\nswan,\nbmx,"OCC, FM"\nother,LR\n',
    "unquoted list": "sequence,attributes\nbear,DEF\nswan\nbmx,OCC,FM\n",
    "no header": "bear,DEF\nswan,-\nbmx,OCC FM\n",
    "semicolons between tags": "bear,DEF\nswan,\nbmx,OCC;FM\n",
    "semicolons between cells": "\ufeffsep=;\r\nVideo;Tags\r\nbear;DEF\r\n;\r\nswan;\r\nbmx;OCC, FM\r\n",
    "tabs": "name\ttags\nbear\tDEF\nswan\tnone\nbmx\tOCC, FM\n",
    "a row for each tag": "sequence,tag\nbmx,OCC\nbear,DEF\nswan,\nbmx,FM\nbmx,FM\n",
    "title and notes": "Mine,,\n\n,notes,Sequence name,Tags\n,big,bear,DEF\n,,swan,\n,hard,bmx,FM|OCC\n",
    "unknown headings": "Sequenz;Merkmale\nbear;DEF\nswan;\nbmx;FM OCC\n",
    "words and case": "sequence,attributes\n Bear ,def\nswan,\nBMX,Fast motion; occlusion.\n",
    "pandas lists": ",sequence,attributes\n0,bear,['DEF']\n1,swan,[]\n2,bmx,\"['FM', 'OCC']\"\n",
    "ones and zeros": "name,DEF,FM,OCC,frames\nbear,1,0,0,82\nswan,0,0,0,50\nbmx,0,1,1,80\nTotal,1,1,1,212\n",
    "crosses": "Our tags,2027\n,DEF,FM,OCC\nswan,,,\nbear,x,,\nbmx,,X,x\n",
    "decimal commas": "clip;DEF;FM;OCC\nbear;1,0;0,0;0,0\nswan;0,0;0,0;0,0\nbmx;0,0;1,0;1,0\n",
    "booleans": "video,def,fast_motion,occ\nbear,TRUE,FALSE,FALSE\nswan,no,no,no\nbmx,False,True,yes\n",
}
DB_INFO_2016 = """
attributes: [DEF, FM, OCC, ROT]
sequences:
- attributes: [DEF]
  name: bear
  num_frames: 82
  set: training
- {attributes: [], name: swan, num_frames: 50, set: test}
- attributes:
  - OCC
  - ROT
  - FM
  name: bmx
"""
DB_INFO_2017 = """
sequences:
- {name: bear, attributes: [DEF], year: 2016}
- {name: swan, attributes: [], year: 2016}
- {name: bmx, attributes: [OCC, FM, ROT], year: 2016}
- {name: unlisted, attributes: [], year: 2017}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, file="tags.csv", names=NAMES):
        (tmp_path / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_tags(tmp_path / file, names)[0]

    return read


@pytest.mark.parametrize("form", SHEETS)
def test_every_form_of_sheet_gives_the_same_tags(read, form):
    assert read(SHEETS[form]) == TAGS


@pytest.mark.parametrize(("file", "text"), [("db_info.yml", DB_INFO_2016), ("db_info.yaml", DB_INFO_2017)])
def test_db_info_drops_rot_and_leaves_later_sequences_unknown(read, file, text):
    assert read(text, file) == TAGS


@needs_data
def test_the_official_file_tags_only_the_sequences_of_2016():
    found, _ = read_tags(DATA / "db_info.yaml", ["bear", "blackswan", "bike-packing"])
    assert found == {"bear": ("DEF",), "blackswan": ()}


def test_own_tags_keep_their_words_and_first_spelling(read):
    found = read("bear,Low light\nswan,low-light; rain\nbmx,OCC rain\n")
    assert found == {"bear": ("Low light",), "swan": ("Low light", "rain"), "bmx": ("OCC", "rain")}


def test_numbered_sequences_survive_a_spreadsheet_and_yaml(read):
    names = ["0001", "0012"]
    assert read("video,FM\n1,0\n12,1\n", names=names) == {"0001": (), "0012": ("FM",)}
    assert read("sequences: [{name: 0012, attributes: [FM]}]", "db_info.yml", names) == {"0012": ("FM",)}


def test_names_that_differ_only_in_case_stay_apart(read):
    assert read("a,FM\nA,LR\n", names=["a", "A"]) == {"a": ("FM",), "A": ("LR",)}


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("t.csv", "", "none of the sequences"),
        ("t.csv", "sequence,attributes\nother,FM\n", "none of the sequences"),
        ("t.csv", "sequence,FM\nbear,1\nbmx,maybe\n", "line 3 has 'maybe' under 'FM'"),
        ("t.csv", "bear,1,0\nbmx,0,1\n", "ticks need a header"),
        ("t.csv", "sequence,set,owner\nbear,val,me\n", "no column holds tags"),
        ("t.csv", 'bear,"FM\nbmx,OCC\n', "is not CSV"),
        ("t.csv", "bear,FM\n".encode("utf-16"), "not UTF-8"),
        ("t.csv", "bear," + ";".join(f"tag{i}" for i in range(501)), "the limit is 500"),
        ("t.yml", "sequences: [", "not YAML"),
        ("t.yml", "[" * 100 + "]" * 100, "levels deep"),
        ("t.yml", "bear: [FM]", "a list `sequences`"),
        ("t.yml", "sequences: [{name: bear, attributes: FM}]", "not a list"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_cause(read, file, text, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        read(text, file)
    assert raised.value.problems[0].path.endswith(file)


def test_a_missing_or_oversize_file_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(NotFoundError):
        read_tags(tmp_path / "absent.csv", NAMES)
    monkeypatch.setattr(loader, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(InvalidInputError, match="larger than 1 MiB"):
        read("bear,FM\n" * 2**18)
