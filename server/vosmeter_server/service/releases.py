"""Scores the masks that runs keep, in the background. Any replica can take over from one that dies."""

import asyncio
import contextlib
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Iterator
from dataclasses import replace

from vosmeter_common.errors import IncompleteError, InvalidInputError, LimitError, VosmeterError
from vosmeter_common.results import SequenceResult
from vosmeter_common.wire.requests import load_config
from vosmeter_common.wire.v1.scorer_pb2 import Finish, ScoreSequenceRequest
from vosmeter_server.evaluation import SequenceEvaluator, TimedAnswers
from vosmeter_server.hosting.releases import ScoringPlan
from vosmeter_server.service.backend import Backend
from vosmeter_server.service.exchange import Capacity, Exchange, Requests
from vosmeter_server.service.kept import unpacked

logger = logging.getLogger("vosmeter.service")
MASK_ERRORS = InvalidInputError, IncompleteError, LimitError
"""The errors that another try would meet again. Their causes may describe the truth."""
_LEASE_SECONDS, _RENEWAL_SECONDS = 4, 1
_ASK_FOR_LEASE_SECONDS = 0.2
_RESUME_SECONDS = 10


class KeptRunScorer:
    """Runs one job for each run that is being scored, which all who ask for that run share."""

    def __init__(self, capacity: Capacity, backend: Backend) -> None:
        self._capacity, self._backend = capacity, backend
        self._jobs: dict[tuple[str, bool], asyncio.Task[None]] = {}

    async def score(self, run_id: str, seconds: float | None, *, rescore: bool = False) -> bool:
        """Start or join the run's job, and wait at most so long. Returns whether it is done."""
        job = self._job(run_id, rescore)
        await asyncio.wait([job], timeout=seconds)
        if not job.done():
            return False
        if self._jobs.get((run_id, rescore)) is job:
            del self._jobs[run_id, rescore]
        job.result()
        return True

    @contextlib.asynccontextmanager
    async def resuming(self) -> AsyncIterator[None]:
        """Meanwhile, releases that another replica left unfinished are taken up. Leaving stops all jobs."""
        watching = asyncio.create_task(self._watch_store())
        try:
            yield
        finally:
            await _cancelled(watching, *self._jobs.values())

    async def _watch_store(self) -> None:
        backend, has_looked = self._backend, False
        while True:
            with contextlib.suppress(VosmeterError):  # the store has logged it
                if not has_looked:
                    await backend.blocking(backend.releases.log_stale_runs)
                    has_looked = True
                self._jobs = {key: job for key, job in self._jobs.items() if not job.done()}
                for run in await backend.blocking(backend.releases.awaiting_score):
                    self._job(run.id, False)
            await asyncio.sleep(_RESUME_SECONDS)

    def _job(self, run_id: str, rescore: bool) -> asyncio.Task[None]:
        if (run_id, rescore) not in self._jobs:
            job = self._jobs[run_id, rescore] = asyncio.create_task(self._score_run(run_id, rescore))
            job.add_done_callback(_log_fault)
        return self._jobs[run_id, rescore]

    async def _score_run(self, run_id: str, rescore: bool) -> None:
        backend, holder = self._backend, uuid.uuid4().hex

        async def lease(seconds: float) -> bool:
            return await backend.blocking(backend.runs.store.releases.lease, run_id, holder, seconds)

        async def renew() -> None:
            while True:
                await asyncio.sleep(_RENEWAL_SECONDS)
                await lease(_LEASE_SECONDS)  # it raises if the run has been deleted

        while not await lease(_LEASE_SECONDS):
            await asyncio.sleep(_ASK_FOR_LEASE_SECONDS)
        renewing, scoring = (
            asyncio.create_task(renew()),
            asyncio.create_task(self._follow_plan(run_id, rescore)),
        )
        try:
            await asyncio.wait([renewing, scoring], return_when=asyncio.FIRST_COMPLETED)
            (scoring if scoring.done() else renewing).result()
        finally:
            await _cancelled(renewing, scoring)
            with contextlib.suppress(VosmeterError):
                await lease(0)

    async def _follow_plan(self, run_id: str, rescore: bool) -> None:
        backend = self._backend
        plan = await backend.blocking(lambda: backend.releases.plan(run_id, rescore=rescore))
        if plan is None:
            return
        names, costs = iter(sorted(plan.part_counts)), []

        async def score_in_turn() -> None:
            for name in names:
                costs.append(await self._score_sequence(plan, name))

        # One more than the workers, so that they need not wait for the store.
        tasks = [
            asyncio.create_task(score_in_turn()) for _ in range(min(self._capacity.workers.count, 7) + 1)
        ]
        try:
            await asyncio.gather(*tasks)
            await backend.blocking(backend.releases.settle, plan)
        except MASK_ERRORS as error:
            await backend.blocking(backend.releases.fail, plan, error)
            raise
        finally:
            await _cancelled(*tasks)
            # All at once, or the metrics would show which frames take long.
            self._capacity.metrics.count_stages(sum(costs, TimedAnswers()))

    async def _score_sequence(self, plan: ScoringPlan, name: str) -> TimedAnswers:
        backend, costs = self._backend, TimedAnswers()
        requests = self._replayed(plan, name)
        asked = replace(load_config((await anext(requests)).config), live_scores=False, list_problems=False)
        evaluator = SequenceEvaluator(plan.dataset.config_for(asked), plan.dataset.sequence(name).truth)
        exchange = Exchange(evaluator, self._capacity, plan.run.team, small_batches=True)
        async with contextlib.aclosing(exchange.run(requests)) as events:
            async for event in events:
                if isinstance(event, SequenceResult):
                    store = backend.runs.store.releases
                    await backend.blocking(store.put_result, plan.run.id, plan.dataset.terms, event)
                else:
                    costs += event
        return costs

    async def _replayed(self, plan: ScoringPlan, name: str) -> Requests:
        backend, frame_count = self._backend, 0
        for part in range(plan.part_counts[name]):
            messages = await backend.blocking(backend.runs.store.kept_messages, plan.run.id, name, part)
            if part == 0:
                yield next(unpacked([messages.pop(0)]))
            frame_count += len(messages)
            requests = unpacked(messages)
            while (request := await backend.blocking(_following, requests)) is not None:
                yield request
                del request
        yield ScoreSequenceRequest(finish=Finish(frames_sent=frame_count))


def _following(requests: Iterator[ScoreSequenceRequest]) -> ScoreSequenceRequest | None:
    return next(requests, None)


def _cancelled(*tasks: asyncio.Task[None]) -> Awaitable[object]:
    for task in tasks:
        task.cancel()
    return asyncio.gather(*tasks, return_exceptions=True)


def _log_fault(job: asyncio.Task[None]) -> None:
    if not job.cancelled() and (error := job.exception()) and not isinstance(error, VosmeterError):
        logger.error("scoring failed", exc_info=error)
