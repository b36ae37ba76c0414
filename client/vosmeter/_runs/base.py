"""What the sync and asyncio APIs for runs share."""

from typing import TYPE_CHECKING, Generic, Literal, get_args

from vosmeter._base import BaseClient, Opened
from vosmeter._runs.values import RunInfo
from vosmeter._stream import OnScores
from vosmeter_common.errors import Reason, refusal
from vosmeter_common.stream import RunBinding, SequenceConfig

if TYPE_CHECKING:
    from vosmeter._runs.calls import Calls

OnConflict = Literal["error", "keep-first"]


class BaseRunsClient(BaseClient[Opened]):
    @property
    def _calls(self) -> "Calls":
        # Embedded scoring starts without gRPC and protobuf.
        from vosmeter._runs.calls import Calls

        return Calls(self._transport)

    def _protocol_of(self, config: SequenceConfig) -> str:
        if config.protocol is None and config.run is not None:
            return self._calls.protocol_of_run(config.run)
        if config.protocol is None and config.dataset is not None:
            return self._calls.protocol_of_dataset(config.dataset)
        return super()._protocol_of(config)


class BaseRun(Generic[Opened]):
    def __init__(self, client: BaseRunsClient[Opened], info: RunInfo, on_conflict: OnConflict) -> None:
        if on_conflict not in get_args(OnConflict):
            raise refusal(Reason.BAD_OPTION, f"on_conflict is 'error' or 'keep-first', not {on_conflict!r}")
        self.name, self.dataset = info.name, info.dataset
        self._client, self._calls, self._info = client, client._calls, info
        self._binding = RunBinding(info.id, info.store_id, on_conflict == "keep-first")

    def config(self, name: str) -> SequenceConfig:
        """For `client.open`, where a stream needs more options than `sequence` has."""
        return SequenceConfig(name, self._info.protocol, self._info.measures, run=self._binding)

    def sequence(self, name: str, *, on_scores: OnScores | None = None) -> Opened:
        """Open one sequence. It takes predictions alone, and is stored before its `with` block ends."""
        return self._client.open(self.config(name), on_scores)
