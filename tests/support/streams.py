"""Small sequences, and the protocol spoken without the SDK."""

import queue

import grpc
import numpy as np

from tests.support.masks import random_labels
from vosmeter_common.wire.v1 import masks_pb2, scorer_pb2, scorer_pb2_grpc

Request = scorer_pb2.ScoreSequenceRequest


def square(value=1, at=4, size=12, shape=(32, 40)):
    labels = np.zeros(shape, np.uint16 if value > 255 else np.uint8)
    labels[at : at + size, at : at + size] = value
    return labels


def random_frames(seed, count=12, ids=(1, 2, 3)):
    """Pairs of prediction and truth, where the first truth shows every id."""
    rng = np.random.default_rng(seed)
    frames = [(random_labels(rng, 48, 70, ids), random_labels(rng, 48, 70, ids)) for _ in range(count)]
    frames[0][1][0, : len(ids)] = ids
    return frames


def scored(client, frames, /, order=None, **options):
    """The result of a list of (prediction, truth), or of a dict of those by frame number."""
    frames = frames if isinstance(frames, dict) else dict(enumerate(frames))
    with client.sequence("clip", **options) as sequence:
        for number in frames if order is None else order:
            sequence.add(number, *frames[number])
    return sequence.result


def raw(labels):
    height, width = labels.shape
    grid = {"height_pixels": height, "width_pixels": width, "bytes_per_label": labels.itemsize}
    return masks_pb2.Mask(raw=masks_pb2.RawLabels(labels=labels.tobytes(), **grid))


def config(name="clip", **fields):
    return Request(config=scorer_pb2.SequenceConfig(name=name, **fields))


def frame(number, prediction=None, truth=None):
    """A batch of one frame; both masks default to a square."""
    masks = [{"label_map": {"mask": raw(square()) if each is None else each}} for each in (prediction, truth)]
    return Request(batch={"frames": [{"number": number, "prediction": masks[0], "truth": masks[1]}]})


def finish(frames_sent):
    return Request(finish=scorer_pb2.Finish(frames_sent=frames_sent))


def with_long_answers():
    """Requests whose answers overfill any window of a client that does not read."""
    many = raw(np.arange(1, 201, dtype=np.uint8)[None])
    yield config(measures=["MEASURE_J"])
    yield from (frame(number, many, many) for number in range(5_000))


def call(channel, requests):
    return scorer_pb2_grpc.ScorerServiceStub(channel).ScoreSequence(iter(requests), timeout=120)


def held_open(channel):
    """A call whose first frame has been answered, and the queue that feeds it."""
    requests = queue.SimpleQueue()
    made = call(channel, iter(requests.get, None))
    for request in (config(), frame(0)):
        requests.put(request)
    next(made)
    return made, requests


def converse(channel, requests):
    """The responses, and the call with its status."""
    responses, made = [], call(channel, requests)
    try:
        for response in made:
            responses.append(response)
    except grpc.RpcError:
        pass
    return responses, made


def reason_of(made):
    return dict(made.trailing_metadata()).get("vosmeter-reason")
