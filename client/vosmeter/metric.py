"""`VosMetric`: a benchmark's scores as a torchmetrics metric, on one GPU or many."""

import functools
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

try:
    import torch
    from torchmetrics import Metric
    from torchmetrics.utilities import dim_zero_cat, rank_zero_warn
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}; pip install 'vosmeter[metric]'", name=error.name) from None

from vosmeter._score import clips_of
from vosmeter.client import embedded
from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.memory import in_memory
from vosmeter.files.scoring import score
from vosmeter_common.datasets import Dataset, Truth, open_truth
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.results import Result
from vosmeter_common.results.merging import OnConflict, keeps_first
from vosmeter_common.stream import MEASURES, check_tolerance, checked_measures
from vosmeter_common.text import some_names

_UNNAMED = "(unnamed)"
# These two are kept outside the metric, which must stay picklable.
_shared_client = functools.cache(embedded)
_opened_truth = functools.lru_cache(maxsize=8)(open_truth)


class VosMetric(Metric):  # type: ignore[misc]
    """The scores of all videos since the last `reset`, exactly as `vosmeter eval` gives them.

    Each rank scores its own videos in `update`, with no server. A video that comes again under its name
    counts once, so a sampler's padding changes nothing. If its masks differ, that is a `ConflictError`,
    unless `on_conflict` is "keep-first". The ground truth is given to `update`, or else here as a benchmark's
    files, which also hold its groups and expressions. Other keywords are those of `torchmetrics.Metric`.
    """

    is_differentiable = False
    full_state_update = False
    documents: list[Any]
    """Each video's result as a line of JSON, in tensors of bytes, since only tensors are gathered."""

    def __init__(
        self,
        protocol: str | None = None,
        *,
        truth: str | os.PathLike[str] | None = None,
        set_name: str | None = None,
        measures: str | Iterable[str] = MEASURES,
        tolerance: float | None = None,
        void: int | None = None,
        on_conflict: OnConflict = "error",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        check_tolerance(tolerance)
        keeps_first(on_conflict)
        if truth is None and set_name is not None:
            raise refusal(Reason.BAD_OPTION, "set_name= chooses among the files of truth=; pass both")
        self.truth_path, self.set_name = truth and os.path.abspath(truth), set_name  # noqa: PTH100
        self.protocol, self.measures = protocol and protocol_named(protocol).name, checked_measures(measures)
        self.tolerance, self.void, self.on_conflict = tolerance, void, on_conflict
        self.add_state("documents", default=[], dist_reduce_fx="cat")
        self.reset()
        self._files()  # a wrong path shows now, and not after the first epoch

    def update(self, prediction: Any, truth: Any = None, names: Iterable[Any] | None = None) -> None:
        """Score whole videos: a (B, T, H, W) batch of ids, a list of (T, H, W) clips, or a dict by name.

        `names` has a name or a number for each video. Several ranks need them, to know a repeat.
        """
        if (truth is None) == (self.truth_path is None):
            raise refusal(Reason.BAD_OPTION, "give the truth either to update, or as VosMetric(truth=path)")
        predictions, truths = clips_of(prediction, prediction if truth is None else truth)
        if names is None and isinstance(prediction, Mapping):
            names = predictions
        lines = [
            self._scored(name, predictions[key], truths[key]).to_json() + "\n"
            for name, key in zip(_checked_names(names, len(predictions)), predictions, strict=True)
        ]
        if lines:
            data = torch.frombuffer(bytearray("".join(lines).encode()), dtype=torch.uint8)
            self.documents.append(data.to(self.device))

    def compute(self) -> dict[str, Any]:
        """The figures of all ranks by name, such as `J&F`, `J` and `unseen/J`, as float64 tensors."""
        if not dim_zero_cat(self.documents).numel():
            return {}
        result = self._result()
        if not (self.truth_path or result.groups) and (groups := protocol_named(result.protocol).groups):
            needed = f"{result.protocol} needs each object's group ({', '.join(groups)})"
            rank_zero_warn(f"The headline of {needed}; pass its files as VosMetric(truth=path).")
        means = {name: each for name, each in result.all_means.items() if each is not None}
        return {name: torch.tensor(each, dtype=torch.float64) for name, each in means.items()}

    def result(self) -> Result:
        """The full result of all ranks, with every object and frame. Every rank must call it."""
        with self.sync_context(self.dist_sync_fn, should_sync=self.sync_on_compute):
            return self._result()

    def reset(self) -> None:
        """Forget all videos."""
        super().reset()
        # For a rank without a video, torchmetrics would gather floats beside the others' bytes.
        self.documents.append(torch.empty(0, dtype=torch.uint8, device=self.device))

    def _files(self) -> Truth | None:
        path = self.truth_path
        return _opened_truth(path, protocol=self.protocol, set_name=self.set_name) if path else None

    def _scored(self, name: str, prediction: Any, truth: Any) -> Result:
        if files := self._files():
            inputs = _beside_files(files, name, prediction)
        else:
            inputs = open_inputs(
                {name: truth}, {name: prediction}, protocol=self.protocol or DEFAULT_PROTOCOL
            )
        conversions = Conversions(void=self.void)
        return score(
            _shared_client(), *inputs, conversions, measures=self.measures, tolerance=self.tolerance
        ).result

    def _result(self) -> Result:
        lines = dim_zero_cat(self.documents).cpu().numpy().tobytes().splitlines()
        parts = (_named(Result.from_json(line), position) for position, line in enumerate(lines))
        result = Result.of(parts, on_conflict=self.on_conflict)
        left_out = (
            [name for name in files.sequences if name not in result] if (files := self._files()) else []
        )
        return replace(result, provenance=replace(result.provenance, left_out=tuple(sorted(left_out))))


def _beside_files(truth: Truth, name: str, clip: Any) -> tuple[Truth, Dataset]:
    """One sequence of the truth, and a clip: that sequence's frames in their order, or frames by number."""
    if name not in truth.sequences:
        cause = f"the truth has no such sequence; pass names= such as {some_names(list(truth.sequences), 2)}"
        raise refusal(Reason.NOT_FOUND, cause, sequence=name)
    numbers = truth.sequences[name].frames
    if not isinstance(clip, Mapping) and len(clip) != len(numbers):
        listed = some_names([str(number) for number in numbers])
        cause = (
            f"the prediction has {len(clip)} frames; give one for each of the truth's ({listed}), "
            "or a dict by frame number"
        )
        raise refusal(Reason.BAD_ARRAY, cause, sequence=name)
    frames = clip if isinstance(clip, Mapping) else dict(zip(numbers, clip, strict=True))
    only = replace(
        truth, units={name: truth.units[name]}, sequences={name: truth.sequences[name]}, protocol_rule=None
    )
    return only, in_memory({name: list(map(frames.get, range(numbers[-1] + 1)))}, "prediction")


def _checked_names(names: Any, count: int) -> list[str]:
    if names is None:
        ranks = torch.distributed
        if ranks.is_available() and ranks.is_initialized() and ranks.get_world_size() > 1:
            cause = "a sampler repeats videos to fill the ranks; pass names=, so that each counts once"
            raise refusal(Reason.BAD_OPTION, cause)
        return [_UNNAMED] * count
    listed = [names] if isinstance(names, str | int) else list(names)
    if len(listed) != count:
        raise refusal(Reason.BAD_OPTION, f"names= has {len(listed)} names for {count} videos")
    return [str(each.item() if hasattr(each, "item") else each) for each in listed]


def _named(result: Result, position: int) -> Result:
    """One video's result. If it had no name, its position is that."""
    if _UNNAMED not in result:
        return result
    name, sequence = f"video-{position:05}", result[_UNNAMED]
    objects = tuple(replace(each, sequence=name) for each in sequence.objects)
    return replace(result, sequences=(replace(sequence, name=name, video=name, objects=objects),))
