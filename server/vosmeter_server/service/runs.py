"""RunService. Each method runs whole on one of the store's threads."""

import contextlib
import functools
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from google.protobuf.timestamp_pb2 import Timestamp

from vosmeter_common.errors import NotFoundError, Reason, refusal
from vosmeter_common.results import Summary
from vosmeter_common.scores import BLENDS
from vosmeter_common.tokens import Caller
from vosmeter_common.wire.requests import dump_measure_names, load_measure_names
from vosmeter_common.wire.responses import dump_figures, dump_measures, dump_result
from vosmeter_common.wire.v1 import runs_pb2 as pb
from vosmeter_common.wire.v1.results_pb2 import GroupSummary
from vosmeter_server.hosting.runs import Reference, may_read_sequences, may_release
from vosmeter_server.service.backend import Backend, page_of
from vosmeter_server.service.calls import Context
from vosmeter_server.store.records import RunRecord

logger = logging.getLogger("vosmeter.service")
Request = TypeVar("Request")
Response = TypeVar("Response")
_RUNS_A_PAGE = 200
_LEADERS, _MOST_LEADERS = 100, 1_000


def _rpc(
    method: Callable[["RunService", Caller, Request], Response],
) -> Callable[["RunService", Request, Context], Awaitable[Response]]:
    async def handle(service: "RunService", request: Request, context: Context) -> Response:
        backend = service.backend
        return await backend.blocking(functools.partial(method, service, backend.caller(context), request))

    return handle


class RunService:
    def __init__(self, backend: Backend) -> None:
        self.backend, self._runs = backend, backend.runs

    @_rpc
    def GetStore(self, caller: Caller, request: pb.GetStoreRequest) -> pb.GetStoreResponse:
        return pb.GetStoreResponse(store_id=self._runs.store_id())

    @_rpc
    def OpenRun(self, caller: Caller, request: pb.OpenRunRequest) -> pb.OpenRunResponse:
        self._runs.check_store(_optional(request, "store_id"))
        measures = load_measure_names(request.measures)
        run = self._runs.open(caller, request.name, request.dataset, measures, request.conversions)
        return pb.OpenRunResponse(run=_run(run))

    @_rpc
    def GetRun(self, caller: Caller, request: pb.GetRunRequest) -> pb.GetRunResponse:
        progress = self._runs.progress(self._find(caller, request.run))
        run = progress.run
        dataset = self.backend.catalog.with_terms(run.terms)
        return pb.GetRunResponse(
            run=_run(run),
            missing=progress.missing,
            kept_first=progress.kept_first,
            releases_left=self._runs.releases_left(caller, run),
            releasable=may_release(caller, run),
            sequences_readable=may_read_sequences(caller, run),
            set_name=dataset.set_name if dataset else None,
            conversions=run.conversions,
        )

    @_rpc
    def ReleaseRun(self, caller: Caller, request: pb.ReleaseRunRequest) -> pb.ReleaseRunResponse:
        return pb.ReleaseRunResponse(run=_run(self._runs.release(caller, self._find(caller, request.run))))

    @_rpc
    def ListRunSequences(
        self, caller: Caller, request: pb.ListRunSequencesRequest
    ) -> pb.ListRunSequencesResponse:
        run = self._find(caller, request.run)
        page, is_full = page_of(map(dump_result, self._runs.results(caller, run, request.page_token)))
        dataset = self.backend.catalog.with_terms(run.terms)
        tags = (dataset and dataset.tags) or {}
        return pb.ListRunSequencesResponse(
            sequences=page,
            tags={each.name: pb.Tags(tags=tags[each.name]) for each in page if each.name in tags},
            next_page_token=page[-1].name if is_full else "",
        )

    @_rpc
    def ListRuns(self, caller: Caller, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        self._runs.check_store(_optional(request, "store_id"))
        team, _, name = request.page_token.partition("/")
        page = self._runs.page(caller, _optional(request, "dataset"), (team, name), _RUNS_A_PAGE)
        token = f"{page[-1].team}/{page[-1].name}" if len(page) == _RUNS_A_PAGE else ""
        return pb.ListRunsResponse(runs=map(_run, page), next_page_token=token)

    @_rpc
    def DeleteRun(self, caller: Caller, request: pb.DeleteRunRequest) -> pb.DeleteRunResponse:
        with contextlib.suppress(NotFoundError):
            run = self._find(caller, request.run)
            self._runs.delete(run)
            logger.info("run deleted", extra={"run": run.name, "team": run.team, "by": caller.team})
        return pb.DeleteRunResponse()

    @_rpc
    def GetLeaderboard(self, caller: Caller, request: pb.GetLeaderboardRequest) -> pb.GetLeaderboardResponse:
        self._runs.check_store(_optional(request, "store_id"))
        limit = request.limit if request.HasField("limit") else _LEADERS
        if not 1 <= limit <= _MOST_LEADERS:
            raise refusal(Reason.BAD_OPTION, f"the limit goes from 1 to {_MOST_LEADERS}")
        return pb.GetLeaderboardResponse(
            runs=map(_run, self._runs.leaderboard(caller, request.dataset, limit))
        )

    def _find(self, caller: Caller, run: pb.RunReference) -> RunRecord:
        reference = Reference(run.id, run.name, _optional(run, "team"), _optional(run, "store_id"))
        return self._runs.find(caller, reference)


def _optional(message: Any, field: str) -> str | None:
    return str(getattr(message, field)) if message.HasField(field) else None


def _run(run: RunRecord) -> pb.Run:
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
    )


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
