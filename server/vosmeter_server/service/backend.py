"""What the services that deal in hosted data share."""

import asyncio
import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from google.protobuf.message import Message

from vosmeter_common.tokens import Caller
from vosmeter_server.hosting.releases import Releases
from vosmeter_server.hosting.runs import Runs
from vosmeter_server.service.access import Access
from vosmeter_server.service.calls import Context

P = ParamSpec("P")
T = TypeVar("T")
M = TypeVar("M", bound=Message)
_STORE_THREADS = 8
_PAGE_BYTES = 2**20


class Backend:
    """The tokens, the hosted data sets and the runs, with the threads on which the store is called."""

    def __init__(self, access: Access, runs: Runs) -> None:
        self.access, self.catalog, self.runs, self.releases = access, runs.catalog, runs, Releases(runs)
        # Apart from the workers, so that a store that hangs stops no scoring.
        self._threads = ThreadPoolExecutor(_STORE_THREADS, thread_name_prefix="vosmeter-store")
        self._calls_of_team: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_STORE_THREADS)
        )

    def caller(self, context: Context) -> Caller:
        """Who makes a call about hosted data or runs."""
        return self.access.caller(context.invocation_metadata())

    async def blocking(self, work: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """What `work` returns, called on one of the store's threads."""
        call = functools.partial(work, *arguments, **keywords)
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)

    async def in_turn(
        self, caller: Caller, work: Callable[P, T], *arguments: P.args, **keywords: P.kwargs
    ) -> T:
        """What `blocking` returns. However many calls a team makes, only a few wait before another team's."""
        async with self._calls_of_team[caller.team]:
            return await self.blocking(work, *arguments, **keywords)

    def close(self) -> None:
        """Wait for the calls to the store that have begun, and close it."""
        self._threads.shutdown(cancel_futures=True)
        self.runs.close()


def page_of(messages: Iterable[M]) -> tuple[list[M], bool]:
    """The first messages, up to the one that fills a page, and whether one did."""
    page, nbytes = [], 0
    for message in messages:
        page.append(message)
        if (nbytes := nbytes + message.ByteSize()) > _PAGE_BYTES:
            return page, True
    return page, False
