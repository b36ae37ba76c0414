"""A model's output at its own size, and a reverse pass that infers its start frame again."""

import asyncio

import numpy as np
import pytest

import vosmeter
from tests.sdk.test_model_output import import_torch, sigmoid, tensor_maker
from tests.support.servers import Server
from tests.support.streams import scored
from vosmeter.clips import Clip

CLIP = Clip("clip", frames=4, height=45, width=70)
TRUTHS = [truth for _, truth in CLIP]
IDS = [2, 1]
LOGITS = np.random.default_rng(0).normal(-0.5, 3, (4, 2, 1, 16, 16)).astype(np.float32)


def as_sam2_saves(logits):
    """Label maps: the logits are scaled by torch, and the highest above 0 wins."""
    torch = import_torch()
    scaled = torch.nn.functional.interpolate(torch.as_tensor(logits)[:, :, 0], (45, 70), mode="bilinear")
    highest, channels = scaled.cpu().max(1)
    return list(zip((torch.tensor(IDS)[channels] * (highest > 0)).numpy(), TRUTHS, strict=True))


def streamed(client, method, outputs, truths=TRUTHS, **options):
    with client.sequence("clip", **options) as sequence:
        for number, (output, truth) in enumerate(zip(outputs, truths, strict=True)):
            getattr(sequence, method)(number, output, ids=IDS, truth=truth)
    return sequence.result


@pytest.mark.parametrize("form", ["numpy", "torch.float32", "device.float32", "device.bfloat16"])
def test_logits_and_probabilities_are_scaled_before_they_are_decided(client, form, monkeypatch):
    place, _, dtype = form.partition(".")
    as_output = tensor_maker(place, monkeypatch) if dtype else lambda array, _: array
    logits, probabilities = as_output(LOGITS, dtype), as_output(sigmoid(LOGITS), dtype)
    assert streamed(client, "add_logits", logits, resize=True) == scored(client, as_sam2_saves(logits))
    if dtype != "bfloat16":  # which cannot hold the half that is taken off here
        expected = scored(client, as_sam2_saves(probabilities - 0.5))
        assert streamed(client, "add_probabilities", probabilities, resize=True) == expected


def test_without_truth_the_size_is_given(client):
    with pytest.raises(vosmeter.InvalidInputError, match=r"resize=\(height, width\)"):
        streamed(client, "add_logits", LOGITS, [None] * 4, resize=True)
    result = streamed(client, "add_logits", LOGITS, [None] * 4, resize=(45, 70))
    assert result == scored(client, [(labels, None) for labels, _ in as_sam2_saves(LOGITS)])


def test_frames_that_are_not_declared_need_no_size(client):
    truths = [None, TRUTHS[1], None, TRUTHS[3]]
    result = streamed(client, "add_logits", LOGITS, truths, resize=True, frames=[1, 3], protocol="all-frames")
    assert result.objects[0].frames == (1, 3) and (result.height, result.width) == (45, 70)


def test_masks_are_scaled_as_evaluate_scales_them_and_the_result_says_so(client):
    small = [truth[::2, ::2] for truth in TRUTHS]
    masks = [[labels == each for each in IDS] for labels in small]
    result = streamed(client, "add_masks", masks, resize=True)
    assert result.objects == vosmeter.evaluate({"clip": TRUTHS}, {"clip": small}, resize=True).objects
    assert result.warnings == ("the prediction was resized from 35×23 to 70×45 (nearest neighbour)",)


def test_hosted_truth_gives_the_size(tmp_path):
    async def in_a_run(address):
        async with vosmeter.aio.connect(address) as client:
            run = await client.run("small", dataset="set")
            async with run.sequence("clip", resize=True) as sequence:
                for number, logits in enumerate(LOGITS):
                    await sequence.add_logits(number, logits, ids=IDS)
            return await run.result()

    CLIP.save(tmp_path / "truth", tmp_path / "prediction")
    with (
        Server("--dataset", f"set={tmp_path / 'truth'}") as server,
        vosmeter.connect(server.address) as client,
    ):
        expected = streamed(client, "add_logits", LOGITS, resize=True).objects
        assert (
            streamed(client, "add_logits", LOGITS, [None] * 4, resize=True, dataset="set").objects == expected
        )
        assert asyncio.run(in_a_run(server.address)).objects == expected


def there_and_back(client, again, truth=TRUTHS[2], **options):
    """Forward from frame 2, and then in reverse from it."""
    frames = [(number, LOGITS[number], TRUTHS[number]) for number in (2, 3, 1, 0)]
    frames.insert(2, (2, again, truth))
    with client.sequence("clip", resize=True, **options) as sequence:
        pending = [sequence.add_logits(number, logits, IDS, truth) for number, logits, truth in frames]
    return sequence.result, pending


def test_keep_first_drops_a_start_frame_that_was_inferred_again_and_says_so(client):
    with pytest.raises(vosmeter.InvalidInputError) as caught:
        there_and_back(client, LOGITS[0])
    assert 'on_conflict="keep-first"' in caught.value.problems[0].fix
    expected = streamed(client, "add_logits", LOGITS, resize=True)
    result, pending = there_and_back(client, LOGITS[0], on_conflict="keep-first")
    assert result.objects == expected.objects and pending[2].result() == pending[0].result()
    assert result.warnings == (*expected.warnings, "repeats with other masks were dropped, of frame 2")
    assert there_and_back(client, LOGITS[2], on_conflict="keep-first")[0] == expected


def test_keep_first_does_not_excuse_other_truth(client):
    with pytest.raises(vosmeter.InvalidInputError, match="different masks"):
        there_and_back(client, LOGITS[2], TRUTHS[0], on_conflict="keep-first")


@pytest.mark.parametrize("option", [{"resize": 256}, {"resize": "yes"}, {"on_conflict": "keep-last"}])
def test_a_wrong_option_is_refused_by_name(client, option):
    with pytest.raises(vosmeter.InvalidInputError, match=next(iter(option))):
        client.sequence("clip", **option)
