"""SAM 2 on DAVIS, scored as it runs: python sam2_validation.py DAVIS [VIDEO...]

It needs `pip install torch transformers`, and downloads a model of 160 MB. Without a GPU, name a video.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import Sam2VideoInferenceSession, Sam2VideoModel

import vosmeter

MODEL = "facebook/sam2.1-hiera-tiny"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MEAN, STD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


def start_session(paths, prompt, side):
    """The video and its first frame's masks, as Sam2VideoProcessor prepares them. That needs torchvision."""
    images = [Image.open(path).convert("RGB").resize((side, side), Image.BILINEAR) for path in paths]
    video = ((torch.from_numpy(np.stack(images)) / 255 - MEAN) / STD).permute(0, 3, 1, 2)
    session = Sam2VideoInferenceSession(video, *prompt.shape, DEVICE, DEVICE, dtype=torch.float32)
    for object_id in np.setdiff1d(prompt, [0, 255]).tolist():
        mask = torch.from_numpy(prompt == object_id).float()[None, None]
        mask = torch.nn.functional.interpolate(mask, (side, side), mode="bilinear", antialias=True) >= 0.5
        session.add_mask_inputs(session.obj_id_to_idx(object_id), 0, mask)
        session.obj_with_new_inputs.append(object_id)
    return session


def validate(model, client, davis, name):
    truths = [np.array(Image.open(path)) for path in sorted(davis.glob(f"Annotations/480p/{name}/*.png"))]
    frames = sorted(davis.glob(f"JPEGImages/480p/{name}/*.jpg"))
    session = start_session(frames, truths[0], model.config.image_size)

    # The logits are 256×256, whatever the video's size. resize=True scales them to the truth, as SAM 2 does.
    with client.sequence(name, protocol="davis2017", resize=True) as sequence:
        for output in model.propagate_in_video_iterator(session, start_frame_idx=0):
            # Returns at once, so the model works on the next frame while this one is scored.
            number = output.frame_idx
            sequence.add_logits(number, output.pred_masks, ids=output.object_ids, truth=truths[number])
    return sequence.result


def main(davis, *names):
    names = names or Path(davis, "ImageSets/2017/val.txt").read_text().split()
    model = Sam2VideoModel.from_pretrained(MODEL).to(DEVICE)
    with vosmeter.embedded() as client:  # or vosmeter.connect("scorer:50051")
        result = vosmeter.Result.of([validate(model, client, Path(davis), name) for name in names])
    print(result)
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
