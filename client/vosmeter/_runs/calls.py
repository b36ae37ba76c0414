"""The calls to DatasetService and RunService. They block; the two APIs add nothing but a way to wait."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from vosmeter._runs.messages import load_dataset, load_prompts, load_run, load_sequence
from vosmeter._runs.values import DatasetInfo, Manifest, Prompts, RunInfo, RunStatus
from vosmeter._transport import Transport
from vosmeter_common.errors import Problem, Reason, error_of, refusal
from vosmeter_common.results import Provenance, Result
from vosmeter_common.results.merging import dropped_repeats
from vosmeter_common.stream import RunBinding, checked_measures
from vosmeter_common.wire.requests import dump_measure_names
from vosmeter_common.wire.responses import load_result
from vosmeter_common.wire.v1 import datasets_pb2, runs_pb2
from vosmeter_common.wire.v1.datasets_pb2_grpc import DatasetServiceStub
from vosmeter_common.wire.v1.runs_pb2_grpc import RunServiceStub

_SERVICES = ((datasets_pb2, DatasetServiceStub), (runs_pb2, RunServiceStub))
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1.0
_SCORING_WAIT_SECONDS = 0.5
_STALE = "the run is stale: the data set's truth or rules have changed since it was scored"


class Calls:
    """The requests behind the namesakes of these methods in `blocking`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def datasets(self) -> list[DatasetInfo]:
        """The data sets that the server hosts."""
        return [load_dataset(each) for each in self._call("ListDatasets").datasets]

    def protocol_of_dataset(self, dataset: str) -> str:
        """The name of a hosted data set's protocol."""
        # The list is far shorter than a manifest, which is left to say what is not found.
        listed = {each.name: each for each in self.datasets()}
        return (listed.get(dataset) or self.manifest(dataset).dataset).protocol

    def bound_run(self, run: RunBinding) -> RunInfo:
        """The run that a stream adds to."""
        return load_run(self._call("GetRun", run={"id": run.run_id, "store_id": run.store_id}).run)

    def manifest(self, dataset: str) -> Manifest:
        """What a prediction must cover."""
        pages = list(self._pages("GetManifest", dataset=dataset))
        sequences = {each.name: load_sequence(each) for page in pages for each in page.sequences}
        return Manifest(load_dataset(pages[0].dataset), sequences)

    def prompts(self, dataset: str, sequence: str) -> Prompts:
        """A sequence's public prompts, by frame and id."""
        return load_prompts(self._call("GetPrompts", dataset=dataset, sequence=sequence))

    def runs(self, dataset: str | None) -> list[RunInfo]:
        """The team's runs or, for an organiser, everyone's."""
        pages = self._pages("ListRuns", dataset=dataset, store_id=self._store_id())
        return [load_run(each) for page in pages for each in page.runs]

    def leaderboard(self, dataset: str, limit: int, best: bool, stale: bool) -> list[RunInfo]:
        """The runs that have a summary, best first."""
        asked = {"dataset": dataset, "limit": limit, "best_of_team": best, "store_id": self._store_id()}
        board = self._call("GetLeaderboard", **asked)
        return [load_run(each) for each in (*board.runs, *(board.stale_runs if stale else ()))]

    def refund(self, name: str, team: str) -> None:
        """Give a team back the release that it spent on a run."""
        self._call("RefundRelease", team=team, name=name, store_id=self._store_id())

    def run(
        self,
        name: str,
        dataset: str | None,
        measures: str | Iterable[str] | None,
        conversions: Iterable[str],
        team: str | None,
    ) -> RunInfo:
        """The run of this name, which is created if a data set is given."""
        if (dataset is None and (measures or conversions)) or (dataset is not None and team is not None):
            raise refusal(Reason.BAD_OPTION, "measures= and conversions= go with dataset=, and team= without")
        named = {"name": name, "store_id": self._store_id()}
        if dataset is None:
            return load_run(self._call("GetRun", run=named | {"team": team}).run)
        chosen = dump_measure_names(() if measures is None else checked_measures(measures))
        return load_run(
            self._call("OpenRun", **named, dataset=dataset, measures=chosen, conversions=conversions).run
        )

    def status(self, run: RunInfo) -> RunStatus:
        """The run as it is now, with the sequences that it lacks."""
        answer = self._call("GetRun", run=_reference(run))
        left = answer.releases_left if answer.HasField("releases_left") else None
        missing, kept_first, conversions = map(tuple, (answer.missing, answer.kept_first, answer.conversions))
        return RunStatus(load_run(answer.run), missing, kept_first, conversions, left)

    def todo(self, run: RunInfo, rank: int, world_size: int, resume: bool) -> list[str]:
        """This rank's share of the sequences."""
        share = self.manifest(run.dataset).share(rank, world_size)
        return sorted(set(share).intersection(self.status(run).missing)) if resume else share

    def pauses_until_complete(self, run: RunInfo, timeout: float) -> Iterator[float]:
        """Yields how long to sleep before asking again, while the run is incomplete."""
        deadline, pause = time.monotonic() + timeout, _FIRST_PAUSE_SECONDS
        while (left := deadline - time.monotonic()) > 0 and self.status(run).missing:
            yield min(pause, left)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def scoring(self, run: RunInfo, release: bool) -> Iterator[tuple[int, int]]:
        """Has a complete run's kept masks scored if the caller may, and yields the progress meanwhile."""
        if not run.hidden:
            return
        answer = self._complete(run)
        if answer.releasable and (release or answer.run.HasField("release_time")):
            while not answer.run.HasField("summary"):
                answer = self._call("ReleaseRun", run=_reference(run), wait_seconds=_SCORING_WAIT_SECONDS)
                total = answer.run.sequence_count
                yield total if answer.run.HasField("summary") else answer.scored_count, total
        elif answer.sequences_readable:
            yield from self.scoring_as_organiser(run, rescore=False)

    def scoring_as_organiser(self, run: RunInfo, *, rescore: bool) -> Iterator[tuple[int, int]]:
        """Has a run's kept masks scored without a release, and yields the progress meanwhile."""
        is_done = False
        while not is_done:
            asked = {"run": _reference(run), "rescore": rescore, "wait_seconds": _SCORING_WAIT_SECONDS}
            answer = self._call("ScoreRun", **asked)
            is_done = answer.done
            yield answer.scored_count, answer.run.stored_count

    def result(self, run: RunInfo) -> Result:
        """A complete run's result, in as much detail as the caller may see."""
        answer = self._complete(run)
        run = load_run(answer.run)
        provenance = Provenance(
            scorer_version=run.scorer_version or "",
            truth=run.dataset,
            prediction=run.name,
            set_name=answer.set_name or None,
            conversions=tuple(answer.conversions),
            warnings=(*answer.warnings, *dropped_repeats(answer.kept_first), *[_STALE] * run.stale),
        )
        if answer.sequences_readable:
            pages = list(self._pages("ListRunSequences", run=_reference(run)))
            tags = {name: tuple(each.tags) for page in pages for name, each in sorted(page.tags.items())}
            versions = sorted({each for page in pages for each in page.scorer_versions})
            provenance = replace(provenance, scorer_version=", ".join(versions))
            return Result.of(
                (load_result(each) for page in pages for each in page.sequences), provenance, tags or None
            )
        if run.summary is None:
            cause = f"run {run.name!r} has no score until `vosmeter runs release` spends one of the quota"
            raise refusal(Reason.RUN_INCOMPLETE, cause)
        return Result(run.protocol, run.summary, provenance=provenance)

    def delete(self, run: RunInfo) -> None:
        """Remove the run. No quota is given back."""
        self._call("DeleteRun", run=_reference(run))

    def _complete(self, run: RunInfo) -> Any:
        answer = self._call("GetRun", run=_reference(run))
        if answer.missing:
            cause = (
                f"run {run.name!r} lacks it, and has {answer.run.stored_count} of {answer.run.sequence_count}"
            )
            raise error_of([Problem(Reason.RUN_INCOMPLETE, cause, name) for name in answer.missing])
        return answer

    def _store_id(self) -> str:
        """Asked of every replica: workers that met different stores would each get a run of their own."""
        answers = self._transport.call_each(RunServiceStub, "GetStore", runs_pb2.GetStoreRequest())
        ids: set[str] = {each.store_id for each in answers}
        if len(ids) > 1:
            raise refusal(Reason.STORE_MISMATCH, "the replicas do not share one store")
        return ids.pop()

    def _call(self, method: str, **fields: Any) -> Any:
        messages, stub = next(each for each in _SERVICES if hasattr(each[0], f"{method}Request"))
        try:
            request = getattr(messages, f"{method}Request")(**fields)
        except ValueError as error:
            raise refusal(Reason.BAD_OPTION, f"a name or number cannot be sent: {error}") from None
        return self._transport.call(stub, method, request)

    def _pages(self, method: str, **fields: Any) -> Iterator[Any]:
        token = None
        while token != "":
            page = self._call(method, page_token=token, **fields)
            token = page.next_page_token
            yield page


def _reference(run: RunInfo) -> runs_pb2.RunReference:
    return runs_pb2.RunReference(id=run.id, store_id=run.store_id)
