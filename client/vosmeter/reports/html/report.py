"""The report of a result that was just scored, or of a saved one. Pillow and Plotly load on first use."""

import os
from pathlib import Path
from typing import Any

from vosmeter.files.conversions import Conversions
from vosmeter.files.scoring import Evaluation
from vosmeter.reports.comparable import ResultOrPath, loaded
from vosmeter.reports.html.worst import worst_frames
from vosmeter.reports.rows import worst_first
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import Result


def write_report(
    result: ResultOrPath,
    path: str | os.PathLike[str],
    *,
    truth: Any = None,
    prediction: Any = None,
    **conversions: Any,
) -> None:
    """Write the HTML report of a result or of its JSON file.

    The pictures come from `truth` and `prediction`, or else from the files that the result names. These and
    `resize`, `threshold`, `channel` and `frame_offset` are as for `evaluate`.
    """
    page, _ = saved_report(loaded(result), truth, prediction, Conversions(**conversions))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(page.encode())


def evaluation_report(evaluation: Evaluation) -> str:
    from vosmeter.reports.html.page import render
    from vosmeter.reports.html.pictures import draw

    result = evaluation.result
    frames = worst_frames(worst_first(result))
    return render(result, frames, draw(result, frames, evaluation.truth.dataset, evaluation.pairing))


def saved_report(
    result: Result, truth: Any, prediction: Any, conversions: Conversions
) -> tuple[str, str | None]:
    """The page, and why it has no pictures. Masks that were given and do not fit are an error."""
    from vosmeter.reports.html.page import render
    from vosmeter.reports.html.pictures import draw, reopen

    frames = worst_frames(worst_first(result))
    if not frames:
        return render(result, frames), None
    try:
        masks = (
            _or_recorded(truth, result.provenance.truth),
            _or_recorded(prediction, result.provenance.prediction),
        )
        pictures = draw(result, frames, *reopen(result, *masks, conversions))
    except VosmeterError as error:
        if truth is not None or prediction is not None:
            raise
        note = f"No pictures: {error.problems[0]}."
        return render(result, frames, note=note), note
    return render(result, frames, pictures), None


def _or_recorded(given: Any, recorded: str | None) -> Any:
    if given is not None:
        return given
    # A run records the names of its data set and itself, which are no paths.
    if recorded is None or not Path(recorded).is_absolute():
        raise refusal(
            Reason.NOT_FOUND, "the result names no mask files, so give both --truth and --prediction"
        )
    return recorded
