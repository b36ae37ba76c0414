"""RunService."""

import contextlib
import math
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from google.protobuf.timestamp_pb2 import Timestamp

from vosmeter_common.errors import NotFoundError, Reason, VosmeterError, error_of, refusal
from vosmeter_common.results import Result, Summary
from vosmeter_common.scores import BLENDS
from vosmeter_common.tokens import Caller
from vosmeter_common.wire.requests import dump_measure_names, load_measure_names
from vosmeter_common.wire.responses import dump_figures, dump_measures, dump_problems, dump_result
from vosmeter_common.wire.v1 import runs_pb2 as pb
from vosmeter_common.wire.v1.results_pb2 import GroupSummary, SequenceResult
from vosmeter_server.hosting.releases import check_organiser
from vosmeter_server.hosting.runs import Reference, may_read_sequences, may_release
from vosmeter_server.service.backend import Backend, page_of
from vosmeter_server.service.calls import Context
from vosmeter_server.service.releases import MASK_ERRORS, KeptRunScorer
from vosmeter_server.store.records import RunRecord

Request = TypeVar("Request")
Response = TypeVar("Response")
_RUNS_A_PAGE = 200
_LEADERS, _MOST_LEADERS = 100, 1_000


def _rpc(
    method: Callable[["RunService", Caller, Request], Response],
) -> Callable[["RunService", Request, Context], Awaitable[Response]]:
    """Makes a call of a method that runs whole on one of the store's threads."""

    async def handle(service: "RunService", request: Request, context: Context) -> Response:
        caller = service.backend.caller(context)
        return await service.backend.in_turn(caller, method, service, caller, request)

    return handle


class RunService:
    """The calls about runs and leaderboards. runs.proto documents each."""

    def __init__(self, backend: Backend, scorer: KeptRunScorer) -> None:
        self.backend, self._scorer = backend, scorer
        self._runs, self._releases = backend.runs, backend.releases

    @_rpc
    def GetStore(self, caller: Caller, request: pb.GetStoreRequest) -> pb.GetStoreResponse:
        """The store's id."""
        return pb.GetStoreResponse(store_id=self._runs.store.id())

    @_rpc
    def OpenRun(self, caller: Caller, request: pb.OpenRunRequest) -> pb.OpenRunResponse:
        """The caller's run of this name, which is created if need be."""
        self._runs.check_store(_optional(request, "store_id"))
        measures = load_measure_names(request.measures)
        run = self._runs.open(caller, request.name, request.dataset, measures, request.conversions)
        return pb.OpenRunResponse(run=self._run(run))

    @_rpc
    def GetRun(self, caller: Caller, request: pb.GetRunRequest) -> pb.GetRunResponse:
        """A run, with what it lacks and what the caller may do with it."""
        progress = self._runs.progress(self._find(caller, request.run))
        run = progress.run
        dataset = self.backend.catalog.with_terms(run.terms)
        return pb.GetRunResponse(
            run=self._run(run),
            missing=progress.missing,
            kept_first=progress.kept_first,
            releases_left=self._runs.releases_left(caller, run),
            releasable=may_release(caller, run),
            sequences_readable=may_read_sequences(caller, run),
            set_name=dataset.set_name if dataset else None,
            conversions=progress.conversions,
            warnings=dataset.warnings if dataset and not run.terms.hidden else (),
        )

    async def ReleaseRun(self, request: pb.ReleaseRunRequest, context: Context) -> pb.ReleaseRunResponse:
        """The run, charged for and, if the wait allows, with its summary."""
        caller, in_turn, seconds = self.backend.caller(context), self.backend.in_turn, _wait(request)
        run = await in_turn(caller, lambda: self._releases.release(caller, self._find(caller, request.run)))
        is_done = True
        # An organiser's job that began before the release may end without a summary.
        while run.awaits_score and is_done:
            error = None
            try:
                is_done = await self._scorer.score(run.id, seconds)
            except VosmeterError as refused:
                error = refused
            run = await in_turn(caller, self._runs.store.get, run.id)
            if error and run.awaits_score and not isinstance(error, MASK_ERRORS):
                raise error
        if run.failure:
            raise error_of([run.failure])
        scored_count = await in_turn(caller, self._releases.scored_count, run) if run.awaits_score else 0
        return pb.ReleaseRunResponse(run=self._run(run), scored_count=scored_count)

    async def ScoreRun(self, request: pb.ScoreRunRequest, context: Context) -> pb.ScoreRunResponse:
        """How far an organiser's scoring of the run has come."""
        caller, in_turn, seconds = self.backend.caller(context), self.backend.in_turn, _wait(request)
        check_organiser(caller, "scores a run without releasing it")
        run = await in_turn(caller, self._find, caller, request.run)
        is_done = await self._scorer.score(run.id, seconds, rescore=request.rescore)
        run = await in_turn(caller, self._runs.store.get, run.id)
        scored_count = (
            run.stored_count if is_done else await in_turn(caller, self._releases.scored_count, run)
        )
        return pb.ScoreRunResponse(run=self._run(run), done=is_done, scored_count=scored_count)

    @_rpc
    def RefundRelease(self, caller: Caller, request: pb.RefundReleaseRequest) -> pb.RefundReleaseResponse:
        """Give a team back one release."""
        self._runs.check_store(_optional(request, "store_id"))
        self._releases.refund(caller, request.team, request.name)
        return pb.RefundReleaseResponse()

    async def ListRunSequences(
        self, request: pb.ListRunSequencesRequest, context: Context
    ) -> pb.ListRunSequencesResponse:
        """A page of the run's results, one for each sequence."""
        caller = self.backend.caller(context)
        run = await self.backend.in_turn(caller, self._find, caller, request.run)
        if run.terms.hidden and caller.is_organiser and not request.page_token:
            await self._scorer.score(run.id, None)
        return await self.backend.in_turn(caller, self._sequences, caller, run, request)

    def _sequences(
        self, caller: Caller, run: RunRecord, request: pb.ListRunSequencesRequest
    ) -> pb.ListRunSequencesResponse:
        versions = set()

        def dumped(result: Result) -> SequenceResult:
            versions.add(result.provenance.scorer_version)
            return dump_result(result.sequences[0])

        page, is_full = page_of(map(dumped, self._runs.results(caller, run, request.page_token)))
        dataset = self.backend.catalog.with_terms(run.terms)
        tags = (dataset and dataset.tags) or {}
        return pb.ListRunSequencesResponse(
            sequences=page,
            tags={each.name: pb.Tags(tags=tags[each.name]) for each in page if each.name in tags},
            next_page_token=page[-1].name if is_full else "",
            scorer_versions=sorted(versions),
        )

    @_rpc
    def ListRuns(self, caller: Caller, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        """A page of the runs that the caller may see."""
        self._runs.check_store(_optional(request, "store_id"))
        team, _, name = request.page_token.partition("/")
        page = self._runs.page(caller, _optional(request, "dataset"), (team, name), _RUNS_A_PAGE)
        token = f"{page[-1].team}/{page[-1].name}" if len(page) == _RUNS_A_PAGE else ""
        return pb.ListRunsResponse(runs=map(self._run, page), next_page_token=token)

    @_rpc
    def DeleteRun(self, caller: Caller, request: pb.DeleteRunRequest) -> pb.DeleteRunResponse:
        """Remove a run, if it is there."""
        with contextlib.suppress(NotFoundError):
            self._runs.delete(caller, self._find(caller, request.run))
        return pb.DeleteRunResponse()

    @_rpc
    def GetLeaderboard(self, caller: Caller, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
        """The ranked runs on a data set, and the stale ones."""
        self._runs.check_store(_optional(request, "store_id"))
        limit = request.limit if request.HasField("limit") else _LEADERS
        if not 1 <= limit <= _MOST_LEADERS:
            raise refusal(Reason.BAD_OPTION, f"the limit goes from 1 to {_MOST_LEADERS}")
        ranked, stale = self._runs.leaderboard(caller, request.dataset, limit, best=request.best_of_team)
        return pb.GetLeaderboardResponse(runs=map(self._run, ranked), stale_runs=map(self._run, stale))

    def _find(self, caller: Caller, run: pb.RunReference) -> RunRecord:
        reference = Reference(run.id, run.name, _optional(run, "team"), _optional(run, "store_id"))
        return self._runs.find(caller, reference)

    def _run(self, run: RunRecord) -> pb.Run:
        return pb.Run(
            id=run.id,
            store_id=run.store_id,
            name=run.name,
            team=run.team,
            dataset=run.terms.dataset,
            protocol=run.terms.protocol,
            measures=dump_measure_names(run.measures),
            hidden=run.terms.hidden,
            create_time=Timestamp(seconds=int(run.created)),
            sequence_count=run.sequence_count,
            stored_count=run.stored_count,
            summary=_summary(run.summary) if run.summary else None,
            release_time=None if run.released is None else Timestamp(seconds=int(run.released)),
            stale=self._runs.is_stale(run),
            scorer_version=run.scorer_version,
            failure=dump_problems([run.failure]).problems.problems[0] if run.failure else None,
        )


def _optional(message: Any, field: str) -> str | None:
    return str(getattr(message, field)) if message.HasField(field) else None


def _wait(request: pb.ReleaseRunRequest | pb.ScoreRunRequest) -> float | None:
    if not 0 <= request.wait_seconds < math.inf:
        raise refusal(Reason.BAD_OPTION, "wait_seconds is a number from 0 up")
    return request.wait_seconds if request.HasField("wait_seconds") else None


def _summary(summary: Summary) -> pb.RunSummary:
    figures = summary.figures
    return pb.RunSummary(
        measures=dump_measures(summary.measures),
        blends={name: value for name in BLENDS if (value := figures.get(name)) is not None},
        t_of_all=figures.get("T_all"),
        figures=dump_figures(figures),
        groups=[
            GroupSummary(name=name, measures=dump_measures(each.measures), figures=dump_figures(each.figures))
            for name, each in summary.groups.items()
        ],
    )
