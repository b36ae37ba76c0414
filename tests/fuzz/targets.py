"""Each target turns any bytes into an input for one parser, and holds the outcome against an oracle."""

import functools
import io
import itertools
import json
import random
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path

import grpc
import numpy as np
from PIL import Image
from pycocotools import mask as coco

import vosmeter
from tests.protocols.layouts import LAYOUTS
from tests.support import png_writer, streams
from tests.support.masks import painted, shapes_of
from vosmeter._launch import local_server
from vosmeter_common.masks.decoding import decode
from vosmeter_common.masks.encodings import CocoRle, LabelMap, Png, Runs
from vosmeter_common.wire.responses import load_result
from vosmeter_common.wire.v1.masks_pb2 import Mask

RESOURCES = ExitStack()


def endless(data):
    """The fuzzer sees no coverage inside kernels, so it shortens its inputs: zeros would leave them dull."""
    return itertools.chain(data, map(random.Random(data).getrandbits, itertools.repeat(8)))


def decoded(mask):
    """The label map, or None for a refusal. Anything else that is raised is a finding."""
    try:
        found = decode(LabelMap(mask))
    except vosmeter.VosmeterError:
        return None
    shapes = found.readings.stored if found.readings else found.shapes
    labels = painted(shapes)
    assert shapes.digest() == shapes_of(labels).digest(), "the runs are not in their one canonical form"
    return labels


def png(data):
    take = functools.partial(next, endless(data))
    height, width, depth = 1 + take() % 6, 1 + take(), 1 << take() % 4
    colour_type, damage = (png_writer.GREY, png_writer.PALETTE)[take() % 2], take() % 16
    size, scanlines = (width * depth + 7) // 8, bytearray()
    for _ in range(height):
        row = bytearray([take() % (5 if damage else 7)])
        while len(row) <= size:
            row += bytes([take()]) * (1 + take() % 3) + bytes([take() % 4 // 3]) * (take() % 100)
        scanlines += row[: size + 1]
    scanlines = scanlines[: len(scanlines) - (damage == 1)] + bytes(damage == 2)
    deflater, cut = zlib.compressobj(take() % 10, wbits=9 + take() % 7, strategy=take() % 5), take() * 4
    compressed = bytearray(
        deflater.compress(scanlines[:cut]) + deflater.flush(zlib.Z_SYNC_FLUSH * (take() % 2))
    )
    compressed += deflater.compress(scanlines[cut:]) + deflater.flush()
    if damage == 3:
        compressed[take() % len(compressed)] ^= take()
    header = (height, width, take() % 17, take() % 7) if damage == 4 else (height, width, depth, colour_type)
    file = bytearray(png_writer.container(*header, bytes(compressed), interlaced=damage == 5))
    if damage == 6:
        file[take() % len(file)] ^= take()
    labels = decoded(Png(bytes(file)))
    if labels is None:
        assert damage <= 6, "a sound PNG was refused"
    elif (pixels := np.asarray(Image.open(io.BytesIO(file)))).ndim == 2:
        is_stretched = header[3] == png_writer.GREY and header[2] in (2, 4)
        pixels = pixels * np.uint8(255) if pixels.dtype == bool else pixels
        assert np.array_equal(labels, pixels // (255 // (2 ** header[2] - 1)) if is_stretched else pixels)


def png_forms(data):
    """Those that go through Pillow, with equal channels and an opaque alpha."""
    take = functools.partial(next, endless(data))
    height, width, depth, interlaced = 1 + take() % 9, 1 + take() % 9, 8 << take() % 2, take() % 2
    colour_type = (png_writer.GREY, png_writer.GREY_ALPHA, png_writer.RGB, png_writer.RGBA)[take() % 4]
    values = [0, take(), (take() << 8 | take()) % 2**depth]
    labels = np.array([values[take() % 3] for _ in range(height * width)]).reshape(height, width)
    pixels = np.dstack([labels] * png_writer.CHANNELS[colour_type])
    if colour_type in (png_writer.GREY_ALPHA, png_writer.RGBA):
        pixels[..., -1] = 2**depth - 1
    scanlines = bytearray(png_writer.scanlines_of(pixels, depth, [take() % 5, take() % 5], interlaced))
    for _ in range(damage := take() % 4 // 2):
        scanlines[take() % len(scanlines)] ^= take()
    file = png_writer.container(height, width, depth, colour_type, zlib.compress(scanlines), interlaced)
    found = decoded(Png(file))
    assert damage or np.array_equal(found, labels)


def runs(data):
    take = functools.partial(next, endless(data))
    height, width, label_bytes, damage = 1 + take() % 8, 1 + take() % 40, 1 << take() % 3, take() % 8
    cuts = sorted(take() * height * width // 255 for _ in range(take() % 30))
    lengths = np.diff([0, *cuts, height * width]).astype("<u4")
    labels = np.array([(0, 1, 2, 256**label_bytes // 2 - 1)[take() % 4] for _ in lengths], f"<u{label_bytes}")
    if damage == 0:
        lengths[take() % len(lengths)] ^= np.uint32(take() << take() % 25)
    cut = take() % 5 if damage in (1, 2) else 0
    sent = lengths.tobytes()[cut * (damage == 1) :], labels.tobytes()[cut * (damage == 2) :]
    found = decoded(Runs(height, width, *sent, label_bytes))
    if cut or lengths.sum(dtype=np.uint64) != height * width:
        assert found is None
    else:
        assert np.array_equal(found, labels.repeat(lengths).reshape(height, width))


def coco_runs(data):
    take = functools.partial(next, endless(data))
    height, width = 1 + take() % 40, 1 + take() % 40
    cuts = sorted(take() * height * width // 255 for _ in range(take() % 20))
    uncompressed = {"size": [height, width], "counts": np.diff([0, *cuts, height * width]).tolist()}
    counts = bytearray(coco.frPyObjects(uncompressed, height, width)["counts"])
    for _ in range(changes := take() % 3):
        counts[take() % len(counts)] = 40 + take() % 80
    found = decoded(CocoRle(height, width, bytes(counts)))
    if found is None:
        assert changes, "a sound string was refused"
    else:
        assert np.array_equal(found, coco.decode({"size": [height, width], "counts": bytes(counts)}))


def benchmark_json(data):
    """A benchmark's metadata, mask dict or results.json with one part replaced: a result, or a refusal."""
    rng = random.Random(data)
    root = _layouts() / rng.choice(["youtube-vos", "lvos", "referring", "mevis-v2", "revos"])
    file = rng.choice(sorted(root.rglob("*.json")))
    whole = file.read_bytes()
    part = document = {"": json.loads(whole)}
    key = ""
    while isinstance(part[key], dict | list) and part[key] and (part is document or rng.random() < 0.85):
        part = part[key]
        key = rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
    odd = rng.choice(
        [None, True, -1, 0, 3, 2**70, 1.5, "", "7", "../a", "\0", "\ud800", "é" * 300, [], {}, [[]]]
    )
    if (change := rng.randrange(4)) == 0 and part is not document:
        del part[key]
    elif change == 1 and isinstance(part, dict) and part is not document:
        part[str(odd)] = part.pop(key)
    else:
        part[key] = odd
    file.write_text(json.dumps(document[""]))
    try:
        prediction = file if file.name == "results.json" else root / "prediction"
        result = vosmeter.evaluate(root / "truth", prediction, measures="J,F", client=_ends()[1])
        assert vosmeter.Result.from_json(result.to_json()) == result and vosmeter.benchmark_files(result)
    except vosmeter.VosmeterError as error:
        assert error.reason is not vosmeter.Reason.INTERNAL, error
    finally:
        file.write_bytes(whole)


@functools.cache
def _layouts():
    folder = Path(RESOURCES.enter_context(tempfile.TemporaryDirectory()))
    for name, layout in LAYOUTS.items():
        layout(folder / name)
    return folder


@functools.cache
def _ends():
    channel = RESOURCES.enter_context(grpc.insecure_channel(RESOURCES.enter_context(local_server())))
    return channel, RESOURCES.enter_context(vosmeter.embedded())


def messages(data):
    """A summary comes exactly when the messages make a whole sequence, and it is that sequence's."""
    take = functools.partial(next, endless(data))
    channel, client = _ends()
    count = take() % 6
    steps = [("config", 0), *(("frame", number) for number in sorted(range(count), key=lambda _: take()))]
    for _ in range(take() % 3):
        kind = ("frame", "other", "corrupt", "config", "empty", "finish")[take() % 6]
        steps.insert(take() % (len(steps) + 1), (kind, take() % 6))
    steps.append(("finish", sum(kind in ("frame", "other") for kind, _ in steps)))
    if take() % 4 == 3:
        del steps[take() % len(steps)]

    def masks(kind, number):
        return streams.square(at=number, size=12 if kind == "frame" else 9), streams.square()

    def request(kind, number):
        if kind in ("frame", "other", "corrupt"):
            return streams.frame(
                number, Mask(png=b"?") if kind == "corrupt" else streams.raw(masks(kind, number)[0])
            )
        return {"config": streams.config(), "empty": streams.Request(), "finish": streams.finish(number)}[
            kind
        ]

    responses, made = streams.converse(channel, [request(*step) for step in steps])
    kinds = [kind for kind, _ in steps]
    body = steps[1 : kinds.index("finish")] if "finish" in kinds else []
    numbers = {number for _, number in body}
    is_whole = (
        kinds[:1] == ["config"]
        and len(numbers) >= 3
        and steps[len(body) + 1] == ("finish", len(body))
        and all(kind in ("frame", "other") for kind, _ in body)
        and len(set(body)) == len(numbers) == max(numbers) - min(numbers) + 1
    )
    if is_whole:
        expected = streams.scored(client, {number: masks(kind, number) for kind, number in sorted(body)})
        assert load_result(responses[-1].summary.result) == expected
    else:
        assert streams.reason_of(made) not in (None, "internal")
        assert not any(each.HasField("summary") for each in responses)


TARGETS = {each.__name__: each for each in (png, png_forms, runs, coco_runs, benchmark_json, messages)}
