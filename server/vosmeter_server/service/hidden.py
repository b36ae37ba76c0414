"""How a stream on hidden truth is answered."""

import asyncio

from vosmeter_common.stream import Answers
from vosmeter_server.service.exchange import Requests


class WholeBatches:
    """One batch at a time, with one answer, as the protocol promises on a hidden data set."""

    def __init__(self) -> None:
        self._size = self._answered = 0
        self._is_answered = asyncio.Event()

    async def paced(self, requests: Requests) -> Requests:
        """The requests, each only once the one before is answered."""
        async for request in requests:
            self._size, self._answered = len(request.batch.frames), 0
            self._is_answered.clear()
            yield request
            del request
            if self._size:
                await self._is_answered.wait()

    def gathered(self, answers: Answers) -> Answers | None:
        """The batch's answer, if these complete it."""
        self._answered += answers.count
        if self._answered < self._size:
            return None
        self._is_answered.set()
        return Answers(self._size)
