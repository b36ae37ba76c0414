"""Today's benchmarks as hosted data sets, visible and hidden."""

import pytest

import vosmeter
from tests.cluster.clips import config_file
from tests.protocols import layouts
from tests.support.cli import run_cli
from tests.support.servers import Server
from vosmeter.reports.leaderboard import leaderboard_rows
from vosmeter_common.tokens import Caller, Role, add_token

STEMS = list("edcba")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmarks")
    for name, layout in layouts.LAYOUTS.items():
        layout(folder / name)
    layouts.mevis(folder / "referring", videos=["UVO/a", "b"], stems=STEMS)
    meta = folder / "youtube-vos/truth/meta.json"
    layouts.edit_json(meta, lambda each: each["videos"]["a"]["objects"]["2"].update(category="others"))
    return folder


@pytest.fixture(scope="module")
def host(root):
    token = add_token(root / "tokens.txt", Caller("red", Role.PARTICIPANT))
    datasets = {}
    for name in layouts.LAYOUTS:
        datasets[name] = {"path": root / name / "truth", "protocol": name}
        datasets[f"hidden-{name}"] = datasets[name] | {"hidden": True, "decimals": 6}
    config = config_file(root, datasets=datasets, tokens=root / "tokens.txt")
    with Server("--config", config) as server, vosmeter.connect(server.address, token=token) as client:
        yield client, ["--server", server.address, "--token", token]


@pytest.mark.parametrize("name", layouts.LAYOUTS)
def test_a_hidden_run_gives_the_figures_and_groups_of_eval(root, host, name):
    client, options = host
    prediction = root / name / ("results.json" if name == "referring" else "prediction")
    done = run_cli("submit", prediction, "--dataset", f"hidden-{name}", "--run", name, *options)
    assert done.returncode == 0, done.stderr
    expected = vosmeter.evaluate(root / name / "truth", prediction)
    result = client.run(name, dataset=f"hidden-{name}").result()
    assert result.all_means == pytest.approx(expected.all_means, abs=6e-7)
    assert (result.notes, result.warnings) == (expected.notes, ())
    board = client.leaderboard(f"hidden-{name}")
    assert board[0].headline == result.headline
    columns = [each.replace("_", " ") for each in leaderboard_rows(board)[0]]
    assert len(set(columns)) == len(columns)


@pytest.mark.parametrize("name", ["youtube-vos", "referring"])
def test_a_visible_run_is_the_result_of_eval(root, host, name):
    client, options = host
    done = run_cli("submit", root / name / "prediction", "--dataset", name, "--run", f"open-{name}", *options)
    assert done.returncode == 0, done.stderr
    result = client.run(f"open-{name}", dataset=name).result()
    expected = vosmeter.evaluate(root / name / "truth", root / name / "prediction")
    assert (result.objects, result.warnings) == (expected.objects, expected.warnings)
    assert [each.video for each in result.sequences] == [each.video for each in expected.sequences]


def test_an_expression_is_its_own_prompt_and_a_hidden_manifest_does_not_tell_which_have_no_target(host):
    client, _ = host
    entry = client.manifest("referring").sequences["UVO/a/2"]
    assert (entry.video, entry.text, entry.frame_names) == ("UVO/a", "=the boxes <b>[1, 2]", tuple(STEMS))
    assert client.manifest("mevis-v2").sequences["a/3"].groups == ("no-target",)
    assert client.manifest("ref-davis").sequences["anno_1/a"].groups == ("anno_1",)
    hidden = client.manifest("hidden-mevis-v2").sequences
    assert {(each.ids, each.groups, each.height, each.frames) for each in hidden.values()} == {
        ((1,), (), 24, (0, 1, 2, 3, 4))
    }
    for dataset in ("mevis-v2", "hidden-mevis-v2"):
        assert client.prompts(dataset, "a/3") == {0: {1: "=the boxes <b>[]"}}
