import pytest

from tests.files.boxes import PREDICTION, TRUTH
from tests.files.writing import save


@pytest.fixture
def truth(tmp_path):
    return save(tmp_path / "truth", {"bear": TRUTH})


@pytest.fixture
def prediction(tmp_path):
    return save(tmp_path / "prediction", {"bear": PREDICTION})
