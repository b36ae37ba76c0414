import shutil

import pytest

from tests.files.boxes import TRUTH
from tests.files.writing import save
from vosmeter_common.datasets import open_truth
from vosmeter_common.datasets.tags import find_tags

DB_INFO = "sequences: [{name: bear, attributes: [DEF]}]"


@pytest.fixture
def kit(tmp_path):
    save(tmp_path / "kit/data/DAVIS/Annotations/480p/bear", TRUTH)
    return tmp_path / "kit"


@pytest.mark.parametrize(
    "place", ["data/DAVIS/Annotations/db_info.yml", "data/DAVIS/db_info.yaml", "data/db_info.yaml"]
)
@pytest.mark.parametrize("truth", ["data/DAVIS", "data/DAVIS/Annotations/480p", "zip"])
def test_db_info_is_found_where_the_kits_keep_it(kit, place, truth):
    (kit / place).write_text(DB_INFO)
    path = shutil.make_archive(kit, "zip", kit) if truth == "zip" else kit / truth
    assert find_tags(open_truth(path)) == {"bear": ("DEF",)}


def test_db_info_is_found_beside_a_zip(kit):
    (kit.parent / "db_info.yaml").write_text(DB_INFO)
    assert find_tags(open_truth(shutil.make_archive(kit, "zip", kit))) == {"bear": ("DEF",)}


def test_a_given_file_wins(kit):
    (kit / "data/db_info.yaml").write_text(DB_INFO)
    (kit / "mine.csv").write_text("bear,FM")
    assert find_tags(open_truth(kit), kit / "mine.csv") == {"bear": ("FM",)}


def test_without_a_file_or_with_another_data_sets_there_are_no_tags(kit):
    assert find_tags(open_truth(kit)) is None
    (kit / "data/db_info.yaml").write_text(DB_INFO.replace("bear", "swan"))
    assert find_tags(open_truth(kit)) is None
