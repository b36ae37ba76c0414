"""A validation loop around a SAM 2-style predictor: python sam2_validation.py [HOST:PORT]

Without an address it scores in this process. For the real model, use build_sam2_video_predictor(...) in place
of StandInPredictor, and give init_state the folder of the video's frames.
"""

import sys
from dataclasses import dataclass, field

import numpy as np

import vosmeter
from vosmeter.clips import Clip

VIDEOS = [
    Clip("steady", seed=1, frames=20, objects=1, error=0.03),
    Clip("crowded", seed=2, frames=20, objects=3, error=0.2),
]


@dataclass
class State:
    guesses: list[np.ndarray]
    ids: list[int] = field(default_factory=list)
    prompt_frame: int = 0


class StandInPredictor:
    """Has SAM 2's calls and shapes, and answers with the clip's made-up predictions."""

    def init_state(self, video_path):
        return State([prediction for prediction, _ in video_path])

    def add_new_mask(self, inference_state, frame_idx, obj_id, mask):
        inference_state.ids.append(obj_id)
        inference_state.prompt_frame = frame_idx
        guess = inference_state.guesses[frame_idx]
        guess[guess == obj_id] = 0
        guess[mask] = obj_id

    def propagate_in_video(self, inference_state, reverse=False):
        """Yields the position, the ids and logits of shape (N, 1, H, W), from the prompt's frame on."""
        start, ids, guesses = inference_state.prompt_frame, inference_state.ids, inference_state.guesses
        for position in range(start, -1, -1) if reverse else range(start, len(guesses)):
            inside = guesses[position] == np.reshape(ids, (-1, 1, 1, 1))
            yield position, ids, np.where(inside, np.float32(8), np.float32(-8))


def validate(predictor, client, video):
    truths = [truth for _, truth in video]
    state = predictor.init_state(video)
    middle = len(truths) // 2
    for object_id in np.setdiff1d(truths[middle], [0]).tolist():
        predictor.add_new_mask(state, frame_idx=middle, obj_id=object_id, mask=truths[middle] == object_id)

    # The DAVIS protocols take the first frame for the prompt. Here it is the middle one.
    with client.sequence(video.name, protocol="all-frames", frames=len(truths)) as sequence:
        for reverse in (False, True):  # both passes yield the prompt's frame, which counts once
            for position, ids, logits in predictor.propagate_in_video(state, reverse=reverse):
                # Returns at once, so the model works on the next frame while this one is scored.
                sequence.add_logits(position, logits, ids=ids, truth=truths[position])
    return sequence.result


def main(address=None):
    predictor = StandInPredictor()
    with vosmeter.connect(address) if address else vosmeter.embedded() as client:
        result = vosmeter.Result.of([validate(predictor, client, video) for video in VIDEOS])
    for name, value in result.flatten("val/").items():  # as wandb.log or add_scalar takes them
        print(f"{name} {value:.6f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
