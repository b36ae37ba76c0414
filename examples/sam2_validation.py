"""SAM 2 on DAVIS, scored as it runs: python sam2_validation.py DAVIS [VIDEO...]

It needs `pip install torch torchvision transformers`, and downloads a model of 160 MB.
Without a GPU, name a video.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import Sam2VideoModel, Sam2VideoProcessor

import vosmeter

MODEL = "facebook/sam2.1-hiera-tiny"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def validate(model, processor, client, davis, name):
    truths = [np.array(Image.open(path)) for path in sorted(davis.glob(f"Annotations/480p/{name}/*.png"))]
    frames = [Image.open(path).convert("RGB") for path in sorted(davis.glob(f"JPEGImages/480p/{name}/*.jpg"))]
    session = processor.init_video_session(video=frames, inference_device=DEVICE)
    ids = np.setdiff1d(truths[0], [0, 255]).tolist()
    processor.add_inputs_to_inference_session(
        session, 0, ids, input_masks=[truths[0] == each for each in ids]
    )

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
    processor = Sam2VideoProcessor.from_pretrained(MODEL)
    with vosmeter.embedded() as client:  # or vosmeter.connect("scorer:50051")
        result = vosmeter.Result.of(validate(model, processor, client, Path(davis), name) for name in names)
    print(result)
    return result


if __name__ == "__main__":
    main(*sys.argv[1:])
