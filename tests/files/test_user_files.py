"""Each input of tests/cases/user_files.py gives the result that is stated there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import vosmeter
from tests.files.outcomes import problems
from tests.support.cli import run_here
from tests.support.servers import Server
from vosmeter import Reason

HOSTED = [
    "palette-reordered",
    "one-sequence-in-bmp",
    "one-colour",
    "masks-in-a-subfolder",
    "truth-against-itself",
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    script = Path(__file__).parents[1] / "cases/user_files.py"
    subprocess.run([sys.executable, script, folder], check=True, capture_output=True)
    return folder


def pair(cases, name):
    return cases / name / "truth", cases / name / "prediction"


@pytest.mark.parametrize(
    ("name", "refusal", "options", "j", "sequences"),
    [
        ("palette-reordered", None, {}, 0.885, 1),
        ("soft-under-a-palette", (Reason.NOT_LABELS, "prediction"), {"threshold": 0.5}, 0.902, 1),
        ("one-sequence-in-bmp", None, {}, 0.621, 2),
        ("one-colour", None, {}, 0.903, 1),
        ("truth-with-a-soft-rim", (Reason.NOT_LABELS, "truth"), {"threshold": 0.5}, 1, 1),
        ("masks-in-a-subfolder", None, {}, 0.903, 2),
        ("truth-against-itself", None, {}, 1, 1),
        ("merged-against-labels", (Reason.MERGED_OBJECTS, "prediction"), {"protocol": "davis2016"}, 0.891, 1),
    ],
)
def test_a_case_has_its_j(cases, client, name, refusal, options, j, sequences):
    if refusal:
        first = problems(*pair(cases, name), client=client)[0]
        ((option, value),) = options.items()
        assert (first.reason, first.side) == refusal
        assert f"{option}={json.dumps(value)}" in first.fix
    result = vosmeter.evaluate(*pair(cases, name), client=client, **options)
    assert (round(result.j.mean, 3), len(result.sequences)) == (j, sequences)


def test_hosted_truth_and_submit_read_the_cases_as_eval_does(cases):
    with (
        Server(*(f"--dataset={name}={cases / name / 'truth'}" for name in HOSTED)) as server,
        vosmeter.connect(server.address) as client,
    ):
        for name in HOSTED:
            truth, prediction = pair(cases, name)
            options = prediction, "--dataset", name, "--server", server.address
            assert run_here("check", *options).exit_code == 0
            done = run_here("submit", *options, "--run", name)
            assert done.exit_code == 0, done.output
            assert (
                client.run(name, dataset=name).result().objects
                == vosmeter.evaluate(truth, prediction).objects
            )


@pytest.mark.parametrize(
    ("name", "words"), [("palette-reordered", "misread"), ("black-on-white", "background")]
)
def test_a_case_has_its_warning(cases, name, words):
    (warning,) = vosmeter.evaluate(*pair(cases, name)).warnings
    assert words in warning


@pytest.mark.parametrize("name", ["palette-reordered", "truth-against-itself"])
def test_flicker_finds_two_objects_and_no_event(cases, name):
    (sequence,) = vosmeter.flicker(cases / name / "prediction").sequences
    assert ([each.id for each in sequence.objects], sequence.events) == ([1, 2], ())


def test_one_folder_of_another_name_is_the_sequence_that_was_chosen(cases):
    folder = cases / "one-folder-of-another-name"
    result = vosmeter.evaluate(folder / "truth", folder / "a_mask", sequences="a")
    assert (round(result.j.mean, 3), result.provenance.left_out) == (0.903, ("b",))


def test_a_folder_for_each_frame_is_named(cases):
    folder = cases / "a-folder-a-frame/prediction"
    for arguments in [("flicker", folder), ("eval", folder, folder), ("flicker", folder.parent)]:
        done = run_here(*arguments)
        assert done.exit_code == 1 and "a folder for each frame" in done.output


def test_flicker_names_no_option_for_a_narrower_frame(cases):
    done = run_here("flicker", cases / "one-frame-narrower/prediction")
    assert done.exit_code == 1 and "159×120" in done.output and "at one size" in done.output
    assert " --" not in done.output
