"""The benchmarks' whole downloads, with either path given at any level."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.files.outcomes import problems
from tests.files.writing import encoded, save, write
from tests.protocols import layouts
from tests.protocols.layouts import PREDICTION, TRUTH, edit_json, mevis, write_json
from vosmeter import Reason, evaluate


def scores(*paths, **options):
    result = evaluate(*paths, measures="J,F", **options)
    return result.protocol, result.all_means


@pytest.mark.parametrize("protocol", ["youtube-vos", "lvos", "referring", "mevis-v2"])
def test_the_split_is_found_from_the_root_and_from_each_of_its_json_files(tmp_path, protocol):
    truth, prediction = layouts.LAYOUTS[protocol](tmp_path)
    expected, root = scores(truth, prediction), tmp_path / "download"
    shutil.copytree(truth, root / "valid")
    for file in truth.glob("*meta*.json"):
        write_json(root / "train" / file.name, {"videos": {"c": json.loads(file.read_text())["videos"]["a"]}})
    save(root / "train/Annotations", {"c": TRUTH})
    for path in (root, *root.glob("valid/*.json")):
        for predicted in (prediction, *tmp_path.glob("results.json")):
            assert scores(path, predicted) == expected


@pytest.mark.parametrize("layout", [layouts.youtube_vos, layouts.lvos])
def test_metadata_is_known_by_its_shape_and_a_list_beside_it_counts(tmp_path, layout):
    truth, prediction = layout(tmp_path / "files")
    write(truth / "categories_list_seen.txt", "kite")
    expected = scores(truth, prediction)
    next(truth.glob("*.json")).rename(truth / "meta (1).json")
    (truth / "valid").mkdir()
    (truth / "Annotations").rename(truth / "valid/Annotations")
    assert scores(truth, prediction) == scores(truth / "valid/Annotations", prediction) == expected


def test_a_prediction_for_another_edition_is_pointed_to_its_metadata(tmp_path):
    truth, prediction = mevis(tmp_path)
    expected = scores(truth, prediction)
    assert "mevis-v2" in evaluate(truth, prediction).warnings[0]
    shutil.copy(first := truth / "meta_expressions.json", second := truth / "meta_expressions_v2.json")
    edit_json(second, lambda meta: meta["videos"]["a"]["expressions"].update({"4": {"anno_id": []}}))
    assert f"for {first}, give that as the truth" in problems(truth, prediction)[0].fix
    assert scores(first, prediction) == expected


def test_one_videos_or_one_expressions_own_folder_is_scored_alone(tmp_path):
    truth, prediction = mevis(tmp_path)
    for name, count in ("b", 4), ("b/2", 1):
        result = evaluate(truth, prediction / name)
        assert result.sequences == evaluate(truth, prediction, sequences=name).sequences
        assert (len(result.sequences), len(result.provenance.left_out)) == (count, 8 - count)
    shutil.rmtree(prediction / "b/1")
    assert {each.sequence for each in problems(truth, prediction / "b")} == {"b/1"}


def test_one_annotators_folder_is_not_scored_as_semi_supervised(tmp_path):
    truth, prediction = layouts.ref_davis(tmp_path)
    save(truth / "Annotations/480p", {"a": PREDICTION[1:], "b": PREDICTION[1:]})
    result = evaluate(truth, prediction / "anno_2")
    assert result.groups == {"anno_2": evaluate(truth, prediction).groups["anno_2"]}
    assert result.headline == {"J&F": result.groups["anno_2"].j_and_f}
    assert "anno_2 alone" in result.notes[0]
    assert evaluate(truth, prediction, sequences=["anno_0/a", "anno_1/a"]).headline == {"J&F": None}


@pytest.mark.parametrize("protocol", [None, "referring"])
@pytest.mark.parametrize("folder", ["Annotations", "Annotations_unsupervised"])
def test_folders_of_expressions_are_not_scored_against_bare_label_maps(tmp_path, folder, protocol):
    _, prediction = mevis(tmp_path / "mevis")
    truth = save(tmp_path / "davis" / folder, {"a": TRUTH, "b": TRUTH})
    assert all("a folder for each expression" in each.cause for each in problems(truth, prediction, protocol))


def test_videos_that_are_numbered_are_not_taken_for_expressions(tmp_path):
    masks = save(tmp_path / "masks", dict.fromkeys("01234", TRUTH[1:]))
    assert scores(masks, masks, sequences="4")[0] == "davis2017"


def test_youtube_vos_and_its_expressions_share_a_root(tmp_path):
    """The older list of the validation videos has the test videos too."""
    truth, tracks = layouts.youtube_vos(tmp_path)
    expected = scores(truth, tracks)
    split = shutil.move(truth, tmp_path / "root/valid")
    stems = [each.stem for each in sorted(tracks.glob("a/*"))]
    entry = {"frames": stems, "expressions": {"0": {"exp": "a box", "obj_id": "2"}}}
    for name, videos in ("valid", "ab"), ("test", "b"):
        document = {"videos": dict.fromkeys(videos, entry)}
        write_json(tmp_path / f"root/meta_expressions/{name}/meta_expressions.json", document)
    layouts.save_binary(tmp_path / "referred/a/0", PREDICTION == 2, stems)
    for path in (split.parent, split, split / "Annotations"):
        assert scores(path, tracks) == expected
        assert [each.j.values for each in evaluate(path, tmp_path / "referred").objects] == [
            layouts.j_values([2])
        ]


def test_a_protocol_that_the_metadata_does_not_fit_is_refused_as_such(tmp_path):
    (found,) = problems(*mevis(tmp_path), "revos")
    assert (found.reason, found.cause) == (Reason.BAD_OPTION, "this is not revos's metadata")


@pytest.mark.parametrize("layout", [mevis, layouts.ref_davis])
def test_a_videos_tags_are_those_of_all_its_sequences(tmp_path, layout):
    truth, prediction = layout(tmp_path)
    write(truth / "db_info.yaml", "sequences: [{name: a, attributes: [FM]}, {name: b, attributes: [OV]}]")
    for given in (None, write(tmp_path / "tags.csv", "a,FM\nb,OV\n")):
        result = evaluate(truth, prediction, attributes=given, measures="J")
        assert result.tags == {each.name: ("FM" if each.video == "a" else "OV",) for each in result.sequences}


def test_a_warning_that_many_sequences_share_stands_once(tmp_path):
    truth, prediction = layouts.mevis_v2(tmp_path)
    for file in prediction.rglob("00001.png"):
        write(file, encoded(PREDICTION[1] * 100))
    (warning,) = evaluate(truth, prediction, measures="J").warnings
    assert warning.startswith("a/0, a/1, a/2, a/3, b/0 and 3 more: the prediction is soft")


@pytest.mark.parametrize("layout", layouts.LAYOUTS.values())
def test_arrays_and_stacks_with_a_mask_for_each_true_frame_score_as_their_files(tmp_path, layout):
    truth, prediction = layout(tmp_path)
    expected, arrays = scores(truth, prediction), {}
    for folder in {each.parent for each in prediction.rglob("*.png")}:
        masks = np.stack([np.asarray(Image.open(each)) for each in sorted(folder.iterdir())])
        arrays[folder.relative_to(prediction).as_posix()] = masks
        shutil.rmtree(folder)
        np.save(folder, masks)
    assert scores(truth, arrays) == scores(truth, prediction) == expected


def test_metadata_beside_annotations_counts_whatever_their_folders_are_called(tmp_path):
    expressions = [{"obj_id": 2, "exp_id": 0, "exp_text": "a box"}]
    write_json(
        tmp_path / "t/meta_expressions.json",
        {"videos": {"a": {"source": "mose", "expressions": expressions}}},
    )
    truth = save(tmp_path / "t/Annotations", {"mose_a_2": (TRUTH == 2).astype(np.uint8)})
    layouts.save_binary(tmp_path / "p/mose_a_2/0", PREDICTION == 2, "01234")
    assert evaluate(truth, tmp_path / "p").objects[0].j.values == layouts.j_values([2])
