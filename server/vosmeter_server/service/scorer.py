"""ScorerService."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import SequenceConfig
from vosmeter_common.tokens import Caller
from vosmeter_common.wire.requests import load_config
from vosmeter_common.wire.responses import dump_answers, dump_problems, dump_result
from vosmeter_common.wire.v1 import scorer_pb2
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.evaluation.sequence_result import check_score_count
from vosmeter_server.hosting.stand_in import stand_in
from vosmeter_server.service.backend import Backend
from vosmeter_server.service.calls import Context
from vosmeter_server.service.exchange import Capacity, Exchange, Requests
from vosmeter_server.service.hidden import WholeBatches
from vosmeter_server.service.kept import MaskKeeper
from vosmeter_server.store.records import RunRecord

logger = logging.getLogger("vosmeter.service")
Response = scorer_pb2.ScoreSequenceResponse


class Scorer:
    """The streams of sequences. scorer.proto documents them."""

    def __init__(self, capacity: Capacity, backend: Backend) -> None:
        self._capacity, self._backend = capacity, backend
        self._open_streams: Counter[str | None] = Counter()

    async def ScoreSequence(self, requests: Requests, context: Context) -> AsyncGenerator[Response, None]:
        """The answers to one sequence's frames, then its summary."""
        team = self._backend.access.team(context.invocation_metadata())
        with self._open_stream(team):
            asked, small_batches = await self._config(requests)
            is_hosted = asked.run is not None or asked.dataset is not None
            caller = self._backend.caller(context) if is_hosted else None
            evaluator, run, is_hidden = await self._opened(asked, caller)
            batches = WholeBatches() if is_hidden else None
            exchange = Exchange(
                evaluator, self._capacity, team, small_batches=small_batches, peer=context.peer()
            )
            answers = exchange.run(batches.paced(requests) if batches else requests)
            try:
                async with contextlib.aclosing(answers) as events:
                    async for event in events:
                        if isinstance(event, SequenceResult):
                            result = (
                                await self._stored(event, evaluator, caller, run) if caller and run else event
                            )
                            yield self._summary(result, is_hidden=is_hidden)
                            continue
                        self._capacity.metrics.count_progress(event)
                        if answer := batches.gathered(event) if batches else event:
                            yield dump_answers(answer)
            except VosmeterError as error:
                if error.reason is not Reason.ABANDONED:
                    yield dump_problems(error.problems)
                raise

    @contextlib.contextmanager
    def _open_stream(self, team: str | None) -> Iterator[None]:
        # gRPC's own limit on calls would refuse health checks too.
        if self._open_streams.total() >= self._capacity.max_streams:
            raise refusal(Reason.OVERLOADED, "the server has all the streams that it takes; try again")
        if team is not None and self._open_streams[team] >= (most := self._capacity.max_team_streams):
            raise refusal(Reason.OVERLOADED, f"team {team!r} has the {most} streams that it may; try again")
        self._open_streams[team] += 1
        try:
            with self._capacity.metrics.open_sequences.track_inprogress():
                yield
        finally:
            self._open_streams[team] -= 1

    async def _config(self, requests: Requests) -> tuple[SequenceConfig, bool]:
        """The stream's config, and whether it says that its batches are small."""
        try:
            request = await asyncio.wait_for(anext(requests), self._capacity.idle_seconds)
        except StopAsyncIteration:
            raise refusal(Reason.ABANDONED, "the stream ended before its config") from None
        except asyncio.TimeoutError:
            raise refusal(Reason.IDLE, f"no config came for {self._capacity.idle_seconds:g} s") from None
        if request.WhichOneof("message") != "config":
            raise refusal(Reason.MESSAGE_ORDER, "the first message is not the config")
        check_score_count(sum(len(each.frames) for each in request.config.object_frames.values()))
        return load_config(request.config), request.config.small_batches

    async def _opened(
        self, asked: SequenceConfig, caller: Caller | None
    ) -> tuple[SequenceEvaluator, RunRecord | None, bool]:
        """The stream's evaluator, its run, and whether its data set is hidden."""
        backend, run = self._backend, None
        if caller is None:
            return SequenceEvaluator(asked), None, False
        if asked.run is None:
            dataset = backend.catalog.named(asked.dataset or "")
            dataset.check_open(caller, even_after_closing=True)
        else:
            run, dataset = await backend.in_turn(caller, backend.runs.bound, caller, asked.run)
            if asked.dataset not in (None, dataset.name):
                cause = f"run {run.name!r} is on {dataset.name!r}"
                raise refusal(Reason.CONFLICT, cause, sequence=asked.name)
            asked = replace(asked, measures=run.measures)
        if not dataset.terms.hidden:
            return (
                SequenceEvaluator(dataset.config_for(asked), dataset.sequence(asked.name).truth),
                run,
                False,
            )
        return MaskKeeper(dataset, asked) if run else SequenceEvaluator(*stand_in(dataset, asked)), run, True

    async def _stored(
        self, result: SequenceResult, evaluator: SequenceEvaluator, caller: Caller, run: RunRecord
    ) -> SequenceResult:
        """Store a sequence in its run. The answer has the sequence's own scores in any case."""
        keep_first = bool(evaluator.config.run and evaluator.config.run.keep_first)

        def put() -> bool:
            sequence = evaluator.kept() if isinstance(evaluator, MaskKeeper) else result
            return self._backend.runs.put(caller, run, sequence, keep_first=keep_first)

        if await self._backend.in_turn(caller, put):
            return result
        return replace(result, warnings=(*result.warnings, "the run keeps other masks, which came first"))

    def _summary(self, result: SequenceResult, *, is_hidden: bool) -> Response:
        self._capacity.metrics.sequences.inc()
        facts = {"sequence": result.name, "protocol": result.protocol}
        logger.info("sequence checked" if is_hidden else "sequence scored", extra=facts)
        if is_hidden:
            return Response(summary=scorer_pb2.Summary())
        self._capacity.metrics.count_scores(result)
        return Response(summary=scorer_pb2.Summary(result=dump_result(result)))
