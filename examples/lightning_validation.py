"""VosMetric in Lightning, on one device or many: python lightning_validation.py [DEVICES [cpu|gpu]]

It needs `pip install lightning`. A one-layer network learns to segment generated clips.
"""

import sys

import lightning
import numpy as np
import torch

from vosmeter.clips import Clip
from vosmeter.metric import VosMetric

OBJECTS = 2


def videos(seeds):
    """Each one's name, its frames as (T, channels, H, W), and its truth as (T, H, W)."""
    for seed in seeds:
        rough, truth = torch.from_numpy(np.stack(list(Clip("", seed, 8, 96, 128, OBJECTS)), axis=1)).long()
        yield f"video-{seed}", torch.eye(OBJECTS + 1)[rough].permute(0, 3, 1, 2), truth


class Segmenter(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.network = torch.nn.Conv2d(OBJECTS + 1, OBJECTS + 1, 5, padding="same")
        self.metric = VosMetric("davis2017", measures="J,F")

    def forward(self, frames):
        """Logits of the shape (B, T, background and objects, H, W)."""
        return self.network(frames.flatten(0, 1)).unflatten(0, frames.shape[:2])

    def training_step(self, batch):
        _, frames, truth = batch
        return torch.nn.functional.cross_entropy(self(frames).transpose(1, 2), truth)

    def validation_step(self, batch):
        names, frames, truth = batch
        # By their names, the videos that the sampler repeats to fill the ranks count once.
        self.metric.update(self(frames).argmax(2), truth, names=names)

    def on_validation_epoch_end(self):
        # Both gather from all ranks, so every rank calls them.
        self.log_dict({f"val/{name}": value for name, value in self.metric.compute().items()}, sync_dist=True)
        self.result = self.metric.result()
        self.metric.reset()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=0.03)


def main(devices=1, accelerator="auto"):
    lightning.seed_everything(0)
    model = Segmenter()
    trainer = lightning.Trainer(
        accelerator=accelerator,
        devices=int(devices),
        max_epochs=2,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    train, validation = (torch.utils.data.DataLoader(list(videos(each))) for each in (range(8), range(8, 13)))
    trainer.fit(model, train, validation)
    if trainer.is_global_zero:
        print(model.result)
    return model


if __name__ == "__main__":
    main(*sys.argv[1:])
