"""What the sync and asyncio APIs for runs share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Generic

from vosmeter._base import BaseClient, Opened
from vosmeter._scaling import Size
from vosmeter._stream import OnScores
from vosmeter_common.results.merging import OnConflict, keeps_first
from vosmeter_common.stream import RunBinding, SequenceConfig

if TYPE_CHECKING:
    from vosmeter._runs.calls import Calls
    from vosmeter._runs.values import Manifest, RunInfo


class BaseRunsClient(BaseClient[Opened]):
    """A client that can ask its server about hosted data sets."""

    @property
    def _calls(self) -> Calls:
        # Embedded scoring starts without gRPC and protobuf.
        from vosmeter._runs.calls import Calls

        return Calls(self._transport)

    def _protocol_of(self, config: SequenceConfig) -> str:
        if config.protocol is None and config.run is not None:
            return self._calls.bound_run(config.run).protocol
        if config.protocol is None and config.dataset is not None:
            return self._calls.protocol_of_dataset(config.dataset)
        return super()._protocol_of(config)

    def _size_of(self, config: SequenceConfig) -> Size | None:
        dataset = config.dataset or (config.run and self._calls.bound_run(config.run).dataset)
        listed = self._kept_manifest(dataset).sequences.get(config.name) if dataset else None
        return (listed.height, listed.width) if listed else None

    @cached_property
    def _kept_manifest(self) -> Callable[[str], Manifest]:
        return cache(self._calls.manifest)


class BaseRun(Generic[Opened]):
    """A run's methods that never wait."""

    def __init__(self, client: BaseRunsClient[Opened], info: RunInfo, on_conflict: OnConflict) -> None:
        self.name, self.dataset = info.name, info.dataset
        self._client, self._calls, self._info = client, client._calls, info
        self._binding = RunBinding(info.id, info.store_id, keeps_first(on_conflict))

    def config(self, name: str) -> SequenceConfig:
        """A sequence's config for `client.open`, where a stream needs more options than `sequence` has."""
        return SequenceConfig(name, self._info.protocol, self._info.measures, run=self._binding)

    def sequence(
        self,
        name: str,
        *,
        void: int | None = None,
        resize: bool = False,
        on_conflict: OnConflict = "error",
        on_scores: OnScores | None = None,
    ) -> Opened:
        """Open one sequence. It takes predictions alone, and is stored before its `with` block ends."""
        config = replace(self.config(name), void=void)
        return self._client.open(config, on_scores, resize=resize, on_conflict=on_conflict)
