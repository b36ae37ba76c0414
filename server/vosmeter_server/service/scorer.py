"""ScorerService."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, Iterator

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import RunBinding, SequenceConfig
from vosmeter_common.wire.requests import load_config
from vosmeter_common.wire.responses import dump_answers, dump_problems, dump_result
from vosmeter_common.wire.v1 import scorer_pb2
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.service.backend import Backend
from vosmeter_server.service.calls import Context
from vosmeter_server.service.exchange import Capacity, Exchange, Requests
from vosmeter_server.service.hidden import WholeBatches

logger = logging.getLogger("vosmeter.service")
Response = scorer_pb2.ScoreSequenceResponse


class Scorer:
    def __init__(self, capacity: Capacity, backend: Backend) -> None:
        self._capacity, self._backend = capacity, backend

    async def ScoreSequence(self, requests: Requests, context: Context) -> AsyncGenerator[Response, None]:
        self._backend.access.admit(context.invocation_metadata())
        with self._open_stream():
            config, truth = await self._backend.stream(await self._config(requests), context)
            exchange = Exchange(SequenceEvaluator(config, truth), self._capacity)
            batches = WholeBatches() if truth and truth.hidden else None
            requests = batches.paced(requests) if batches else requests
            try:
                async with contextlib.aclosing(exchange.run(requests)) as events:
                    async for event in events:
                        if isinstance(event, SequenceResult):
                            yield await self._summary(event, config.run, is_hidden=batches is not None)
                        elif answers := batches.gathered(event) if batches else event:
                            yield dump_answers(answers)
            except VosmeterError as error:
                if error.reason is not Reason.ABANDONED:
                    yield dump_problems(error.problems)
                raise

    @contextlib.contextmanager
    def _open_stream(self) -> Iterator[None]:
        # gRPC's own limit on calls would refuse health checks too.
        if self._capacity.free_streams <= 0:
            raise refusal(Reason.OVERLOADED, "the server has all the streams that it takes; try again")
        self._capacity.free_streams -= 1
        try:
            with self._capacity.metrics.open_sequences.track_inprogress():
                yield
        finally:
            self._capacity.free_streams += 1

    async def _config(self, requests: Requests) -> SequenceConfig:
        try:
            request = await asyncio.wait_for(anext(requests), self._capacity.idle_seconds)
        except StopAsyncIteration:
            raise refusal(Reason.ABANDONED, "the stream ended before its config") from None
        except asyncio.TimeoutError:
            raise refusal(Reason.IDLE, f"no config came for {self._capacity.idle_seconds:g} s") from None
        if request.WhichOneof("message") != "config":
            raise refusal(Reason.MESSAGE_ORDER, "the first message is not the config")
        return load_config(request.config)

    async def _summary(self, scored: SequenceResult, run: RunBinding | None, *, is_hidden: bool) -> Response:
        backend = self._backend
        result = scored if run is None else await backend.blocking(lambda: backend.runs.put(run, scored))
        self._capacity.metrics.sequences.inc()
        logger.info("sequence scored", extra={"sequence": result.name, "protocol": result.protocol})
        if is_hidden:
            return Response(summary=scorer_pb2.Summary())
        self._capacity.metrics.count_scores(result)
        return Response(summary=scorer_pb2.Summary(result=dump_result(result)))
