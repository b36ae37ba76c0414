"""Streams that cost a server much time or memory, as real clients can send them."""

import contextlib
import functools
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np

import vosmeter
from tests.support.streams import Request, config, converse, finish, raw, reason_of
from vosmeter.clips import Clip
from vosmeter_common.masks.arrays import label_map
from vosmeter_common.stream import Frame


def noise(height=800, width=1920, objects=100):
    """An untrained model's masks, whose T takes minutes a frame. Returns the frames and their options."""
    rng = np.random.default_rng(0)
    # Each object is speckled within a tile of its own, and so has one long, ragged contour.
    rows, columns = np.indices((height, width))
    tiles = (rows * 10 // height * 10 + columns * 10 // width) % objects + 1
    masks = [label_map((tiles * (rng.random(tiles.shape) < 0.62)).astype(np.uint8)) for _ in range(4)]
    return [Frame(number, masks[number % 4], masks[0]) for number in range(12)], {}


def many_ids(height=4320, width=8192, ids=1024):
    """Objects that each span the frame, under a wide tolerance. Returns the frames and their options."""
    rng, masks = np.random.default_rng(0), []
    for _ in range(2):
        labels = np.zeros(height * width, np.uint16)
        labels[rng.integers(labels.size, size=200 * ids)] = np.arange(200 * ids) % ids + 1
        masks.append(label_map(labels.reshape(height, width)))
    return [Frame(number, *masks) for number in range(2)], {"measures": "J,F", "tolerance": 0.05}


COSTLY = {"noise with 100 objects at 1920×800": noise, "8K frames with 1,024 ids": many_ids}


@contextlib.contextmanager
def streaming(address, masks, streams=2, **connection):
    """Keeps streams of these masks open, and hangs up at the end."""
    frames, options = masks
    with vosmeter.connect(address, **connection) as client:
        for _ in range(streams):
            client.sequence("costly", protocol="all-frames", **options)._stream.send(frames)
        yield


@functools.cache
def _clip_at_4k():
    clip = Clip("4k", frames=6, height=2160, width=3840, objects=3)
    return [(label_map(prediction), label_map(truth)) for prediction, truth in clip], next(iter(clip))[1]


def _scored_at_4k(client, order):
    masks, _ = _clip_at_4k()
    with client.sequence("4k") as sequence:
        for number in order:
            sequence.add_frames([Frame(number, *masks[number % len(masks)])])
    return sequence.result


def _at_once(streams, stream):
    with ThreadPoolExecutor(streams) as threads:
        return list(threads.map(lambda _: stream(), range(streams)))


@functools.cache
def _in_order(count):
    with vosmeter.embedded() as client:
        return _scored_at_4k(client, range(count))


def even_frames_first(address, streams=8, count=400):
    """Streams of 4K masks, of which half wait for their neighbours. Returns how many were scored."""

    def stream():
        with vosmeter.connect(address) as client:
            return _scored_at_4k(client, [*range(0, count, 2), *range(1, count, 2)])

    assert [_in_order(count)] * streams == _at_once(streams, stream)
    return streams


def raw_batches(address, streams=24, batches=3, frames=4, may_be_refused=False):
    """Streams of 4K masks without compression, in batches just under the limit of a message. Likewise."""
    masks = {"label_map": {"mask": raw(_clip_at_4k()[1])}}
    listed = [{"number": each, "prediction": masks, "truth": masks} for each in range(batches * frames)]
    requests = [
        config(measures=["MEASURE_J", "MEASURE_F"]),
        *(Request(batch={"frames": listed[each::batches]}) for each in range(batches)),
        finish(len(listed)),
    ]

    def stream():
        with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
            responses, made = converse(channel, requests)
        if may_be_refused and reason_of(made) == "overloaded":
            return 0
        assert made.code() is grpc.StatusCode.OK, made.details()
        assert [each.mean for each in responses[-1].summary.result.measures] == [1, 1]
        return 1

    return sum(_at_once(streams, stream))


LARGE = {"4K masks, even frames first": even_frames_first, "raw 4K batches": raw_batches}
