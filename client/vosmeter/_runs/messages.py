"""From the messages of DatasetService and RunService to the SDK's values."""

from datetime import datetime, timezone
from typing import Any

import numpy as np

from vosmeter._runs.values import DatasetInfo, Prompts, RunInfo, SequenceManifest
from vosmeter_common.results import Summary
from vosmeter_common.wire.requests import load_measure_names
from vosmeter_common.wire.responses import load_figures, load_measures, load_problems
from vosmeter_common.wire.v1 import datasets_pb2, runs_pb2
from vosmeter_common.wire.v1.scorer_pb2 import ProblemList


def load_dataset(message: datasets_pb2.Dataset) -> DatasetInfo:
    """The data set that a message describes."""
    return DatasetInfo(
        name=message.name,
        protocol=message.protocol,
        measures=load_measure_names(message.measures),
        sequence_count=message.sequence_count,
        hidden=message.hidden,
        truth_digest=message.truth_digest or None,
        set_name=message.set_name or None,
        opens=_time(message, "open_time"),
        closes=_time(message, "close_time"),
    )


def load_sequence(message: datasets_pb2.SequenceManifest) -> SequenceManifest:
    """One sequence of a manifest."""
    object_frames = {each: tuple(own.frames) for each, own in sorted(message.object_frames.items())}
    size = message.height_pixels, message.width_pixels
    return SequenceManifest(
        *(*size, tuple(message.frames), tuple(message.ids), object_frames),
        video=message.video or message.name,
        text=message.text if message.HasField("text") else None,
        frame_names=tuple(message.frame_names),
        groups=tuple(message.groups),
    )


def load_prompts(message: datasets_pb2.GetPromptsResponse) -> Prompts:
    """A sequence's prompts, as arrays or as text."""
    prompts: Prompts = {}
    for each in message.prompts:
        mask = each.mask
        pixels = np.repeat(np.frombuffer(mask.labels, np.bool_), np.frombuffer(mask.lengths, "<u4"))
        prompt = each.text if each.HasField("text") else pixels.reshape(mask.height_pixels, mask.width_pixels)
        prompts.setdefault(each.frame, {})[each.id] = prompt
    return prompts


def load_run(message: runs_pb2.Run) -> RunInfo:
    """The run that a message describes."""
    failures = load_problems(ProblemList(problems=[message.failure])) if message.HasField("failure") else []
    return RunInfo(
        id=message.id,
        store_id=message.store_id,
        name=message.name,
        team=message.team,
        dataset=message.dataset,
        protocol=message.protocol,
        measures=load_measure_names(message.measures),
        hidden=message.hidden,
        created=message.create_time.ToDatetime(timezone.utc),
        sequence_count=message.sequence_count,
        stored_count=message.stored_count,
        summary=_summary(message.summary) if message.HasField("summary") else None,
        released=_time(message, "release_time"),
        stale=message.stale,
        scorer_version=message.scorer_version or None,
        failure=next(iter(failures), None),
    )


def _time(message: Any, field: str) -> datetime | None:
    return getattr(message, field).ToDatetime(timezone.utc) if message.HasField(field) else None


def _summary(message: runs_pb2.RunSummary) -> Summary:
    groups = {
        each.name: Summary(load_measures(each.measures), load_figures(each.figures))
        for each in message.groups
    }
    return Summary(load_measures(message.measures), load_figures(message.figures), groups)
