"""`VosMetric`: a benchmark's scores as a torchmetrics metric, on one GPU or many."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

try:
    import torch
    from torchmetrics import Metric
    from torchmetrics.utilities import dim_zero_cat
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; pip install 'vosmeter[metric]'", name=error.name) from None

from vosmeter._score import clips_of
from vosmeter.client import embedded
from vosmeter.files.scoring import evaluate
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.results import Result, SequenceResult
from vosmeter_common.results.merging import OnConflict, keeps_first
from vosmeter_common.stream import MEASURES, check_tolerance, checked_measures

_UNNAMED = "(unnamed)"
_shared_client = functools.cache(embedded)  # outside the metric, which must stay picklable


class VosMetric(Metric):  # type: ignore[misc]
    """The scores of all videos since the last `reset`, exactly as `vosmeter eval` gives them.

    Each rank scores its own videos in `update`, with no server. A video that comes again under its name
    counts once, so a sampler's padding changes nothing. If its masks differ, that is a `ConflictError`,
    unless `on_conflict` is "keep-first". Other keyword arguments are those of `torchmetrics.Metric`.
    """

    is_differentiable = False
    full_state_update = False
    documents: list[Any]
    """Each video's result as a line of JSON, in tensors of bytes, since only tensors are gathered."""

    def __init__(
        self,
        protocol: str = DEFAULT_PROTOCOL,
        *,
        measures: str | Iterable[str] = MEASURES,
        tolerance: float | None = None,
        void: int | None = None,
        on_conflict: OnConflict = "error",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        check_tolerance(tolerance)
        keeps_first(on_conflict)
        self.protocol, self.measures = protocol_named(protocol).name, checked_measures(measures)
        self.tolerance, self.void, self.on_conflict = tolerance, void, on_conflict
        self.add_state("documents", default=[], dist_reduce_fx="cat")
        self.reset()

    def update(self, prediction: Any, truth: Any, names: Iterable[Any] | None = None) -> None:
        """Score whole videos: a (B, T, H, W) batch of ids, a list of (T, H, W) clips, or a dict by name.

        `names` has a name or a number for each video. Several ranks need them, to know a repeat.
        """
        predictions, truths = clips_of(prediction, truth)
        labels = _checked_names(
            truths if names is None and isinstance(truth, Mapping) else names, len(truths)
        )
        lines = []
        for name, key in zip(labels, truths, strict=True):
            result = evaluate(
                *({name: truths[key]}, {name: predictions[key]}, self.protocol),
                measures=self.measures,
                tolerance=self.tolerance,
                void=self.void,
                client=_shared_client(),
            )
            lines.append(f"{result.to_json()}\n")
        if lines:
            data = torch.frombuffer(bytearray("".join(lines).encode()), dtype=torch.uint8)
            self.documents.append(data.to(self.device))

    def compute(self) -> dict[str, Any]:
        """The figures of all ranks by name, such as `J&F`, `J` and `unseen/J`, as float64 tensors."""
        means = self._result().all_means if dim_zero_cat(self.documents).numel() else {}
        return {
            name: torch.tensor(each, dtype=torch.float64) for name, each in means.items() if each is not None
        }

    def result(self) -> Result:
        """The full result of all ranks, with every object and frame. Every rank must call it."""
        with self.sync_context(self.dist_sync_fn, should_sync=self.sync_on_compute):
            return self._result()

    def reset(self) -> None:
        """Forget all videos."""
        super().reset()
        # For a rank without a video, torchmetrics would gather floats beside the others' bytes.
        self.documents.append(torch.empty(0, dtype=torch.uint8, device=self.device))

    def _result(self) -> Result:
        lines = dim_zero_cat(self.documents).cpu().numpy().tobytes().splitlines()
        sequences = (each for line in lines for each in Result.from_json(line).sequences)
        return Result.of(_numbered(sequences), on_conflict=self.on_conflict)


def _checked_names(names: Any, count: int) -> list[str]:
    if names is None:
        ranks = torch.distributed
        if ranks.is_available() and ranks.is_initialized() and ranks.get_world_size() > 1:
            cause = "a sampler repeats videos to fill the ranks; pass names=, so that each counts once"
            raise refusal(Reason.BAD_OPTION, cause)
        return [_UNNAMED] * count
    listed = [names] if isinstance(names, str) else list(names)
    if len(listed) != count:
        raise refusal(Reason.BAD_OPTION, f"names= has {len(listed)} names for {count} videos")
    return [str(each.item() if hasattr(each, "item") else each) for each in listed]


def _numbered(sequences: Iterable[SequenceResult]) -> Iterator[SequenceResult]:
    """The sequences, of which those without a name get their position for one."""
    for position, sequence in enumerate(sequences):
        name = f"video-{position:05}" if sequence.name == _UNNAMED else sequence.name
        objects = tuple(replace(each, sequence=name) for each in sequence.objects)
        yield sequence if name == sequence.name else replace(sequence, name=name, video=name, objects=objects)
