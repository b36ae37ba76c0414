"""`make sam2`: the real SAM 2's raw output, through the example, scores exactly as its saved PNGs do."""

import io
import runpy
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import Sam2VideoModel, Sam2VideoProcessor

import vosmeter
from tests.support.cli import run_cli
from tests.support.data import DATA
from tests.support.programs import ROOT
from vosmeter.clips import Clip

FRAMES, NAME = 6, "car-shadow"


def frames():
    """Each picture with its truth: DAVIS's if it is there, or else two generated shapes."""
    if not DATA.is_dir():
        colours = np.uint8([[90, 140, 60], [230, 60, 40], [40, 70, 220]])
        return [(Image.fromarray(colours[truth]), truth) for _, truth in Clip(NAME, frames=FRAMES)]
    with zipfile.ZipFile(DATA / "davis2016-val.zip") as archive:

        def image(folder, name):
            return Image.open(io.BytesIO(archive.read(f"DAVIS/{folder}/480p/{NAME}/{name}")))

        return [
            (image("JPEGImages", f"{n:05}.jpg"), np.uint8(np.array(image("Annotations", f"{n:05}.png")) > 0))
            for n in range(FRAMES)
        ]


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def main(folder):
    for number, (picture, truth) in enumerate(frames()):
        save(picture, folder / f"DAVIS/JPEGImages/480p/{NAME}/{number:05}.jpg")
        save(Image.fromarray(truth), folder / f"DAVIS/Annotations/480p/{NAME}/{number:05}.png")

    example = runpy.run_path(str(ROOT / "examples/sam2_validation.py"))
    processor = Sam2VideoProcessor.from_pretrained(example["MODEL"])

    def save_masks(model, _, output):
        """As users do: the processor scales the logits, and a pixel goes to the highest above 0."""
        if isinstance(model, Sam2VideoModel):
            assert output.pred_masks.shape[1:] == (1, 256, 256)
            (logits,) = processor.post_process_masks([output.pred_masks], [truth.shape], binarize=False)
            highest, channels = logits[:, 0].cpu().max(0)
            labels = torch.tensor(output.object_ids)[channels] * (highest > 0)
            save(Image.fromarray(labels.byte().numpy()), folder / f"masks/{NAME}/{output.frame_idx:05}.png")

    with torch.nn.modules.module.register_module_forward_hook(save_masks):
        streamed = example["main"](folder / "DAVIS", NAME)
    done = run_cli("eval", "DAVIS", "masks", "--protocol", "davis2017", "--json", "-", cwd=folder)
    saved = vosmeter.Result.from_json(done.stdout)
    assert streamed.objects == saved.objects and streamed.j_and_f > 0.8
    print(f"The raw logits and the saved PNGs both give J {saved.j.mean!r} and F {saved.f.mean!r}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
