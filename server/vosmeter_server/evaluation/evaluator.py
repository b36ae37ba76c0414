"""One sequence's state."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vosmeter_common.errors import InvalidInputError, Problem, Reason, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_FRAME_NUMBER, MAX_WAITING_BYTES
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Frame, FrameScores, SequenceConfig, check_frame_count
from vosmeter_server.evaluation.frame_scorer import Costs, FrameJob, FrameScorer
from vosmeter_server.evaluation.live import LiveScores
from vosmeter_server.evaluation.score_log import ScoreLog
from vosmeter_server.evaluation.score_table import ScoreTable
from vosmeter_server.evaluation.sequence_result import check_score_count, sequence_result
from vosmeter_server.evaluation.supplied_truth import SuppliedTruth
from vosmeter_server.evaluation.temporal_pairs import too_many_waiting
from vosmeter_server.evaluation.timeline import missing

_MOST_PROBLEMS = 1_000
# About what Python needs for each frame that has come, each that is declared, and each object in a frame.
_FRAME_BYTES, _DECLARED_BYTES, _ROW_BYTES = 600, 140, 160


class SequenceEvaluator:
    """Scores one sequence, whose frames may come in any order. Each is admitted, measured and committed.

    Admit and commit in the order of arrival, one at a time. Once `is_settled`, measure any number at a
    time, on any number of threads; until then the first frames decide what the later ones mean.
    """

    def __init__(self, config: SequenceConfig, supplied: SuppliedTruth | None = None) -> None:
        self.config = config
        self._protocol = protocol_named(config.protocol or DEFAULT_PROTOCOL)
        if supplied and supplied.drops_other_ids:
            self._protocol = replace(self._protocol, refuses_other_ids=False)
        self._supplied = supplied
        self._scorer = FrameScorer(config, self._protocol, supplied)
        self._log = ScoreLog()
        self._live = None
        if config.live_scores:
            self._live = LiveScores(config.measures, has_proposals=bool(self._protocol.frame.max_proposals))
        self._has_truth: bool | None = True if supplied else None
        self._fingerprints: dict[int, bytes] = {}
        self._recorded_positions: set[int] = set()
        self._uncertain: list[FrameJob] = []
        self._uncertain_bytes = 0
        self._knowledge = self._scorer.interpreter.knowledge
        self._problems: list[Problem] = []

    @property
    def is_settled(self) -> bool:
        """Whether the size and the kind of truth are known, so that frames can be measured in parallel."""
        return self._scorer.interpreter.kind is not None and self._scorer.size is not None

    @property
    def nbytes(self) -> int:
        """About how much memory it holds between frames. Any thread may ask."""
        declared = len(self.config.frames or ()) + sum(map(len, self.config.object_frames.values()))
        scored = _FRAME_BYTES * len(self._fingerprints) + _ROW_BYTES * self._log.row_count
        return _DECLARED_BYTES * declared + scored + self._waiting_bytes()

    def add(self, frame: Frame) -> FrameScores | None:
        """Admit, measure and commit a frame on this thread. Gives its live scores."""
        job = self.admit(frame)
        self.measure([job])
        return self.commit(job)

    def admit(self, frame: Frame) -> FrameJob:
        """The job for a frame that has arrived, with what is wrong in its number or its sides."""
        job = FrameJob(
            frame, self._scorer.timeline.position(frame.number), frame.number in self._fingerprints
        )
        if job.position is not None:
            self._fingerprints.setdefault(frame.number, b"")
            try:
                self._check_frame(frame)
            except VosmeterError as error:
                job.note(error)
        elif frame.truth is not None and (declared := self.config.frames):
            frames = f"{len(declared)} frames from {declared[0]} to {declared[-1]}"
            job.note(refusal(Reason.MIXED_TRUTH, f"it has truth, but is not among the declared {frames}"))
        return job

    def measure(self, jobs: Iterable[FrameJob]) -> Costs:
        """Decode and score admitted frames. Gives the time that each stage took."""
        return self._scorer.measure([job for job in jobs if job.position is not None and not job.problems])

    def commit(self, job: FrameJob) -> FrameScores | None:
        """Record a measured frame. Gives its live scores, if the stream has any."""
        answer = FrameScores(job.frame.number) if self._live else None
        try:
            self._commit(job, answer)
        except VosmeterError as error:
            job.note(error)
        if job.problems:
            self._report(job.problems)
        return answer

    def finish(self) -> SequenceResult:
        """The result under the protocol. Raises all the problems that the sequence had."""
        try:
            return self._finish()
        except VosmeterError as error:
            raise self._error([*self._problems, *error.problems]) from None

    def _check_frame(self, frame: Frame) -> None:
        check_frame_count(len(self._fingerprints), self.config.name)
        if frame.number > MAX_FRAME_NUMBER:
            raise refusal(Reason.BAD_OPTION, f"frame numbers go up to {MAX_FRAME_NUMBER}")
        if self._supplied:
            if frame.truth is not None:
                raise refusal(Reason.PERMISSION_DENIED, "a hosted data set supplies the truth; send none")
            return
        if frame.truth is None and frame.prediction is None:
            raise refusal(Reason.BAD_OPTION, "the frame has neither a prediction nor truth")
        if self._has_truth is None:
            self._has_truth = frame.truth is not None
            if not self._has_truth:
                self._go_without_truth()
        if self._has_truth != (frame.truth is not None):
            cause = (
                "this frame has no truth, but others do" if self._has_truth else "earlier frames had no truth"
            )
            raise refusal(Reason.MIXED_TRUTH, cause)

    def _go_without_truth(self) -> None:
        if "T" not in self.config.measures:
            raise refusal(Reason.BAD_OPTION, "the frame has no truth, which J and F need")
        self._scorer.interpreter.go_without_truth()

    def _commit(self, job: FrameJob, answer: FrameScores | None) -> None:
        if job.record is None or job.problems:
            return
        if not job.is_repeat:
            self._fingerprints[job.frame.number] = job.fingerprint
        elif self._fingerprints[job.frame.number] != job.fingerprint:
            raise refusal(Reason.DIFFERENT_REPEAT, "the frame was sent before, with different masks")
        if self._live and answer and job.prediction and job.truth:
            self._live.add_comparison(answer, job.record.scores, counts=not job.is_repeat)
        if job.is_repeat:
            self._answer_pair(answer, job.position, counts=False)
        elif job.is_certain:
            self._record(job, answer)
        else:
            self._uncertain.append(job)
            self._uncertain_bytes += self._nbytes(job)
        if self._knowledge != job.knowledge:
            self._knowledge = job.knowledge
            self._settle_uncertain(answer)
        if self._live and answer:
            self._live.add_means(answer)
        if self._waiting_bytes() > MAX_WAITING_BYTES:
            raise too_many_waiting()
        check_score_count(self._scorer.interpreter.id_count("prediction") * len(self._fingerprints))
        if not self._supplied:
            check_score_count(self._scorer.interpreter.id_count("truth") * len(self._fingerprints))
            check_score_count(self._log.row_count // 2)

    def _waiting_bytes(self) -> int:
        temporal, flicker = self._scorer.temporal, self._scorer.flicker
        watched = (temporal.waiting_bytes if temporal else 0) + (flicker.waiting_bytes if flicker else 0)
        return self._uncertain_bytes + watched

    def _record(self, job: FrameJob, answer: FrameScores | None) -> None:
        assert job.record is not None and job.position is not None
        self._log.record(job.frame.number, job.record)
        if answer is not None:
            self._recorded_positions.add(job.position)
            self._answer_pair(answer, job.position, counts=True)
            self._answer_pair(answer, job.position + 1, counts=True)

    def _answer_pair(self, answer: FrameScores | None, later: int | None, *, counts: bool) -> None:
        # A frame further on may be measured already, but its pair belongs in its own answer.
        temporal = self._scorer.temporal
        if (
            self._live
            and answer
            and temporal
            and later in temporal.pairs
            and {later - 1, later} <= self._recorded_positions
        ):
            self._live.add_pair(
                answer, self._scorer.timeline.number(later), temporal.pairs[later], counts=counts
            )

    def _settle_uncertain(self, answer: FrameScores | None) -> None:
        waiting, self._uncertain = self._uncertain, []
        for job in waiting:
            job.is_certain = self._scorer.interpreter.is_certain(job.truth, job.prediction)
            if not job.is_certain:
                self._uncertain.append(job)
                continue
            self._uncertain_bytes -= self._nbytes(job)
            self._scorer.score_again(job)
            if job.problems:
                self._report(job.problems)
            else:
                self._record(job, answer)

    def _report(self, problems: Sequence[Problem]) -> None:
        self._problems += problems
        can_go_on = all(each.reason.error is InvalidInputError for each in problems)
        if not (self.config.list_problems and can_go_on and len(self._problems) < _MOST_PROBLEMS):
            raise self._error(self._problems)

    def _error(self, problems: Iterable[Problem]) -> VosmeterError:
        named = dict.fromkeys(replace(each, sequence=self.config.name) for each in problems)
        return error_of(list(named)[:_MOST_PROBLEMS])

    def _finish(self) -> SequenceResult:
        timeline = self._scorer.timeline
        if self._supplied:
            for number in sorted(set(timeline.declared or ()) - self._fingerprints.keys()):
                self.add(Frame(number))
        if not self._fingerprints and timeline.declared is None:
            raise refusal(Reason.NOTHING_TO_SCORE, "nothing to score: no frame was sent")
        self._scorer.interpreter.has_seen_all = True
        self._settle_uncertain(None)
        numbers = timeline.whole(self._fingerprints)
        needed = timeline.needing_prediction(numbers) if self._has_truth else ()
        # Without all of the truth, or with no good prediction, the protocol's complaints would be false.
        lacks_truth = any(each.side != "prediction" or each.frame == numbers[0] for each in self._problems)
        unpredicted = (each for each in needed if each in self._log.without_prediction)
        self._problems += missing(unpredicted, "got no prediction")
        self._scorer.interpreter.check_whole_sequence(
            has_true_ids=not self._supplied or self._supplied.has_true_ids
        )
        if lacks_truth:
            raise error_of(self._problems)
        table = ScoreTable(self._log, numbers)
        return sequence_result(self.config, self._protocol, self._scorer, self._log, table, self._problems)

    def _nbytes(self, job: FrameJob) -> int:
        return job.frame.nbytes + sum(each.shapes.nbytes for each in (job.prediction, job.truth) if each)
