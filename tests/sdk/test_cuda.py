"""Tensors on a real CUDA device, against the same values in NumPy. All skip without one."""

import contextlib

import numpy as np
import pytest

import vosmeter
from vosmeter import _inputs

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def smooth_logits(seed, channels, size, dtype=torch.float32):
    """Whole numbers, so that channels often tie and every type holds them exactly."""
    torch.manual_seed(seed)
    coarse = torch.randn(channels, 1, 6, 9, device="cuda") * 4 - 3
    return torch.nn.functional.interpolate(coarse, size, mode="bilinear")[:, 0].round().to(dtype)


def assert_encoded_as_in_numpy(logits):
    ids, on_host = range(3, 3 + len(logits)), logits.float().cpu().numpy()
    for overlaps in (False, True):
        found, expected = (_inputs.from_logits(x, ids, keeps_overlaps=overlaps) for x in (logits, on_host))
        assert found == expected
    assert _inputs.from_masks(logits > 0, ids) == _inputs.from_masks(on_host > 0, ids)
    assert _inputs.from_labels(logits.argmax(0)) == _inputs.from_labels(on_host.argmax(0))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_any_size_and_layout_is_encoded_as_in_numpy(dtype):
    rng = np.random.default_rng(0)
    sizes = [(1, 1), (1, 700), (700, 1), (1080, 1920), *rng.integers(2, 500, (20, 2)).tolist()]
    for seed, size in enumerate(sizes):
        logits = smooth_logits(seed, int(rng.choice([1, 2, 7, 33])), size, getattr(torch, dtype))
        logits[0, 0, 0], logits[-1, -1, -1] = -torch.inf, torch.inf
        channels_last = logits.permute(1, 2, 0).contiguous().permute(2, 0, 1)
        for layout in (logits, channels_last, logits.transpose(1, 2), logits[:, ::2, ::3]):
            assert_encoded_as_in_numpy(layout)


def test_noise_is_encoded_as_in_numpy():
    torch.manual_seed(0)
    assert_encoded_as_in_numpy(torch.randn(5, 480, 854, device="cuda"))


def test_more_pixels_than_an_int32_counts():
    if torch.cuda.mem_get_info()[0] < 16 * 2**30:
        pytest.skip("the device has too little memory")
    masks = torch.zeros(270, 2160, 3840, dtype=torch.bool, device="cuda")
    masks[-1, 100:200, 300:400] = True
    found = _inputs.from_masks(masks, range(270)).masks
    assert [found[0], found[269]] == [_inputs.from_labels(masks[k].cpu().numpy()).mask for k in (0, 269)]


@contextlib.contextmanager
def deterministic():
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


@pytest.mark.parametrize(
    "mode",
    [
        torch.inference_mode,
        lambda: torch.autocast("cuda", torch.bfloat16),
        lambda: torch.device("cuda"),
        deterministic,
    ],
    ids=["inference", "autocast", "default device", "deterministic"],
)
def test_the_modes_of_a_training_loop_change_nothing(mode):
    logits = smooth_logits(0, 4, (120, 200))
    with mode():
        assert_encoded_as_in_numpy(logits)


def test_work_that_is_still_queued_on_the_current_stream_is_waited_for():
    logits = smooth_logits(0, 3, (480, 854))
    expected, late = _inputs.from_masks(logits > 0, [1, 2, 3]), torch.zeros_like(logits, dtype=torch.bool)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        late.copy_(logits > 0)
        assert _inputs.from_masks(late, [1, 2, 3]) == expected


def test_only_the_runs_leave_the_device(monkeypatch):
    copied, on_host = [], _inputs._on_host
    monkeypatch.setattr(_inputs, "_on_host", lambda tensor: copied.append(tensor.nbytes) or on_host(tensor))
    _inputs.from_logits(smooth_logits(0, 3, (1080, 1920)), [1, 2, 3], keeps_overlaps=False)
    assert 0 < sum(copied) < 1080 * 1920 / 4


def test_whole_clips_and_ids_may_be_on_the_device(client):
    clip = torch.stack([smooth_logits(0, 3, (60, 90)).argmax(0).roll(step, 1) for step in range(5)])
    truth, prediction = clip, clip.roll(2, 1)
    expected = vosmeter.evaluate(truth.cpu().numpy(), prediction.cpu().numpy(), client=client)
    assert vosmeter.evaluate(truth, list(prediction), client=client).sequences == expected.sequences
    ids = torch.tensor([1, 2], device="cuda")
    with client.sequence(expected.sequences[0].name) as sequence:
        for number, labels in enumerate(prediction):
            sequence.add_masks(number, labels == ids[:, None, None], ids, truth=truth[number])
    assert sequence.result.objects == expected.objects
