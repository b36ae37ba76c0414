"""The manual's Python fragments, run as they are written, and its links."""

import re
import runpy
import shlex
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import vosmeter
from tests.sdk.test_model_output import import_torch
from tests.support.cli import VOSMETER, run_cli
from tests.support.data import DATA, needs_data
from tests.support.programs import ROOT, output_of, replaced
from tests.support.servers import Server
from vosmeter.clips import Clip
from vosmeter_common.wire.status import status_of

CLIP = Clip("bear", frames=6, height=96, width=128)
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def code_of(page, language="python"):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))


def names_after(code, **given):
    exec(code, given)
    return SimpleNamespace(**given)


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """The clip's result. Its files are in the working folder."""
    monkeypatch.chdir(tmp_path)
    CLIP.save("DAVIS/Annotations/480p", "results")
    return vosmeter.evaluate("DAVIS", "results")


def test_the_readme(expected, capsys):
    predictor = runpy.run_path(ROOT / "tests/examples/released/sam2_validation.py")["StandInPredictor"]()
    state, truth = predictor.init_state(CLIP), [each for _, each in CLIP]
    for object_id in (1, 2):
        predictor.add_new_mask(state, frame_idx=0, obj_id=object_id, mask=truth[0] == object_id)
    names_after(code_of("README.md"), predictor=predictor, state=state, truth=truth)
    printed = list(map(float, capsys.readouterr().out.split()))
    assert printed == [expected.j_and_f, expected.j.mean, expected.f.mean, expected.t.mean]


def test_the_sdk_page(capsys):
    names_after(code_of("docs/sdk.md"))
    predictions, truths = zip(*Clip("bear"), strict=True)
    expected = vosmeter.evaluate({"bear": list(truths)}, {"bear": list(predictions)}, "davis2017")
    guess, truth = predictions[-1] == 1, truths[-1] == 1
    first_line, summary = capsys.readouterr().out.split("\n", 1)
    assert list(map(float, first_line.split())) == [
        (guess & truth).sum() / (guess | truth).sum(),
        expected.j.mean,
    ]
    assert f"J&F {expected.j_and_f:.3f}" in summary


def test_the_results_page(tmp_path, expected):
    (tmp_path / "osvos.json").write_text(expected.to_json())
    logged = {}
    wandb = SimpleNamespace(log=lambda scalars, step: logged.update(scalars))
    names = names_after(code_of("docs/results.md"), vosmeter=vosmeter, wandb=wandb, step=0)
    assert names.worst.j.mean == min(each.j.mean for each in expected.objects)
    assert logged["val/J&F"] == expected.j_and_f


def test_the_analysis_page(tmp_path, expected, capsys):
    CLIP.save("DAVIS/Annotations/480p", "masks")
    (tmp_path / "main.json").write_text(expected.to_json())
    (tmp_path / "tags.csv").write_text("bear,OCC\n")
    names_after(code_of("docs/analysis.md"), vosmeter=vosmeter)
    assert rf"branch & \textbf{{{100 * expected.j_and_f:.1f}}}" in capsys.readouterr().out


def test_the_guide_to_the_paper(tmp_path, expected):
    for name, error in ("baseline", 0.5), ("ours", CLIP.error):
        replace(CLIP, error=error).save("DAVIS/Annotations/480p", f"masks/davis/{name}")
        replace(CLIP, error=error, name="7_cut_onion").save("VOST/Annotations", f"masks/vost/{name}")
    for each in tmp_path.glob("**/7_cut_onion/*.png"):
        each.rename(each.with_name(f"frame{each.name}"))
    page = "docs/guides/write-the-paper.md"
    output_of("bash", "-ec", f'vosmeter() {{ {shlex.join(VOSMETER)} "$@"; }}\n{code_of(page, "sh")}')
    table = (tmp_path / "table.tex").read_text()
    assert rf"\textbf{{Ours}} & \textbf{{{100 * expected.j_and_f:.1f}}}" in table and r"J\_last" in table
    assert (names_after(code_of(page)).most_improved["J&F/change"] > 0).all()


def test_the_guide_to_training(expected):
    torch, _ = import_torch(), pytest.importorskip("torchmetrics")
    prediction, truth = torch.from_numpy(np.stack(list(CLIP), axis=1))[:, None]
    logits = [torch.stack([labels == 1, labels == 2])[:, None].float() - 0.5 for labels in prediction[0]]
    outputs = [
        SimpleNamespace(frame_idx=n, pred_masks=each, object_ids=[1, 2]) for n, each in enumerate(logits)
    ]
    names = names_after(
        code_of("docs/guides/validate-while-training.md"),
        prediction=prediction,
        truth=truth,
        truths=truth[0],
        device="cpu",
        session=None,
        loader=[(["bear"], None, truth)],
        model=lambda _: prediction,
        sam2=SimpleNamespace(propagate_in_video_iterator=lambda *_, **__: outputs),
    )
    assert names.figures["J&F"] == names.scalars["val/J&F"] == expected.j_and_f and names.reward.shape == (1,)


def test_the_runs_page(expected, capsys):
    def predict(name, prompts):
        assert (name, list(prompts[0])) == ("bear", [1, 2])
        return enumerate(each for each, _ in CLIP)

    with Server("--dataset", "davis2017-val=DAVIS") as server:
        code = replaced(code_of("docs/runs.md"), {"scorer:50051": server.address})
        names_after(code, vosmeter=vosmeter, rank=0, world=1, predict=predict)
    assert f"J&F {expected.j_and_f:.3f}" in capsys.readouterr().out


def test_the_guide_to_a_challenge(tmp_path, expected):
    page = "docs/guides/host-a-challenge.md"
    (tmp_path / "DAVIS/Annotations/480p").rename("test-truth")
    (tmp_path / "vosmeter.yaml").write_text(re.sub("tls_.*", "", code_of(page, "yaml")))
    making_tokens, using, rest = code_of(page, "sh").partition("export ")
    define = f'vosmeter() {{ {shlex.join(VOSMETER)} "$@"; }}\n'
    output_of("bash", "-ec", define + making_tokens)
    with Server("--config", "vosmeter.yaml") as server:
        output_of("bash", "-ec", define + using + rest.replace("scorer:50051", server.address))
    assert vosmeter.Result.load("first.json").objects == expected.objects
    assert f"{expected.j_and_f:.3f}" in (tmp_path / "leaderboard.html").read_text("utf-8")


def test_the_protocol_page_gives_each_reason_its_status_and_class():
    rows = re.findall(r"\| `([A-Z_]+)` \| (.*) \| `(\w+)` \|", (ROOT / "docs/grpc.md").read_text("utf-8"))
    listed = {each.strip("`"): (code, error) for code, reasons, error in rows for each in reasons.split(", ")}
    errors = {each.value: each.error(vosmeter.Problem(each, "cause")) for each in vosmeter.Reason}
    assert listed == {name: (status_of(each)[0].name, type(each).__name__) for name, each in errors.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_report_page(tmp_path, expected):
    replace(CLIP, error=0.3).save("DAVIS/Annotations/480p", "main")
    (tmp_path / "main.json").write_text(vosmeter.evaluate("DAVIS", "main").to_json())
    names = names_after(code_of("docs/report.md"))
    assert names.figure.size == Image.open("figure.png").size
    assert 'id="masks-1"' in (tmp_path / "change.html").read_text("utf-8")
    assert (tmp_path / "clip.mp4").exists()


def test_the_guide_to_scoring(tmp_path, expected, capsys):
    page = "docs/guides/score-a-benchmark.md"
    commands = re.findall(r"^vosmeter .*", (ROOT / page).read_text("utf-8"), re.MULTILINE)
    for command in commands:
        done = run_cli(*shlex.split(command, comments=True)[1:])
        assert done.returncode == 0, done.stderr
    assert vosmeter.Result.load("result.json").summary == expected.summary
    assert (tmp_path / "report.html").exists() and (tmp_path / "official/scores.txt").exists()
    names_after(code_of(page))
    assert capsys.readouterr().out == f"{expected.headline}\n"


@needs_data
def test_the_readme_shows_real_output():
    (shown,) = re.findall(r"```text\n\.\.\.\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert run_cli("eval", DATA / "davis2017-val.zip", DATA / "osvos-davis2017.zip").stdout.endswith(shown)
