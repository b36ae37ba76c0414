"""One sequence's state."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vosmeter_common.errors import InvalidInputError, Problem, Reason, VosmeterError, error_of, refusal
from vosmeter_common.limits import MAX_FRAME_NUMBER, MAX_WAITING_BYTES
from vosmeter_common.masks.reading import TruthKind
from vosmeter_common.protocols import DEFAULT_PROTOCOL, protocol_named
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Frame, FrameScores, SequenceConfig, check_frame_count
from vosmeter_server.evaluation.chain import too_many_waiting
from vosmeter_server.evaluation.hosted import HostedTruth
from vosmeter_server.evaluation.ledger import Ledger
from vosmeter_server.evaluation.live import LiveScores
from vosmeter_server.evaluation.meter import Costs, Meter, Work
from vosmeter_server.evaluation.outcome import check_score_count, outcome
from vosmeter_server.evaluation.sheet import Sheet
from vosmeter_server.evaluation.timeline import missing

_MOST_PROBLEMS = 1_000


class SequenceEvaluator:
    """Each frame is admitted, measured and committed.

    Admit and commit in the order of arrival, one at a time. Once `is_settled`, measure any number at a
    time, on any number of threads; until then the first frames decide what the later ones mean.
    """

    def __init__(self, config: SequenceConfig, hosted: HostedTruth | None = None) -> None:
        self.config = config
        self._protocol = protocol_named(config.protocol or DEFAULT_PROTOCOL)
        self._hosted = hosted
        self._meter = Meter(config, self._protocol, hosted)
        self._ledger = Ledger()
        self._live = None
        if config.live_scores and not self._meter.is_hidden:
            self._live = LiveScores(config.measures, has_proposals=bool(self._protocol.max_proposals))
        self._has_truth: bool | None = True if hosted else None
        self._fingerprints: dict[int, bytes] = {}
        self._recorded_positions: set[int] = set()
        self._uncertain: list[Work] = []
        self._uncertain_bytes = 0
        self._knowledge = self._meter.reading.knowledge
        self._problems: list[Problem] = []

    @property
    def is_settled(self) -> bool:
        return self._meter.reading.kind is not None and self._meter.size is not None

    def add(self, frame: Frame) -> FrameScores | None:
        """All three steps, on this thread."""
        work = self.admit(frame)
        self.measure([work])
        return self.commit(work)

    def admit(self, frame: Frame) -> Work:
        work = Work(frame, self._meter.timeline.position(frame.number), frame.number in self._fingerprints)
        if work.position is not None:
            self._fingerprints.setdefault(frame.number, b"")
            try:
                self._check_frame(frame)
            except VosmeterError as error:
                work.note(error)
        elif frame.truth is not None and (declared := self.config.frames):
            frames = f"{len(declared)} frames from {declared[0]} to {declared[-1]}"
            work.note(refusal(Reason.MIXED_TRUTH, f"it has truth, but is not among the declared {frames}"))
        return work

    def measure(self, works: Iterable[Work]) -> Costs:
        return self._meter.measure(
            [work for work in works if work.position is not None and not work.problems]
        )

    def commit(self, work: Work) -> FrameScores | None:
        """The frame's live scores, if the stream has any."""
        answer = FrameScores(work.frame.number) if self._live else None
        try:
            self._commit(work, answer)
        except VosmeterError as error:
            work.note(error)
        if work.problems:
            self._report(work.problems)
        return answer

    def finish(self) -> SequenceResult:
        try:
            return self._finish()
        except VosmeterError as error:
            raise self._error([*self._problems, *error.problems]) from None

    def _check_frame(self, frame: Frame) -> None:
        check_frame_count(len(self._fingerprints), self.config.name)
        if frame.number > MAX_FRAME_NUMBER:
            raise refusal(Reason.BAD_OPTION, f"frame numbers go up to {MAX_FRAME_NUMBER}")
        if self._hosted:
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
        self._meter.reading.kind = TruthKind.ABSENT

    def _commit(self, work: Work, answer: FrameScores | None) -> None:
        if work.entry is None or work.problems:
            return
        if not work.is_repeat:
            self._fingerprints[work.frame.number] = work.fingerprint
        elif self._fingerprints[work.frame.number] != work.fingerprint:
            raise refusal(Reason.DIFFERENT_REPEAT, "the frame was sent before, with different masks")
        if self._live and answer and work.prediction and work.truth:
            self._live.add_comparison(answer, work.entry.scores, counts=not work.is_repeat)
        if work.is_repeat:
            self._answer_pair(answer, work.position, counts=False)
        elif work.is_certain:
            self._record(work, answer)
        else:
            self._uncertain.append(work)
            self._uncertain_bytes += self._nbytes(work)
        if self._knowledge != work.knowledge:
            self._knowledge = work.knowledge
            self._settle_uncertain(answer)
        if self._live and answer:
            self._live.add_means(answer)
        watchers = (self._meter.chain, self._meter.flicker)
        if self._uncertain_bytes + sum(each.waiting_bytes for each in watchers if each) > MAX_WAITING_BYTES:
            raise too_many_waiting()
        check_score_count(len(self._meter.reading.stored_ids("prediction")) * len(self._fingerprints))
        if not self._hosted:
            check_score_count(len(self._meter.reading.stored_ids("truth")) * len(self._fingerprints))
            check_score_count(self._ledger.row_count // 2)

    def _record(self, work: Work, answer: FrameScores | None) -> None:
        assert work.entry is not None and work.position is not None
        self._ledger.record(work.frame.number, work.entry)
        if answer is not None:
            self._recorded_positions.add(work.position)
            self._answer_pair(answer, work.position, counts=True)
            self._answer_pair(answer, work.position + 1, counts=True)

    def _answer_pair(self, answer: FrameScores | None, later: int | None, *, counts: bool) -> None:
        # A frame further on may be measured already, but its pair belongs in its own answer.
        chain = self._meter.chain
        if (
            self._live
            and answer
            and chain
            and later in chain.pairs
            and {later - 1, later} <= self._recorded_positions
        ):
            self._live.add_pair(answer, self._meter.timeline.number(later), chain.pairs[later], counts=counts)

    def _settle_uncertain(self, answer: FrameScores | None) -> None:
        waiting, self._uncertain = self._uncertain, []
        for work in waiting:
            work.is_certain = self._meter.reading.is_certain(work.prediction, work.truth)
            if not work.is_certain:
                self._uncertain.append(work)
                continue
            self._uncertain_bytes -= self._nbytes(work)
            self._meter.score_again(work)
            if work.problems:
                self._report(work.problems)
            else:
                self._record(work, answer)

    def _report(self, problems: Sequence[Problem]) -> None:
        self._problems += problems
        can_go_on = all(each.reason.error is InvalidInputError for each in problems)
        if not (self.config.list_problems and can_go_on and len(self._problems) < _MOST_PROBLEMS):
            raise self._error(self._problems)

    def _error(self, problems: Iterable[Problem]) -> VosmeterError:
        named = dict.fromkeys(replace(each, sequence=self.config.name) for each in problems)
        return error_of(list(named)[:_MOST_PROBLEMS])

    def _finish(self) -> SequenceResult:
        timeline = self._meter.timeline
        if self._hosted:
            for number in sorted(set(timeline.declared or ()) - self._fingerprints.keys()):
                self.add(Frame(number))
        if not self._fingerprints and timeline.declared is None:
            raise refusal(Reason.NOTHING_TO_SCORE, "nothing to score: no frame was sent")
        self._meter.reading.has_seen_all = True
        self._settle_uncertain(None)
        numbers = timeline.whole(self._fingerprints)
        needed = timeline.needing_prediction(numbers) if self._has_truth else ()
        # Without all of the truth, or with no good prediction, the protocol's complaints would be false.
        # On hidden truth they would also tell which of the remaining frames show an object.
        lacks_truth = any(each.side != "prediction" or each.frame == numbers[0] for each in self._problems)
        unpredicted = (each for each in needed if each in self._ledger.without_prediction)
        self._problems += missing(unpredicted, "got no prediction")
        self._meter.reading.check_whole_sequence(self._hosted.public_ids if self._hosted else None)
        if lacks_truth or (self._problems and self._meter.is_hidden):
            raise error_of(self._problems)
        sheet = Sheet(self._ledger, numbers)
        return outcome(self.config, self._protocol, self._meter, self._ledger, sheet, self._problems)

    def _nbytes(self, work: Work) -> int:
        truth = None if self._meter.is_hidden else work.truth  # a limit must not reveal its size
        return work.frame.nbytes + sum(each.shapes.nbytes for each in (work.prediction, truth) if each)
