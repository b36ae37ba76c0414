"""How a stream on hidden truth is answered."""

import asyncio

from vosmeter_common.stream import Answers
from vosmeter_server.service.exchange import Requests


class WholeBatches:
    """One batch at a time, with one answer, so that no count of messages follows what the truth cost."""

    def __init__(self) -> None:
        self._size = self._answered = 0
        self._is_answered = asyncio.Event()

    async def paced(self, requests: Requests) -> Requests:
        async for request in requests:
            self._size, self._answered = len(request.batch.frames), 0
            self._is_answered.clear()
            yield request
            if self._size:
                await self._is_answered.wait()

    def gathered(self, answers: Answers) -> Answers | None:
        self._answered += answers.count
        if self._answered < self._size:
            return None
        self._is_answered.set()
        return Answers(self._size)
