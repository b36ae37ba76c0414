"""The receiving end of a stream."""

from typing import Protocol

from vosmeter_common.errors import VosmeterError
from vosmeter_common.results import SequenceResult
from vosmeter_common.stream import Answers

Ending = SequenceResult | VosmeterError


class Listener(Protocol):
    """Gets one call at a time, on any thread, and `on_end` last."""

    def on_answers(self, answers: Answers) -> None:
        """Take the answers to more frames."""

    def on_end(self, ending: Ending) -> None:
        """Take the result, or the error that ended the stream."""
