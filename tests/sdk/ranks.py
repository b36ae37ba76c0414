"""Validation on two ranks, as a program: `python -m tests.sdk.ranks plain|lightning FOLDER`.

Each rank writes what its metric gave into FOLDER, where `truth` and `prediction` get the masks as PNG files.
"""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image

import vosmeter
from tests.support.programs import ROOT
from vosmeter.clips import Clip
from vosmeter.metric import VosMetric

CLIPS = [Clip(f"clip-{seed}", seed, 5, 48, 64, objects=1 + seed % 2, error=seed / 8) for seed in range(5)]


def report(folder, rank, result, **more):
    (folder / f"rank-{rank}.json").write_text(json.dumps({"result": result.to_dict(), **more}))


def plain_rank(rank, metric, folder):
    torch.distributed.init_process_group("gloo", (folder / "meeting").as_uri(), rank=rank, world_size=2)
    videos = [(clip.name, *np.stack(list(clip), axis=1)) for clip in CLIPS]
    sampler = torch.utils.data.DistributedSampler(videos)
    for names, prediction, truth in torch.utils.data.DataLoader(videos, 2, sampler=sampler):
        metric.update(prediction, truth, names=names)
    figures, result = {name: each.item() for name, each in metric.compute().items()}, metric.result()
    metric.reset()
    if rank == 1:  # and the other rank has no video
        metric.update(prediction, truth, names=["alone"])
    try:
        metric.update(prediction, truth)
    except vosmeter.InvalidInputError as error:
        alone = [each.name for each in metric.result().sequences]
        report(folder, rank, result, figures=figures, alone=alone, without_names=str(error))
    torch.distributed.destroy_process_group()


def plain(folder):
    for clip in CLIPS:
        clip.save(folder / "truth", folder / "prediction")
    torch.multiprocessing.spawn(plain_rank, (VosMetric("davis2017"), folder), nprocs=2)


def lightning(folder):
    example = runpy.run_path(str(ROOT / "examples/lightning_validation.py"))
    model = example["main"](2, "cpu")
    figures = {name.removeprefix("val/"): each.item() for name, each in model.trainer.logged_metrics.items()}
    report(folder, model.global_rank, model.result, figures=figures)
    for name, frames, truth in example["videos"](range(8, 13)) if model.global_rank == 0 else ():
        for side, clip in ("truth", truth), ("prediction", model(frames[None])[0].argmax(1)):
            (folder / side / name).mkdir(parents=True)
            for number, labels in enumerate(clip.byte().numpy()):
                Image.fromarray(labels).save(folder / side / name / f"{number:05}.png")


if __name__ == "__main__":
    {"plain": plain, "lightning": lightning}[sys.argv[1]](Path(sys.argv[2]))
