import os

import numpy as np
import pytest
from pycocotools import mask as coco

import vosmeter
from tests.support.png_writer import png_of
from tests.support.streams import scored, square
from vosmeter import _inputs

IDS = [7, 2, 300]
LOGITS = (
    np.random.default_rng(0).integers(-9, 5, (4, 3, 1, 12, 16)).repeat(3, 3).repeat(3, 4).astype(np.float32)
)
LABELS = np.where(LOGITS.max(1) > 0, np.array(IDS)[LOGITS.argmax(1)], 0)[:, 0]
TRUTH = np.roll(LABELS, 1, axis=2)


def import_torch():
    return __import__("torch") if os.environ.get("CI") else pytest.importorskip("torch")


def tensor_maker(place, monkeypatch):
    """Without a GPU, tensors on the CPU are sent the way of those on a device."""
    torch = import_torch()
    device = "cuda" if place == "device" and torch.cuda.is_available() else "cpu"
    if place == "device" and device == "cpu":
        monkeypatch.setattr(_inputs, "_is_on_device", lambda _: True)
    return lambda array, dtype: torch.tensor(array).to(getattr(torch, dtype)).to(device)


@pytest.fixture(
    params=["float32", "float16", "torch.float32", "torch.bfloat16", "device.float16", "device.bfloat16"]
)
def as_output(request, monkeypatch):
    place, _, dtype = request.param.rpartition(".")
    if not place:
        return lambda array: array.astype(dtype)
    as_tensor = tensor_maker(place, monkeypatch)
    return lambda array: as_tensor(array, dtype).requires_grad_()


def streamed(client, method, outputs, ids=IDS, truth=TRUTH, **options):
    """From the middle forward, then in reverse from the same frame, as SAM 2 does."""
    with client.sequence("clip", **options) as sequence:
        for number in (2, 3, 2, 1, 0):
            getattr(sequence, method)(number, outputs[number], ids=ids, truth=truth[number])
    return sequence.result


def test_the_highest_logit_above_zero_wins(client, as_output):
    expected = scored(client, list(zip(LABELS, TRUTH, strict=True)))
    assert streamed(client, "add_logits", as_output(LOGITS)) == expected
    assert streamed(client, "add_logits", as_output(LOGITS[:, :, 0])) == expected


def test_probabilities_have_the_background_first_and_channels_are_not_ids(client, as_output):
    scores = np.concatenate([np.zeros_like(LOGITS[:, :1]), LOGITS], axis=1)[:, :, 0]
    probabilities = as_output(np.exp(scores) / np.exp(scores).sum(1, keepdims=True))
    assert streamed(client, "add_probabilities", probabilities) == scored(
        client, list(zip(LABELS, TRUTH, strict=True))
    )


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def test_probabilities_are_no_logits_and_the_fix_gives_the_logits_result(client, as_output):
    with pytest.raises(vosmeter.InvalidInputError, match="give those to add_probabilities"):
        streamed(client, "add_logits", as_output(sigmoid(LOGITS)))
    expected = streamed(client, "add_logits", LOGITS)
    assert streamed(client, "add_probabilities", as_output(sigmoid(LOGITS))) == expected


@pytest.mark.parametrize(
    "logits",
    [LOGITS / 100, abs(LOGITS), -abs(LOGITS), 0 * LOGITS, (LOGITS > 0) * 1.0, np.maximum(LOGITS, 0)],
    ids=["faint", "all object", "no object", "zeros", "binary", "clamped"],
)
def test_real_logits_are_never_taken_for_probabilities(logits, as_output):
    labels = np.where(logits[0].max(0) > 0, logits[0].argmax(0) + 1, 0)[0]
    found = _inputs.from_logits(as_output(logits[0]), IDS, keeps_overlaps=False)
    assert found.mask == _inputs.from_labels(labels).mask


def test_overlaps_stay_under_sav_and_in_masks_and_zero_can_be_an_id(client, as_output):
    truth = [dict(enumerate(frame[:, 0] > 0)) for frame in LOGITS]
    for method, outputs, protocol in [
        ("add_logits", as_output(LOGITS), "sav"),
        ("add_masks", as_output(LOGITS) > 0, "davis2017"),
        ("add_masks", as_output(LOGITS > 0), "sav"),
    ]:
        result = streamed(client, method, outputs, [0, 1, 2], truth, protocol=protocol)
        assert [(each.id, each.j.mean) for each in result.objects] == [(0, 1), (1, 1), (2, 1)]


@pytest.mark.parametrize("protocol", ["davis2017", "sav"])
def test_nan_is_refused_and_the_sequence_goes_on(client, as_output, protocol):
    spoiled = LOGITS[0].copy()
    spoiled[1, 0, 3, 3] = np.nan
    with client.sequence("clip", protocol=protocol) as sequence:
        with pytest.raises(vosmeter.InvalidInputError, match=r"'clip', frame 0: .*NaN"):
            sequence.add_logits(0, as_output(spoiled), ids=IDS)
        for number in range(2):
            sequence.add_logits(number, as_output(LOGITS[0]), ids=IDS)
    assert sequence.result.t.mean == 0


@pytest.mark.parametrize(
    ("method", "array", "ids", "text"),
    [
        ("add", np.zeros((4, 4), np.float32), None, "add_logits"),
        ("add", np.zeros((4, 4, 3), np.uint8), None, "shape"),
        ("add", -np.ones((4, 4), np.int8), None, "from -1"),
        ("add", "00001.png", None, "shape"),
        ("add_logits", np.zeros((2, 4, 4)), [1], "shape"),
        ("add_logits", np.zeros((1, 2, 4, 4)), [1, 2], "shape"),
        ("add_logits", np.zeros((1, 4, 4), np.uint8), [1], "floating point"),
        ("add_logits", np.zeros((2, 4, 4)), [1, 1], "must differ"),
        ("add_probabilities", np.zeros((4, 4, 4)), [1, 2], "background"),
        ("add_probabilities", np.full((2, 4, 4), 0.5), [0, 1], "leave it out of ids"),
        ("add_probabilities", np.full((2, 4, 4), -3.0), [1], "softmax"),
        ("add_probabilities", np.full((2, 4, 4), np.nan), [1], "NaN"),
        ("add_masks", np.full((1, 4, 4), 0.4), [1], "0 and 1"),
        ("add_masks", np.full((1, 4, 4), np.nan), [1], "0 and 1"),
    ],
)
def test_what_is_ambiguous_is_refused(method, array, ids, text):
    with vosmeter.embedded() as client, pytest.raises(vosmeter.InvalidInputError, match=text):
        getattr(client.sequence("clip"), method)(0, array, **({} if ids is None else {"ids": ids}))


def test_png_bytes_coco_dicts_and_any_layout_of_array_agree(client):
    labels = square(at=6)
    forms = [
        png_of(labels),
        {1: coco.encode(np.asfortranarray(labels))},
        np.asfortranarray(labels).astype(">i8"),
        labels.repeat(2, axis=1)[:, ::2] > 0,
        labels.tolist(),
    ]
    expected = scored(client, [(labels, square())] * 3)
    assert [scored(client, [(form, square())] * 3) for form in forms] == [expected] * len(forms)


@pytest.mark.parametrize("place", ["torch", "device"])
def test_tensors_of_every_whole_type_are_encoded_as_arrays_are(place, monkeypatch):
    as_tensor = tensor_maker(place, monkeypatch)
    for dtype in ("bool", "uint8", "int8", "int16", "uint16", "int32", "uint32", "int64", "uint64"):
        labels = LABELS[0].astype(dtype)
        assert _inputs.from_labels(as_tensor(labels, dtype).T) == _inputs.from_labels(labels.T)
        masks = np.stack([labels == 2, labels == 7])
        assert _inputs.from_masks(list(as_tensor(masks, dtype)), [0, 5]) == _inputs.from_masks(masks, [0, 5])
    for array, dtype, text in [
        (-(2**32) * LABELS[0].astype("int64"), "int64", "not from -"),
        (LABELS, "int32", "shape"),
        (LABELS[0], "bfloat16", "integers"),
    ]:
        with pytest.raises(vosmeter.InvalidInputError, match=text):
            _inputs.from_labels(as_tensor(array, dtype))


def test_only_cuda_tensors_are_reduced_on_their_device():
    assert not _inputs._is_on_device(import_torch().zeros(1, device="meta"))


@pytest.mark.parametrize("count", [0, 1, 300])
def test_ties_go_to_the_first_channel_however_many_there_are(as_output, count):
    scores = np.random.default_rng(count).integers(1, 120, (count + 1, 9, 11)) / 128
    expected = _inputs.from_labels(scores.argmax(0)).mask
    assert _inputs.from_probabilities(as_output(scores), range(count)).mask == expected


def test_the_caller_may_reuse_its_buffers_at_once(client):
    logits, truth, ids = LOGITS[0].copy(), TRUTH[0].copy(), []
    with client.sequence("clip") as sequence:
        for number in range(len(LOGITS)):
            logits[:], truth[:], ids[:] = LOGITS[number], TRUTH[number], IDS
            sequence.add_logits(number, logits, ids=ids, truth=truth)
            logits[:], truth[:], ids[:] = np.nan, 0, []
    assert sequence.result == scored(client, list(zip(LABELS, TRUTH, strict=True)))


@pytest.mark.filterwarnings("ignore")
def test_a_stream_survives_a_dataloader(client):
    torch = import_torch()
    frames = list(zip(LABELS, TRUTH, strict=True))
    loader = torch.utils.data.DataLoader(
        frames, batch_size=None, num_workers=2, multiprocessing_context="fork"
    )
    with client.sequence("clip") as sequence:
        for _ in range(3):
            for number, (prediction, truth) in enumerate(loader):
                sequence.add(number, prediction, truth=truth)
    assert sequence.result == scored(client, frames)
