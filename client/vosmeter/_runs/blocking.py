"""Hosted data sets and runs in the blocking API. docs/runs.md is the guide."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from vosmeter._base import Opened
from vosmeter._runs.base import BaseRun, BaseRunsClient
from vosmeter_common.results import Result
from vosmeter_common.results.merging import OnConflict

if TYPE_CHECKING:
    from vosmeter._runs.values import DatasetInfo, Manifest, OnProgress, Prompts, RunInfo, RunStatus


class Run(BaseRun[Opened]):
    """One prediction of a hosted data set, which many workers can fill."""

    def todo(self, rank: int = 0, world_size: int = 1, *, resume: bool = False) -> list[str]:
        """This rank's share of the sequences, the same whenever it is asked. `resume` skips those stored."""
        return self._calls.todo(self._info, rank, world_size, resume)

    def result(
        self, timeout: float = 0, *, release: bool = True, progress: OnProgress | None = None
    ) -> Result:
        """The run's result. It waits `timeout` seconds for other workers, then raises IncompleteError.

        On a hidden data set the run's first result spends one of the quota, unless `release` forbids it.
        The masks are then scored, which takes as long as it takes and is reported to `progress`.
        """
        for pause in self._calls.pauses_until_complete(self._info, timeout):
            time.sleep(pause)
        _follow(self._calls.scoring(self._info, release), progress)
        return self._calls.result(self._info)

    def rescore(self, *, progress: OnProgress | None = None) -> RunInfo:
        """For organisers: the run, once it is under the truth now hosted. Nothing is charged."""
        _follow(self._calls.scoring_as_organiser(self._info, rescore=True), progress)
        return self.status().run

    def status(self) -> RunStatus:
        """The run as it is now, with the sequences that it lacks and the quota left."""
        return self._calls.status(self._info)

    def manifest(self) -> Manifest:
        """What the run must cover."""
        return self._calls.manifest(self.dataset)

    def prompts(self, name: str) -> Prompts:
        """A sequence's public prompts: by frame and id, a boolean mask."""
        return self._calls.prompts(self.dataset, name)

    def delete(self) -> None:
        """Remove the run. No quota is given back."""
        self._calls.delete(self._info)


class RunsClient(BaseRunsClient[Opened]):
    """A client's methods for hosted data sets and runs."""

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
        """The team's runs or, for an organiser, everyone's."""
        return self._calls.runs(dataset)

    def leaderboard(
        self, dataset: str, *, limit: int = 100, best: bool = False, stale: bool = False
    ) -> list[RunInfo]:
        """The runs that have a summary, best first.

        `best` leaves one run of each team. `stale` appends those that were scored against earlier truth.
        """
        return self._calls.leaderboard(dataset, limit, best, stale)

    def refund(self, name: str, *, team: str) -> None:
        """For organisers: give a team back the release that it spent on the run of this name."""
        self._calls.refund(name, team)

    def datasets(self) -> list[DatasetInfo]:
        """The data sets that the server hosts."""
        return self._calls.datasets()

    def manifest(self, dataset: str) -> Manifest:
        """What a prediction of the data set must cover."""
        return self._calls.manifest(dataset)

    def prompts(self, dataset: str, name: str) -> Prompts:
        """A sequence's public prompts: by frame and id, a boolean mask."""
        return self._calls.prompts(dataset, name)


def _follow(steps: Iterator[tuple[int, int]], progress: OnProgress | None) -> None:
    for step in steps:
        if progress:
            progress(*step)
