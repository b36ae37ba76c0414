import numpy as np

from tests.files.writing import save
from tests.protocols.layouts import PREDICTION, TRUTH, j_values
from vosmeter import evaluate


def test_vost_is_found_by_its_names(tmp_path):
    naming = {"name": "frame{:05d}.png", "numbers": range(0, 30, 6)}
    truth = save(tmp_path / "Annotations", {"555_tear_aluminium_foil": np.uint8(TRUTH == 1)}, **naming)
    prediction = save(tmp_path / "results", {"555_tear_aluminium_foil": np.uint8(PREDICTION == 1)}, **naming)
    result = evaluate(truth.parent, prediction)
    assert (result.protocol, list(result.headline)) == ("vost", ["J", "J_last"])
    assert result.headline["J_last"] == j_values([1])[3]
