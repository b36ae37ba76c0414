"""From files, arrays or a video to a flicker report."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vosmeter._flicker.options import Cuts, checked_fps, cuts_by_sequence, gaps, stray_cuts
from vosmeter._flicker.report import FlickerReport
from vosmeter._flicker.video import MatteVideo
from vosmeter.files.advising import advising
from vosmeter.files.conversions import Conversions, converted
from vosmeter.files.memory import in_memory
from vosmeter.files.pairing import Pair
from vosmeter.files.streaming import OnProgress, stream_pairs
from vosmeter_common.datasets import Dataset, SequenceFiles, open_dataset
from vosmeter_common.datasets.names import is_video_name
from vosmeter_common.errors import Problem, Reason, VosmeterError, error_of, refusal
from vosmeter_common.masks.converting import share_of_white
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import FlickerOptions, SequenceConfig

if TYPE_CHECKING:
    from vosmeter.client import Client

_HALF = 0.5  # where a soft matte's edge is taken to lie


@advising
def flicker(
    masks: Any,
    *,
    fps: float | str | None = None,
    cuts: Cuts = (),
    threshold: float | None = None,
    channel: str | None = None,
    void: int | None = None,
    client: "Client | None" = None,
    progress: OnProgress | None = None,
) -> FlickerReport:
    """T for each frame and the ranked flicker events, in this process unless a `client` is given.

    `masks` is the path of a folder, a zip or a matte video; a (frames, height, width) array of ids; a list of
    frames; or a dict of such arrays or lists by the sequence's name. `cuts` holds the first frame of each new
    shot, by name if there are several sequences. The other options are those of `vosmeter flicker`.
    """
    from vosmeter.client import embedded

    rate = None if fps is None else checked_fps(fps)
    is_path = isinstance(masks, str | os.PathLike)
    is_video = is_path and is_video_name(os.fspath(masks)) and not Path(masks).is_dir()
    conversions = Conversions(
        threshold=_HALF if threshold is None and (channel or is_video) else threshold,
        channel=channel,
        void=void,
    )
    with contextlib.nullcontext(client) if client else embedded() as scorer:
        if is_video:
            video = MatteVideo(Path(masks), alpha=channel == "alpha")
            result = _of_video(scorer, video, Path(masks).stem, cuts, conversions, progress)
            return FlickerReport((result,), rate or (video.fps if video.fps > 0 else None))
        dataset = open_dataset(masks) if is_path else in_memory(masks, "prediction")
        return replace(_of_dataset(scorer, dataset, cuts, conversions, progress), fps=rate)


def _config(name: str, cuts: tuple[int, ...], frames: tuple[int, ...] | None = None) -> SequenceConfig:
    return SequenceConfig(
        name, measures=("T",), frames=frames, live_scores=False, flicker=FlickerOptions(cuts)
    )


def _of_video(
    client: "Client",
    video: MatteVideo,
    name: str,
    cuts: Cuts,
    conversions: Conversions,
    progress: OnProgress | None,
) -> SequenceResult:
    own_cuts = cuts_by_sequence(cuts, [name])[name]
    if problems := stray_cuts(name, range(video.stated_frames), own_cuts):
        raise error_of(problems)
    level = int(255 * share_of_white(conversions.threshold or 0))
    with client.open(_config(name, own_cuts)) as sequence:
        for number, matte in enumerate(video.mattes()):
            sequence.add(number, matte > level)
            if progress:
                progress(number + 1, video.stated_frames)
    return sequence.result


def _of_dataset(
    client: "Client", dataset: Dataset, cuts: Cuts, conversions: Conversions, progress: OnProgress | None
) -> FlickerReport:
    pairs, problems = [], list[Problem]()
    for name, own_cuts in cuts_by_sequence(cuts, dataset.sequences).items():
        try:
            pairs.append(_pair(name, dataset.sequences[name], own_cuts, conversions))
        except VosmeterError as error:
            problems += (replace(each, sequence=name) for each in error.problems)
    try:
        return FlickerReport(tuple(stream_pairs(client, pairs, problems=problems, progress=progress)))
    except VosmeterError as error:
        # A model that finds nothing in one sequence should not keep the others from being looked at.
        others = [pair for pair in pairs if not pair.problems]
        if not others or any(each.reason is not Reason.NOTHING_TO_SCORE for each in error.problems):
            raise
        results = stream_pairs(client, others, progress=progress)
        return FlickerReport(tuple(results), warnings=tuple(map(str, error.problems)))


def _pair(name: str, files: SequenceFiles, cuts: tuple[int, ...], conversions: Conversions) -> Pair:
    if not files.frames:
        raise refusal(Reason.MISSING_SEQUENCE, "it has no masks", path=files.path or None)
    if problems := [*stray_cuts(name, files.frames, cuts), *gaps(name, files.frames, cuts)]:
        raise error_of(problems)
    config = replace(_config(name, cuts, files.frames), void=conversions.void)
    return Pair(config, converted(files, conversions, set()))
