"""Pairs a prediction with the expected sequences and frames, and finds what is wrong in its layout."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from vosmeter.files.conversions import Conversions, Renumbered, converted, converted_truth, with_void
from vosmeter_common.datasets import Dataset, SequenceFiles
from vosmeter_common.datasets.masklets import ANNOTATED_EVERY, Masklets
from vosmeter_common.datasets.peek import Size, size_of, values_in
from vosmeter_common.errors import Problem, Reason, Side, VosmeterError, refusal
from vosmeter_common.masks.encodings import Masks, ObjectMasks
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.stream import Frame, SequenceConfig


class Expected(NamedTuple):
    """A sequence that the prediction must have: from the truth's files, or from a manifest with its size."""

    config: SequenceConfig
    """With its frames and its protocol."""
    truth: SequenceFiles | None = None
    size: Size | None = None
    frame_names: Sequence[str] = ()
    """The names of the frames' files, where they do not tell the frame numbers."""


@dataclass
class Pair:
    """What one stream sends. With neither `truth` nor `needed`, that is the prediction's every frame."""

    config: SequenceConfig
    prediction: SequenceFiles
    truth: SequenceFiles | None = None
    needed: Sequence[int] | None = None
    """The frames whose prediction is sent."""
    problems: list[Problem] = field(default_factory=list)
    differs: bool = False
    """Some prediction read so far is not its truth's very bytes."""

    @cached_property
    def numbers(self) -> Sequence[int]:
        """The numbers of the frames that are sent."""
        if self.truth:
            return self.truth.frames
        return self.prediction.frames if self.needed is None else self.needed

    def frames(self) -> Iterator[Frame]:
        """Those that can be read. The others are added to `problems`."""
        needed = set(self.numbers if self.needed is None else self.needed)
        for number in self.numbers:
            truth = self._read("truth", self.truth, number) if self.truth else None
            prediction = self._read("prediction", self.prediction, number) if number in needed else None
            if prediction is not None and not self.differs:
                self.differs = prediction != truth
            if truth is not None or (prediction is not None and self.truth is None):
                yield Frame(number, prediction, truth)

    def located(self, problem: Problem) -> Problem:
        """With the sequence's name and the file's path."""
        files = self.truth if problem.side == "truth" else self.prediction
        path = problem.path
        if path is None and files and problem.side:
            path = (
                files.path
                if problem.frame is None
                else files.path_of(problem.frame, _culprit(files, problem))
            )
        return replace(problem, sequence=self.config.name, path=path or None)

    def _read(self, side: Side, files: SequenceFiles, number: int) -> Masks | None:
        try:
            return files.read(number)
        except VosmeterError as error:
            self.problems += (self.located(replace(each, frame=number, side=side)) for each in error.problems)
            return None


@dataclass
class Pairing:
    """The pairs of a whole data set, and what was wrong or changed on the way."""

    pairs: list[Pair] = field(default_factory=list)
    """Also those with problems of their own, so that their pixels can be checked."""
    unpaired: list[Problem] = field(default_factory=list)
    extra_sequences: tuple[str, ...] = ()
    conversions: set[str] = field(default_factory=set)
    """Grows as the frames are read."""

    @property
    def problems(self) -> list[Problem]:
        """All that has been found so far."""
        return [*self.unpaired, *(problem for pair in self.pairs for problem in pair.problems)]


def pair_up(
    expected: Iterable[Expected], prediction: Dataset, conversions: Conversions | None = None
) -> Pairing:
    """Each expected sequence with its prediction. What does not pair up is listed, and not raised."""
    pairing, names = Pairing(), set()
    for each in expected:
        name = each.config.name
        names.add(name)
        if name not in prediction.sequences:
            path = f"{prediction.path}/{name}" if prediction.tree and not prediction.single else None
            pairing.unpaired.append(
                Problem(Reason.MISSING_SEQUENCE, "it is not in the prediction", name, path=path)
            )
            continue
        try:
            files = prediction.sequences[name]
            pairing.pairs.append(_pair(each, files, conversions or Conversions(), pairing.conversions))
        except VosmeterError as error:
            pairing.unpaired += (replace(problem, sequence=name) for problem in error.problems)
    pairing.extra_sequences = tuple(sorted(prediction.sequences.keys() - names))
    return pairing


def _pair(expected: Expected, files: SequenceFiles, conversions: Conversions, done: set[str]) -> Pair:
    config, truth = with_void(expected.config, conversions, done), expected.truth
    if 0 in config.object_frames and files.frames and not files.object_frames:
        cause = (
            "the truth has an object 0, which a label map cannot hold; save masks as video/object/frame.png"
        )
        raise refusal(Reason.BAD_LAYOUT, cause, path=files.path)
    files = _aligned(expected, files, conversions.frame_offset, done)
    needed = _needed(config)
    problems = []
    offset = _offset_seen(config.frames or (), files.frames, vouched=conversions.frame_offset == 0)
    if offset and any(needed.values()):
        problems.append(_offset_problem(config, files, conversions.frame_offset or 0))
        files = Renumbered(files, offset=offset)
    else:
        prompted = _prompted(expected, config.void) if files.object_frames and None in needed else ()
        problems += _missing_frames(config.name, needed, files, prompted)
    truth = truth and converted_truth(truth, conversions, done)
    size = expected.size or (size_of(truth) if truth and conversions.resize else None)
    present = sorted(set().union(*needed.values()) & set(files.frames))
    return Pair(config, converted(files, conversions, done, size), truth, present, problems)


def _aligned(expected: Expected, files: SequenceFiles, offset: int | None, done: set[str]) -> SequenceFiles:
    frames = expected.config.frames or ()
    files = files.aligned(frames, expected.frame_names)
    if offset:
        done.add(f"prediction: frame numbers shifted by the offset {offset}")
        files = Renumbered(files, offset=offset)
    # Masklet JSON has no file names, so the other side may be numbered by its rows or by the video's frames.
    numberings = {tuple(range(0, step * len(frames), step)) for step in (1, ANNOTATED_EVERY)}
    has_masklets = isinstance(expected.truth, Masklets) or isinstance(files, Masklets)
    if has_masklets and frames != files.frames and {frames, files.frames} == numberings:
        done.add("prediction: frames numbered by the rows of the masklet JSON")
        files = Renumbered(files, step=frames[1] / files.frames[1])
    return files


def _needed(config: SequenceConfig) -> dict[int | None, Sequence[int]]:
    """The scored frames of each object that has its own, or else of None."""
    protocol = protocol_named(config.protocol or DEFAULT_PROTOCOL)
    if config.object_frames:
        return {each: protocol.scored(frames) for each, frames in config.object_frames.items()}
    return {None: protocol.scored(config.frames or ())}


def _prompted(expected: Expected, void: int | None) -> list[int]:
    """The ids of the truth's first frame, where the prediction must use the same ones."""
    protocol = protocol_named(expected.config.protocol or DEFAULT_PROTOCOL)
    if expected.truth is None or protocol.frame.max_proposals or protocol.labels.merges:
        return []
    listed = expected.config.objects
    ids = next(iter(values_in(expected.truth)), [])
    return [each for each in ids if each not in (255, void) and (listed is None or each in listed)]


def _missing_frames(
    name: str, needed: dict[int | None, Sequence[int]], files: SequenceFiles, prompted: Iterable[int]
) -> list[Problem]:
    stored: dict[int | None, Sequence[int]] = dict(files.object_frames.items())
    if not stored:
        stored = {None: files.frames}
        needed = {None: sorted(set().union(*needed.values()))}
    elif None in needed:
        # An object that is not in the first frame may enter late, and needs its files from its first one on.
        first = {each: min(frames, default=0) for each, frames in stored.items()}
        earliest = min(first.values())
        first.update(dict.fromkeys(prompted, earliest))
        needed = {
            each: [number for number in needed[None] if number >= start or start == earliest]
            for each, start in first.items()
        }
    return [
        Problem(
            Reason.MISSING_FRAME,
            "it is missing",
            name,
            number,
            "prediction",
            files.path_of(number, each) or None,
        )
        for each, frames in needed.items()
        for number in sorted(set(frames) - set(stored.get(each, ())))
    ]


def _offset_seen(truth: Sequence[int], predicted: Sequence[int], *, vouched: bool) -> int:
    """Frames 1..n hold every scored frame of 0..n−1, and would be scored against the wrong ones."""
    if not predicted:
        return 0
    offset = predicted[0] - truth[0]
    is_shifted = len(predicted) == len(truth) and all(
        p - t == offset for p, t in zip(predicted, truth, strict=True)
    )
    is_apart = set(truth).isdisjoint(predicted)
    return offset if is_apart or (is_shifted and not vouched) else 0


def _offset_problem(config: SequenceConfig, files: SequenceFiles, given: int) -> Problem:
    truth, first, last = config.frames or (), files.frames[0] + given, files.frames[-1] + given
    at_start, at_end = first - truth[0], last - truth[-1]
    seen, advice = str(at_start), f"Or pass `--frame-offset {at_start}`."
    if at_end != at_start:
        seen = f"{at_start} at the start and {at_end} at the end"
        advice = f"If the first frames belong together, pass `--frame-offset {at_start}`."
    cause = f"its frames are {first}..{last} and the truth's are {truth[0]}..{truth[-1]}, an offset of {seen}"
    return Problem(Reason.FRAME_OFFSET, cause, config.name, None, "prediction", files.path or None, advice)


def _culprit(files: SequenceFiles, problem: Problem) -> int | None:
    """Of a frame with a file for each object, the object whose file has the problem by itself."""
    if not files.object_frames or problem.frame is None or problem.frame not in files.frames:
        return None
    from vosmeter_common.masks.decoding import decode

    object_id = None
    try:
        masks = files.read(problem.frame)
        for object_id, mask in masks.masks.items() if isinstance(masks, ObjectMasks) else ():
            decode(ObjectMasks({object_id: mask}))
    except VosmeterError:
        return object_id
    return None
