"""What one frame of CUDA tensors costs the caller, beside copying it to the host first.

Run `python -m benchmarks.cuda` on a machine with a GPU and torch.
"""

import functools
import statistics
import time
from collections.abc import Callable, Sequence

import torch

from benchmarks.bench import table
from vosmeter import _inputs

_SIZES = ((480, 854), (1080, 1920), (2160, 3840))


def _logits(seed: int, objects: int, size: tuple[int, int]) -> torch.Tensor:
    torch.manual_seed(seed)
    coarse = torch.randn(objects, 1, 6, 9, device="cuda") * 4 - 5
    return torch.nn.functional.interpolate(coarse, size, mode="bicubic")


def _milliseconds(encode: Callable[[torch.Tensor], object], frames: Sequence[torch.Tensor], to: str) -> float:
    times = []
    for frame in [*frames] * 3:
        torch.cuda.synchronize()
        started = time.perf_counter()
        encode(frame.to(to))
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[len(frames) :])


def _row(size: tuple[int, int], objects: int) -> list[str]:
    ids, logits = range(1, objects + 1), [_logits(seed, objects, size) for seed in range(3)]
    calls = [
        (functools.partial(_inputs.from_logits, ids=ids, keeps_overlaps=False), logits),
        (functools.partial(_inputs.from_masks, ids=ids), [each > 0 for each in logits]),
        (_inputs.from_labels, [each.argmax(0)[0] for each in logits]),
    ]
    cells = [" / ".join(f"{_milliseconds(*call, to):.2f}" for to in ("cuda", "cpu")) for call in calls]
    return [f"{size[0]}p, {objects} objects", *cells]


if __name__ == "__main__":
    header = (
        f"{torch.cuda.get_device_name()}: ms on the device / on the host",
        "`add_logits`",
        "`add_masks`",
        "`add`",
    )
    print(table(header, [_row(size, objects) for size in _SIZES for objects in (3, 20)]))
