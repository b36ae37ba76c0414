"""How frames reach an evaluator: in this process, or over gRPC. The SDK is the same on both."""

from collections.abc import Sequence
from typing import Any, Protocol

from vosmeter_common.listener import Listener
from vosmeter_common.stream import Frame, SequenceConfig


class Line(Protocol):
    """One sequence's way to its evaluator. No method blocks."""

    def put(self, frames: Sequence[Frame]) -> None:
        """Queue frames. The listener gets their answers in this order."""

    def finish(self) -> None:
        """Say that no more frames come. The listener then gets the result."""

    def cancel(self) -> None:
        """Give the sequence up."""

    def check_deadline(self) -> float | None:
        """How long a waiting caller may sleep before it asks again. Ends the line if it has stalled."""


class Transport(Protocol):
    """The way to a scorer, for sequences and for other calls."""

    def open(self, config: SequenceConfig, listener: Listener) -> Line:
        """The line of a new sequence."""

    def call(self, stub: type[Any], method: str, request: Any) -> Any:
        """A call that is safe to repeat. Streamed answers come as a list."""

    def call_each(self, stub: type[Any], method: str, request: Any) -> list[Any]:
        """The answers of the replicas that are up, of which there is at least one."""

    def close(self) -> None:
        """Free the connections or the threads."""
