"""The costly work on frames, which many threads do at once."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from vosmeter_common.errors import Problem, Reason, Side, VosmeterError, error_of, refusal
from vosmeter_common.masks.decoded import Decoded
from vosmeter_common.masks.decoding import RESIZE_ADVICE, decoding
from vosmeter_common.masks.meaning import TruthKind
from vosmeter_common.masks.shapes import TABLE_COLUMNS, Shapes, of_objects
from vosmeter_common.native import Steps, alone, together
from vosmeter_common.protocols import Protocol
from vosmeter_common.stream import DEFAULT_TOLERANCE, Frame, SequenceConfig
from vosmeter_server.evaluation.label_interpreter import LabelInterpreter
from vosmeter_server.evaluation.score_log import FrameRecord
from vosmeter_server.evaluation.scored_objects import check_proposals
from vosmeter_server.evaluation.supplied_truth import SuppliedTruth
from vosmeter_server.evaluation.temporal_pairs import TemporalPairs
from vosmeter_server.evaluation.timeline import Timeline
from vosmeter_server.measures.frame import FrameOptions, score_frame

_SIDES: tuple[Side, Side] = "truth", "prediction"
_Decoding = Decoded | VosmeterError | None


@dataclass(slots=True)
class FrameJob:
    """One frame on its way through the evaluator."""

    frame: Frame
    position: int | None
    is_repeat: bool = False
    prediction: Decoded | None = None
    truth: Decoded | None = None
    fingerprint: bytes = b""
    """Of the masks as they were sent."""
    record: FrameRecord | None = None
    watched: tuple[Shapes | None, Shapes | None] = None, None
    """The prediction and the truth as T sees them."""
    knowledge: object = None
    """What was known of the labels' meaning when this frame was decoded."""
    is_certain: bool = True
    problems: list[Problem] = field(default_factory=list)

    def note(self, error: VosmeterError, side: Side | None = None) -> None:
        """Add an error's problems, placed in this frame."""
        self.problems += [
            replace(each, frame=self.frame.number, side=each.side or side) for each in error.problems
        ]


class Costs(NamedTuple):
    """The seconds that each stage took on a batch of frames."""

    decode_seconds: float = 0.0
    compare_seconds: float = 0.0
    t_seconds: float = 0.0


class FrameScorer:
    """Decodes one sequence's frames and measures J, F, T and flicker on them."""

    def __init__(self, config: SequenceConfig, protocol: Protocol, supplied: SuppliedTruth | None) -> None:
        self.timeline = Timeline(config, protocol)
        self.interpreter = LabelInterpreter(config, protocol.labels, supplied.meaning if supplied else None)
        self.temporal = TemporalPairs(self.timeline.last_position) if "T" in config.measures else None
        self.size: tuple[int, int] | None = None
        measures_f = "F" in config.measures or bool(protocol.frame.max_proposals)
        self.options = FrameOptions(config.tolerance or DEFAULT_TOLERANCE, measures_f, protocol.frame)
        self.flicker = None
        if config.flicker is not None:
            from vosmeter_server.flicker import FlickerWatcher

            self.flicker = FlickerWatcher([self.timeline.position_from(cut) for cut in config.flicker.cuts])
        self._protocol = protocol
        self._supplied = supplied

    def measure(self, jobs: Sequence[FrameJob]) -> Costs:
        """Measure a batch, and give its costs. What it tells of the labels is learnt in its order."""
        started = time.perf_counter()
        decoded = together([self._decode(job.frame, side) for job in jobs for side in _SIDES])
        all_decoded = time.perf_counter()
        together(map(self._learn_and_compare, jobs, decoded[::2], decoded[1::2]))
        compared = time.perf_counter()
        for job in jobs:
            self._watch(job)
        return Costs(all_decoded - started, compared - all_decoded, time.perf_counter() - compared)

    def score_again(self, job: FrameJob) -> None:
        """Measure a frame that had to wait until the meaning of its labels was known."""
        alone(self._compare(job))
        self._watch(job)

    def _decode(self, frame: Frame, side: Side) -> Steps[_Decoding]:
        masks = frame.truth if side == "truth" else frame.prediction
        try:
            if side == "truth" and self._supplied:
                return self._supplied.read(frame.number)
            as_grey = self._protocol.labels.any_value_is_target
            return None if masks is None else (yield from decoding(masks, as_grey=as_grey))
        except VosmeterError as error:
            return error_of(error.problems)  # without the traceback, which holds the runs

    def _learn_and_compare(self, job: FrameJob, truth: _Decoding, prediction: _Decoding) -> Steps[None]:
        # The truth goes first, so that a size that differs is blamed on the prediction.
        job.truth = self._learn(job, "truth", truth)
        job.prediction = self._learn(job, "prediction", prediction)
        job.knowledge = self.interpreter.knowledge
        job.is_certain = self.interpreter.is_certain(job.truth, job.prediction)
        yield from self._compare(job)

    def _learn(self, job: FrameJob, side: Side, decoded: _Decoding) -> Decoded | None:
        if not isinstance(decoded, Decoded):
            if decoded is not None:
                job.note(decoded, side)
            return None
        try:
            self._check_size(decoded.shapes, side)
            self.interpreter.learn(side, decoded)
        except VosmeterError as error:
            job.note(error, side)
            return None
        return decoded

    def _check_size(self, shapes: Shapes, side: Side) -> None:
        height, width = self.size = self.size or (shapes.height, shapes.width)
        if (shapes.height, shapes.width) != self.size:
            cause = f"its size is {shapes.width}×{shapes.height}, but the sequence's is {width}×{height}"
            can_be_scaled = side == "prediction" and self.interpreter.kind is not TruthKind.ABSENT
            raise refusal(Reason.SIZE_MISMATCH, cause, advice=RESIZE_ADVICE if can_be_scaled else "")

    def _compare(self, job: FrameJob) -> Steps[None]:
        try:
            if not job.problems:
                job.record = yield from self._frame_record(job)
        except VosmeterError as error:
            job.note(error, "prediction")

    def _frame_record(self, job: FrameJob) -> Steps[FrameRecord]:
        assert self.size is not None
        masks = self.interpreter.read(job.frame.number, job.truth, job.prediction, is_certain=job.is_certain)
        truth, prediction = masks.truth, masks.prediction
        sent_prediction, prediction_digest = _digests(job.prediction, prediction)
        sent_truth, truth_digest = _digests(job.truth, truth)
        job.fingerprint = (sent_prediction or b"-") + (sent_truth or b"-")
        compared = masks.scored_prediction or _empty(*self.size), masks.scored_truth or _empty(*self.size)
        if self._protocol.frame.max_proposals and job.is_certain:
            check_proposals(compared[0].ids, self._protocol)  # before all their pairs are scored
        job.watched = masks.watched_prediction, masks.scored_truth
        return FrameRecord(
            *(yield from score_frame(*compared, self.options)),
            truth_digest,
            prediction_digest,
            prediction.ids if prediction else (),
        )

    def _watch(self, job: FrameJob) -> None:
        assert job.position is not None
        watched, job.watched = job.watched, (None, None)
        try:
            if job.is_certain and not job.is_repeat:
                self._link(job.position, *watched)
        except VosmeterError as error:
            job.note(error, "prediction")

    def _link(self, position: int, prediction: Shapes | None, truth: Shapes | None) -> None:
        if self.flicker is not None and prediction is not None:
            self.flicker.see(position, prediction)
        if self.temporal is None:
            return
        shapes = prediction
        if truth is not None and self._protocol.has_prompt:
            prompted = self.timeline.objects_starting_at(self.timeline.number(position))
            if position == 0:
                shapes = truth
            elif prompted:
                objects = {each: prediction.runs_of(each) for each in prediction.ids} if prediction else {}
                shapes = of_objects(
                    truth.height, truth.width, objects | {i: truth.runs_of(i) for i in prompted}
                )
        self.temporal.link(position, shapes, truth)


def _digests(sent: Decoded | None, read: Shapes | None) -> tuple[bytes | None, bytes | None]:
    if sent is None or read is None:
        return None, None
    digest = sent.shapes.digest()
    return digest, digest if read is sent.shapes else read.digest()


def _empty(height: int, width: int) -> Shapes:
    return Shapes(height, width, [], np.empty((0, TABLE_COLUMNS), np.int32), np.empty((0, 3), np.int32))
