"""The HTML report of a result that was just scored, of a saved one, or of two. Jinja loads on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from vosmeter._outputs import AnyPath, check_output, replace_text
from vosmeter.files.advising import advising
from vosmeter.files.conversions import Conversions
from vosmeter.files.scoring import Evaluation
from vosmeter.reports.comparable import ResultOrPath, loaded
from vosmeter.reports.comparison import Comparison, compare
from vosmeter.reports.html.carrying import Carried, carry
from vosmeter.reports.html.privacy import is_absolute, short_name
from vosmeter.reports.html.subject import Subject
from vosmeter.reports.pictures.masks import reopened
from vosmeter.reports.pictures.video import Videos
from vosmeter_common.advice import Interface
from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import Result
from vosmeter_common.text import counted

MAX_MEGABYTES = 48
_CAPTION_BYTES = 50_000  # what the thumbnails' captions and the note on the size may add


@dataclass(frozen=True)
class PictureOptions:
    """Where a page's pictures come from, and how large it may get. None is where the result was scored."""

    truth: Any = None
    predictions: Sequence[Any] = ()
    """One for each result, or none."""
    conversions: Conversions = Conversions()  # noqa: RUF009
    video: AnyPath | None = None
    max_megabytes: float = MAX_MEGABYTES


class Report(NamedTuple):
    """A page, and what its maker should be told about missing pictures."""

    html: str
    note: str = ""
    inputs: Sequence[str] = ()
    """What was read from beside the truth, and must not be written over."""


@advising
def write_report(
    result: ResultOrPath,
    path: AnyPath,
    *,
    truth: Any = None,
    prediction: Any = None,
    baseline: ResultOrPath | None = None,
    baseline_prediction: Any = None,
    video: AnyPath | None = None,
    max_megabytes: float = MAX_MEGABYTES,
    **conversions: Any,
) -> None:
    """Write the HTML report of a result or of its JSON file. With a `baseline`, the page compares the two.

    The pictures come from `truth`, `prediction` and `baseline_prediction`, or else from the files that the
    results name. These and `resize`, `threshold`, `channel` and `frame_offset` are as for `evaluate`.
    `video` is the folder of the videos' frames, if they are not beside the truth.
    """
    given = [result] if baseline is None else [baseline, result]
    predictions = [prediction] if baseline is None else [baseline_prediction, prediction]
    results = list(map(loaded, given))
    check_output(path, [*given, truth, *predictions, video, *recorded_paths(results)])
    options = PictureOptions(truth, predictions, Conversions(**conversions), video, max_megabytes)
    report = saved_report(results, options, None if baseline is None else compare(*results))
    check_output(path, report.inputs)
    replace_text(path, report.html)


def evaluation_report(evaluation: Evaluation) -> str:
    """The page of a result whose masks are still open."""
    return _pictured(_subject([evaluation.result]), [evaluation], PictureOptions()).html


def saved_report(
    results: Sequence[Result],
    options: PictureOptions,
    comparison: Comparison | None = None,
    labels: Sequence[str] = ("A", "B"),
) -> Report:
    """The page of one result, or of two with their comparison. Given masks that do not fit are an error.

    `labels` name two results whose predictions' names do not tell them apart.
    """
    from vosmeter.reports.html.page import Page

    subject = _subject(results, comparison, labels)
    if not subject.objects:
        return Report(Page(subject).text(Carried()))
    predictions = options.predictions or [None] * len(results)
    try:
        methods = [_reopened(*each, options, results) for each in zip(results, predictions, strict=True)]
        return _pictured(subject, methods, options)
    except VosmeterError as error:
        if any(each is not None for each in (options.truth, *predictions, options.video)):
            raise
        # The cause may name the sender's folders.
        absence = "The masks could not be read as they were scored, so this page has the scores alone."
        problem = error.advise_for(Interface("command", ("truth", "prediction"))).problems[0]
        return Report(
            Page(subject).text(Carried(), absence), f"No pictures: {problem}. {problem.fix}".rstrip()
        )


def recorded_paths(results: Sequence[Result]) -> list[str]:
    """The paths of the masks that the results were scored from. A stored run has names in their place."""
    names = (name for each in results for name in (each.provenance.truth, each.provenance.prediction))
    return [name for name in names if name and is_absolute(name)]


def _subject(
    results: Sequence[Result], comparison: Comparison | None = None, labels: Sequence[str] = ()
) -> Subject:
    names = [short_name(each.provenance.prediction or "") for each in results]
    if comparison and len(set(filter(None, names))) < len(names):
        names = list(map(short_name, labels))
    return Subject(tuple(results), tuple(name or "Results" for name in names), comparison)


def _reopened(
    result: Result, prediction: Any, options: PictureOptions, results: Sequence[Result]
) -> Evaluation:
    def or_recorded(given: Any, *recorded: str | None) -> Any:
        paths = [each for each in recorded if each in recorded_paths(results)]
        if given is None and not paths:
            advice = "Give both `--truth|truth=` and `--prediction|prediction=`."
            raise refusal(Reason.NOT_FOUND, "the result names no mask files", advice=advice)
        return paths[0] if given is None else given

    truth = or_recorded(options.truth, *(each.provenance.truth for each in (result, *results)))
    # Of two methods, one may have been scored without the other's conversions.
    needs_none = not result.provenance.conversions and any(each.provenance.conversions for each in results)
    conversions = Conversions() if needs_none else options.conversions
    return reopened(result, truth, or_recorded(prediction, result.provenance.prediction), conversions)


def _pictured(subject: Subject, methods: Sequence[Evaluation], options: PictureOptions) -> Report:
    from vosmeter.reports.html.page import Page

    page = Page(subject)
    room = options.max_megabytes * 1e6 - len(page.text(Carried()).encode()) - _CAPTION_BYTES
    videos = Videos(methods[0].truth, options.video)
    carried = carry(subject.objects, methods, videos, room)
    note = _size_note(subject, carried, options.max_megabytes)
    return Report(page.text(carried, note), note, [*methods[0].truth.json_paths, *videos.folders])


def _size_note(subject: Subject, carried: Carried, megabytes: float) -> str:
    which, kept = "most changed" if subject.comparison else "worst", []
    if (whole := sum(map(all, carried.chunks.values()))) < len(subject.objects):
        part = " (and part of the next)" if len(carried.chunks) > whole else ""
        of_all = f"the masks of the {whole:,} {which} of {counted(len(subject.objects), 'object')}{part}"
        kept.append(of_all if carried.chunks else "the scores")
    if carried.lacks_video:
        kept.append(f"{sum(map(len, carried.jpegs.values())):,} video frames, taken from the {which} objects")
    return f"To stay under {megabytes:g} MB, this page has only {' and '.join(kept)}." if kept else ""
