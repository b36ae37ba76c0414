"""ScorerService."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncGenerator, Iterator

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import SequenceConfig
from vosmeter_common.wire.requests import load_config
from vosmeter_common.wire.responses import dump_answers, dump_problems, dump_result
from vosmeter_common.wire.v1 import scorer_pb2
from vosmeter_server.evaluation import SequenceEvaluator
from vosmeter_server.service.calls import Context
from vosmeter_server.service.exchange import Capacity, Exchange, Requests

logger = logging.getLogger("vosmeter.service")
Response = scorer_pb2.ScoreSequenceResponse


class Scorer:
    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity

    async def ScoreSequence(self, requests: Requests, context: Context) -> AsyncGenerator[Response, None]:
        with self._open_stream():
            evaluator = SequenceEvaluator(await self._config(requests))
            try:
                async with contextlib.aclosing(Exchange(evaluator, self._capacity).run(requests)) as events:
                    async for event in events:
                        yield (
                            self._summary(event) if isinstance(event, SequenceResult) else dump_answers(event)
                        )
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

    def _summary(self, result: SequenceResult) -> Response:
        self._capacity.metrics.sequences.inc()
        self._capacity.metrics.count_scores(result)
        logger.info("sequence scored", extra={"sequence": result.name, "protocol": result.protocol})
        return Response(summary=scorer_pb2.Summary(result=dump_result(result)))
