"""Hosted data sets and runs in the asyncio API. Each method is as its namesake in `blocking`."""

from asyncio import sleep, to_thread
from collections.abc import Iterable, Iterator, Sequence

from vosmeter._base import Opened
from vosmeter._runs.base import BaseRun, BaseRunsClient
from vosmeter._runs.values import DatasetInfo, Manifest, OnProgress, Prompts, RunInfo, RunStatus
from vosmeter_common.results import Result
from vosmeter_common.results.merging import OnConflict


class Run(BaseRun[Opened]):
    """One prediction of a hosted data set: `vosmeter.Run`, with methods that are awaited."""

    async def todo(self, rank: int = 0, world_size: int = 1, *, resume: bool = False) -> list[str]:
        """This rank's share of the sequences."""
        return await to_thread(self._calls.todo, self._info, rank, world_size, resume)

    async def result(
        self, timeout: float = 0, *, release: bool = True, progress: OnProgress | None = None
    ) -> Result:
        """The run's result. On a hidden data set, the first spends one of the quota."""
        pauses = self._calls.pauses_until_complete(self._info, timeout)
        while pause := await to_thread(next, pauses, 0.0):
            await sleep(pause)
        await _follow(self._calls.scoring(self._info, release), progress)
        return await to_thread(self._calls.result, self._info)

    async def rescore(self, *, progress: OnProgress | None = None) -> RunInfo:
        """The run, once it is under the truth now hosted. For organisers."""
        await _follow(self._calls.scoring_as_organiser(self._info, rescore=True), progress)
        return (await self.status()).run

    async def status(self) -> RunStatus:
        """The run as it is now, with the sequences that it lacks."""
        return await to_thread(self._calls.status, self._info)

    async def manifest(self) -> Manifest:
        """What a prediction must cover."""
        return await to_thread(self._calls.manifest, self.dataset)

    async def prompts(self, name: str) -> Prompts:
        """A sequence's public prompts, by frame and id."""
        return await to_thread(self._calls.prompts, self.dataset, name)

    async def delete(self) -> None:
        """Remove the run. No quota is given back."""
        await to_thread(self._calls.delete, self._info)


class RunsClient(BaseRunsClient[Opened]):
    """A client's methods for hosted data sets and runs, which are awaited."""

    async def run(
        self,
        name: str,
        *,
        dataset: str | None = None,
        measures: str | Iterable[str] | None = None,
        on_conflict: OnConflict = "error",
        conversions: Sequence[str] = (),
        team: str | None = None,
    ) -> Run[Opened]:
        """The run of this name, which is created if a data set is given."""
        return Run(
            self, await to_thread(self._calls.run, name, dataset, measures, conversions, team), on_conflict
        )

    async def runs(self, dataset: str | None = None) -> list[RunInfo]:
        """The team's runs or, for an organiser, everyone's."""
        return await to_thread(self._calls.runs, dataset)

    async def leaderboard(
        self, dataset: str, *, limit: int = 100, best: bool = False, stale: bool = False
    ) -> list[RunInfo]:
        """The runs that have a summary, best first."""
        return await to_thread(self._calls.leaderboard, dataset, limit, best, stale)

    async def refund(self, name: str, *, team: str) -> None:
        """Give a team back the release that it spent on a run."""
        await to_thread(self._calls.refund, name, team)

    async def datasets(self) -> list[DatasetInfo]:
        """The data sets that the server hosts."""
        return await to_thread(self._calls.datasets)

    async def manifest(self, dataset: str) -> Manifest:
        """What a prediction must cover."""
        return await to_thread(self._calls.manifest, dataset)

    async def prompts(self, dataset: str, name: str) -> Prompts:
        """A sequence's public prompts, by frame and id."""
        return await to_thread(self._calls.prompts, dataset, name)


async def _follow(steps: Iterator[tuple[int, int]], progress: OnProgress | None) -> None:
    while step := await to_thread(lambda: next(steps, None)):
        if progress:
            progress(*step)
