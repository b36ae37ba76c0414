"""Two servers whose hidden masks differ must look the same to a participant, until a score is released."""

import contextlib
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from PIL import Image

from tests.cluster.clips import HEIGHT, WIDTH, boxes, config_file, write
from tests.cluster.forks import ForkedServer
from vosmeter_common.protocols import PROTOCOLS
from vosmeter_common.wire.v1 import datasets_pb2, datasets_pb2_grpc, runs_pb2, runs_pb2_grpc, scorer_pb2_grpc
from vosmeter_common.wire.v1.masks_pb2 import Mask
from vosmeter_common.wire.v1.scorer_pb2 import ScoreSequenceRequest

COUNT = 6
GUESS = boxes(1, COUNT)


def truths(protocol):
    """Two truths for each of three sequences. Only "prompted" ones share their first frame."""
    void, changed = boxes(2, COUNT), boxes(3, COUNT)
    void[1:, -4:] = 255
    changed[2:4] = 0
    if not PROTOCOLS[protocol].refuses_other_ids:
        changed[4, :3, :3] = 9
    void[0] = changed[0] = GUESS[0]
    swapped = np.choose(GUESS, [0, 2, 1]).astype(np.uint8)
    swapped[0] = GUESS[0]
    return {
        "prompted": [{"a": void, "b": GUESS}, {"a": changed, "b": swapped}],
        "secret": [
            {"a": (GUESS > 0) * np.uint8(255), "b": boxes(4, COUNT, [1])},
            {"a": void, "b": GUESS * 3},
        ],
    }


def per_object(folder, frames, late):
    """Object 2's files begin at frame `late`."""
    write(folder / "a", {"001": (frames == 1).astype(np.uint8), "002": (frames == 2).astype(np.uint8)})
    for number in range(late):
        (folder / f"a/002/{number:05d}.png").unlink()
    write(folder / "b", {f"00{3 + late}": (frames == 1).astype(np.uint8)})
    return folder


def list_objects(folder, sequences, side):
    """YouTube-VOS's metadata, with other categories and frames on each side."""
    videos = {}
    for name, masks in sequences.items():
        ids = np.unique(masks[(masks > 0) & (masks < 255)]).tolist() or [1]
        own = {"category": ["dog", "kite"][side], "frames": list(range(COUNT))}
        videos[name] = {
            "objects": {each: own | {"frames": own["frames"][side * (each > 3) :]} for each in ids}
        }
        videos[name]["objects"][ids[0]] = own
    (folder / "meta.json").write_text(json.dumps({"videos": videos}))


def hosting(folder, side, tokens):
    datasets = {
        "objects": {"path": per_object(folder / "objects", boxes(side, COUNT), 2 * side), "protocol": "sav"}
    }
    # Those left out differ from youtube-vos or mevis-v2 only at the release.
    for protocol in sorted(PROTOCOLS.keys() - {"lvos", "referring", "revos"}):
        for kind, sides in truths(protocol).items():
            path = write(folder / protocol / kind, sides[side])
            if protocol == "youtube-vos":
                list_objects(path, sides[side], side)
            prompts = {"prompts": "first-frame"} if kind == "prompted" else {}
            datasets[f"{protocol}/{kind}"] = {"path": path, "protocol": protocol, **prompts}
    hidden = {name: each | {"hidden": True, "public_leaderboard": True} for name, each in datasets.items()}
    return ForkedServer("--config", config_file(folder, datasets=hidden, tokens=tokens["path"]))


def png(labels):
    data = io.BytesIO()
    Image.fromarray(labels).save(data, "PNG")
    return {"label_map": {"mask": {"png": data.getvalue()}}}


def probes():
    """Predictions on which a scorer that consults the truth would answer differently."""
    one_pixel, binary = GUESS.copy(), (GUESS > 0).astype(np.uint8)
    one_pixel[2, -1, 0] = 1
    many = np.zeros((COUNT, HEIGHT * WIDTH), np.uint16)
    many[2, :1023] = np.arange(10, 1033)
    grey = np.choose(GUESS, [0, 38, 75]).astype(np.uint8)
    arrays = [GUESS, GUESS, one_pixel, binary, binary * 255, GUESS * 3, GUESS * 100, grey, GUESS * 0]
    arrays += [GUESS[:, :-1], GUESS[:3], many.reshape(GUESS.shape)]
    arrays += [np.concatenate([binary[:3], binary[3:] * 255]), np.stack([GUESS * 64] * 3, axis=-1)]
    listed = [[{"number": i, "prediction": png(each)} for i, each in enumerate(frames)] for frames in arrays]
    only_first = {"object_masks": {"masks": {1: Mask(**png(binary[0])["label_map"]["mask"])}}}
    return [
        *listed,
        [{"number": i, "prediction": only_first} for i in range(COUNT)],
        # Only frames 0 and 2 can be read, and on frame 2 one truth is empty.
        [listed[0 if i in (0, 2) else 9][i] for i in range(COUNT)],
        [*listed[0], listed[2][2]],
        [*listed[3], listed[4][2]],
        [each | {"truth": each["prediction"]} for each in listed[0]],
    ]


class Participant:
    """Records every byte that the server says, but for generated ids and times."""

    def __init__(self, channel, token):
        self.metadata, self.heard = [("authorization", f"Bearer {token}")], []
        self.scorer = scorer_pb2_grpc.ScorerServiceStub(channel)
        self.datasets = datasets_pb2_grpc.DatasetServiceStub(channel)
        self.runs = runs_pb2_grpc.RunServiceStub(channel)

    def call(self, service, method, **fields):
        request = getattr(datasets_pb2 if service is self.datasets else runs_pb2, f"{method}Request")(
            **fields
        )
        try:
            response = getattr(service, method)(request, metadata=self.metadata)
        except grpc.RpcError as error:
            return self.hear(method, error.code(), error.details(), error.trailing_metadata())
        self.hear(method, response)
        return response

    def stream(self, label, frames, **config):
        messages = [
            {"config": config},
            {"batch": {"frames": frames}},
            {"finish": {"frames_sent": len(frames)}},
        ]
        call = self.scorer.ScoreSequence(
            (ScoreSequenceRequest(**m) for m in messages), metadata=self.metadata
        )
        responses = []
        with contextlib.suppress(grpc.RpcError):
            responses += call
        self.hear(label, *responses, call.code(), call.details(), call.trailing_metadata())

    def hear(self, *parts):
        text = " ".join(map(str, parts))
        self.heard.append(re.sub(r'(?s)"[0-9a-f]{32}"|create_time \{.*?\}', "…", text))

    def try_everything(self):
        self.call(self.runs, "GetStore")
        for dataset in self.call(self.datasets, "ListDatasets").datasets:
            self.try_dataset(dataset.name)
        self.call(self.runs, "ListRuns")

    def try_dataset(self, dataset):
        self.call(self.datasets, "GetManifest", dataset=dataset)
        self.call(self.runs, "OpenRun", name="other", dataset=dataset, measures=["MEASURE_J"])
        run = self.call(self.runs, "OpenRun", name=dataset, dataset=dataset).run
        binding = {"run_id": run.id, "store_id": run.store_id}
        for name in "ab":
            self.call(self.runs, "ReleaseRun", run={"id": run.id})
            self.call(self.datasets, "GetPrompts", dataset=dataset, sequence=name)
            for index, frames in enumerate(PROBES):
                self.stream((dataset, name, index), frames, name=name, dataset=dataset, list_problems=True)
            # Whether two predictions count as the same masks must not depend on the truth either.
            for index in range(3) if name == "a" else (3, 4, 0):
                self.stream((dataset, name, index), PROBES[index], name=name, run=binding)
            for method in ("GetRun", "ListRunSequences"):
                self.call(self.runs, method, run={"id": run.id})
        options = {"protocol": "vost", "objects": [1, 2], "labelled": True, "tolerance": 2, "flicker": {}}
        for option, value in options.items():
            self.stream((dataset, option), PROBES[0], name="a", dataset=dataset, **{option: value})
        self.call(self.runs, "GetLeaderboard", dataset=dataset)


PROBES = probes()


def metrics(server):
    lines = server.metrics_text().splitlines()
    timed = re.compile(r"#|process_|\w+(_seconds_bucket|_seconds_sum|_seconds_total|_seconds|_created)\b")
    return sorted(line for line in lines if not timed.match(line))


@pytest.fixture(scope="module")
def twins(tmp_path_factory, tokens):
    def visit(side, folder):
        with hosting(folder, side, tokens) as server, grpc.insecure_channel(server.address) as channel:
            participant = Participant(channel, tokens["red"])
            participant.try_everything()
            outcome = {"heard": list(participant.heard), "metrics": metrics(server)}
            released = participant.call(participant.runs, "ReleaseRun", run={"name": "davis2017/prompted"})
        return outcome | {"summary": released.run.summary}

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(visit, (0, 1), [tmp_path_factory.mktemp("hidden") for _ in range(2)]))


def test_every_answer_is_the_same(twins):
    assert [pair for pair in zip(*(each["heard"] for each in twins), strict=True) if pair[0] != pair[1]] == []
    heard = "".join(twins[0]["heard"])
    for outcome in (
        "StatusCode.OK",
        "conflict",
        "unknown-id",
        "size-mismatch",
        "permission-denied",
        "prompts {",
    ):
        assert outcome in heard
    assert "StatusCode.INTERNAL" not in heard


def test_the_metrics_are_the_same(twins):
    assert twins[0]["metrics"] == twins[1]["metrics"]
    assert any(re.match(r"vosmeter_frames_total\S* [1-9]", line) for line in twins[0]["metrics"])


def test_the_released_scores_differ(twins):
    assert twins[0]["summary"].blends["J&F"] != twins[1]["summary"].blends["J&F"]
