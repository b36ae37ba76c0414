"""`render`: scores one sequence under each method, and draws a figure or a clip of it."""

import contextlib
import warnings
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vosmeter._outputs import AnyPath, check_output, replacing
from vosmeter.files.advising import advising
from vosmeter.files.conversions import Conversions
from vosmeter.files.inputs import open_inputs
from vosmeter.files.scoring import Evaluation, score
from vosmeter.files.streaming import OnProgress
from vosmeter.reports.comparable import check_comparable
from vosmeter.reports.html.privacy import short_name
from vosmeter.reports.names import short_names
from vosmeter.reports.pictures.series import ObjectSeries, series_of, telling_frames
from vosmeter.reports.pictures.video import Videos, fitted
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.results import SequenceResult
from vosmeter_common.text import some_names

if TYPE_CHECKING:
    from PIL.Image import Image

    from vosmeter.client import Client

_FIGURE_ENDINGS = ".png", ".pdf", ".jpg", ".jpeg"
_USUAL_SIDES = 480, 960
_SIDES = 64, 4096


@advising
def render(
    truth: Any,
    *predictions: Any,
    out: AnyPath | None = None,
    sequence: str | None = None,
    frames: Iterable[int] | None = None,
    columns: int = 5,
    objects: Iterable[int] | None = None,
    names: Sequence[str] | None = None,
    colours: str = "errors",
    zoom: bool = False,
    video: AnyPath | None = None,
    size: int | None = None,
    fps: float = 24,
    protocol: str | None = None,
    measures: str | Iterable[str] = "J,F",
    client: "Client | None" = None,
    progress: OnProgress | None = None,
    **conversions: Any,
) -> "Image | None":
    """Draw the ground truth and one or more predictions of a sequence. Returns a figure, or None for a clip.

    `out` ending in .png, .pdf or .jpg gets a figure, and in .mp4, .webm or .avi a clip. Without `frames`, a
    figure has the `columns` frames where the methods differ most, and a clip every scored frame. `colours` is
    "errors" or "objects", and `size` a panel's longest side. `video` is the folder of the video's frames, if
    they are not beside the truth. The masks and the other options are as for `evaluate`.
    """
    from vosmeter.reports.render import clip, figure
    from vosmeter.reports.render.scene import Scene

    ending, endings = Path(out or "figure.png").suffix.lower(), (*_FIGURE_ENDINGS, *clip.CODECS)
    _require(ending in endings, f"the output ends in {', '.join(endings)}")
    _require(len(predictions) > 0, "there is no prediction to draw")
    _require(names is None or len(names) == len(predictions), "give one name for each prediction")
    _require(colours in ("errors", "objects"), f"the colours are 'errors' or 'objects', not {colours!r}")
    _require(size is None or _SIDES[0] <= size <= _SIDES[1], f"the size is from {_SIDES[0]} to {_SIDES[1]}")
    _require(columns > 0 and 0.1 <= fps <= 1000, "the columns are one or more, and the fps from 0.1 to 1000")
    if out is not None:
        check_output(out, [truth, *predictions, video])
    if is_clip := ending in clip.CODECS:
        clip.opencv()

    methods = _scored(truth, predictions, sequence, protocol, measures, Conversions(**conversions), client)
    names = names or _names(methods)
    for name, each in zip(names, methods, strict=True):
        for text in each.result.warnings:
            warnings.warn(f"{name}: {text}", stacklevel=2)
    shown = _objects(methods, objects)
    if frames is not None:
        numbers = _chosen(frames, methods[0].pairing.pairs[0].numbers, "frame")
    elif is_clip:
        numbers = sorted({number for each in shown for number in each.frames})
    else:
        numbers = telling_frames(shown, columns)
    panel = _panel_size(shown[0].sequence, size, clip.widest_panel(1 + len(methods)) if is_clip else None)
    videos = Videos(methods[0].truth, video)
    scale = clip.scale if is_clip else figure.scale
    scene = Scene(methods, names, shown, videos, panel, colours == "objects", zoom, scale)

    picture = None if is_clip else figure.draw_figure(scene, numbers)
    if out is not None:
        check_output(out, videos.folders)
        with replacing(out) as temporary:
            if picture is None:
                clip.write_clip(scene, numbers, temporary, fps, progress)
            else:
                figure.save_figure(picture, temporary)
    return picture


def _scored(
    truth: Any,
    predictions: Sequence[Any],
    sequence: str | None,
    protocol: str | None,
    measures: str | Iterable[str],
    conversions: Conversions,
    client: "Client | None",
) -> list[Evaluation]:
    from vosmeter.client import embedded

    wanted = None if sequence is None else [sequence]
    inputs = [open_inputs(truth, each, protocol=protocol, sequences=wanted) for each in predictions]
    for chosen, _ in inputs:
        if len(chosen.sequences) != 1:
            cause = f"there are several sequences: {some_names(list(chosen.sequences))}"
            raise refusal(Reason.BAD_OPTION, cause, advice="Name one with `--sequence NAME|sequence=`.")
    with contextlib.nullcontext(client) if client else embedded() as scorer:
        return [score(scorer, *each, conversions, measures=measures) for each in inputs]


def _names(methods: Sequence[Evaluation]) -> list[str]:
    """The predictions' folders or, where those are named alike, the folders above that differ."""
    paths = [each.result.provenance.prediction or "" for each in methods]
    names = {path: short_name(path) for path in paths if path}
    if len(set(names.values())) < len(names):
        names = dict(zip(names, short_names(list(map(Path, names))), strict=True))
    return [names.get(path, f"Method {number}") for number, path in enumerate(paths, 1)]


def _objects(methods: Sequence[Evaluation], ids: Iterable[int] | None) -> list[ObjectSeries]:
    check_comparable({f"prediction {number}": each.result for number, each in enumerate(methods, 1)})
    by_id = {each.id: each for each in series_of([each.result.sequences[0] for each in methods])}
    return [by_id[each] for each in _chosen(by_id if ids is None else dict.fromkeys(ids), by_id, "object")]


def _panel_size(sequence: SequenceResult, side: int | None, widest: int | None) -> tuple[int, int]:
    longest = max(sequence.width, sequence.height)
    usual = min(max(longest, _USUAL_SIDES[0]), _USUAL_SIDES[1])
    if widest:
        usual = min(usual, widest * longest // sequence.width)
    return fitted(sequence.width, sequence.height, side or usual)


def _chosen(wanted: Iterable[int], known: Collection[int], noun: str) -> list[int]:
    chosen = list(wanted)
    _require(len(chosen) > 0, f"choose one or more {noun}s")
    if unknown := sorted(set(chosen) - set(known)):
        has = ", ".join(map(str, known)) if len(known) < 9 else f"{min(known)} to {max(known)}"
        raise refusal(Reason.NOT_FOUND, f"the sequence has no {noun} {unknown[0]}; it has {has}")
    return chosen


def _require(holds: bool, cause: str) -> None:
    if not holds:
        raise refusal(Reason.BAD_OPTION, cause)
