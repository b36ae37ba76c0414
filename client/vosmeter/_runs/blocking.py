"""Hosted data sets and runs in the blocking API. docs/runs.md is the guide."""

import time
from collections.abc import Iterable, Sequence

from vosmeter._base import Opened
from vosmeter._runs.base import BaseRun, BaseRunsClient, OnConflict
from vosmeter._runs.values import DatasetInfo, Manifest, Prompts, RunInfo, RunStatus
from vosmeter_common.results import Result


class Run(BaseRun[Opened]):
    """One prediction of a hosted data set, which many workers can fill."""

    def todo(self, rank: int = 0, world_size: int = 1, *, resume: bool = False) -> list[str]:
        """This rank's share of the sequences, the same whenever it is asked. `resume` skips those stored."""
        return self._calls.todo(self._info, rank, world_size, resume)

    def result(self, timeout: float = 0, *, release: bool = True) -> Result:
        """Waits up to `timeout` seconds for other workers, then raises IncompleteError.

        On a hidden data set the run's first result spends one of the quota, unless `release` forbids it.
        """
        for pause in self._calls.pauses_until_complete(self._info, timeout):
            time.sleep(pause)
        return self._calls.result(self._info, release)

    def status(self) -> RunStatus:
        return self._calls.status(self._info)

    def manifest(self) -> Manifest:
        return self._calls.manifest(self.dataset)

    def prompts(self, name: str) -> Prompts:
        return self._calls.prompts(self.dataset, name)

    def delete(self) -> None:
        self._calls.delete(self._info)


class RunsClient(BaseRunsClient[Opened]):
    def run(
        self,
        name: str,
        *,
        dataset: str | None = None,
        measures: str | Iterable[str] | None = None,
        on_conflict: OnConflict = "error",
        conversions: Sequence[str] = (),
        team: str | None = None,
    ) -> Run[Opened]:
        """Create or join a run. Without `dataset` it must exist, and an organiser may name its `team`."""
        return Run(self, self._calls.run(name, dataset, measures, conversions, team), on_conflict)

    def runs(self, dataset: str | None = None) -> list[RunInfo]:
        return self._calls.runs(dataset)

    def leaderboard(self, dataset: str, *, limit: int = 100) -> list[RunInfo]:
        """The runs that have a summary, best first."""
        return self._calls.leaderboard(dataset, limit)

    def datasets(self) -> list[DatasetInfo]:
        return self._calls.datasets()

    def manifest(self, dataset: str) -> Manifest:
        return self._calls.manifest(dataset)

    def prompts(self, dataset: str, name: str) -> Prompts:
        """A sequence's public prompts: by frame and id, a boolean mask."""
        return self._calls.prompts(dataset, name)
