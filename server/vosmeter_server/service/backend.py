"""What the services that deal in hosted data share."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from google.protobuf.message import Message

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.stream import SequenceConfig
from vosmeter_common.tokens import Caller
from vosmeter_server.evaluation import SuppliedTruth
from vosmeter_server.hosting.catalog import Catalog
from vosmeter_server.hosting.runs import Runs
from vosmeter_server.service.access import Access
from vosmeter_server.service.calls import Context

T = TypeVar("T")
M = TypeVar("M", bound=Message)
_STORE_THREADS = 8
_PAGE_BYTES = 2**20


class Backend:
    def __init__(self, access: Access, catalog: Catalog, runs: Runs) -> None:
        self.access, self.catalog, self.runs = access, catalog, runs
        # Apart from the workers, so that a store that hangs stops no scoring.
        self._threads = ThreadPoolExecutor(_STORE_THREADS, thread_name_prefix="vosmeter-store")

    def caller(self, context: Context) -> Caller:
        return self.access.caller(context.invocation_metadata())

    async def stream(
        self, asked: SequenceConfig, context: Context
    ) -> tuple[SequenceConfig, SuppliedTruth | None]:
        """The config that a stream really has, and its truth if that is hosted."""
        if (binding := asked.run) is not None:
            caller = self.caller(context)
            run, dataset = await self.blocking(lambda: self.runs.bound(caller, binding))
            if asked.dataset not in (None, dataset.name):
                raise refusal(
                    Reason.CONFLICT, f"run {run.name!r} is on {dataset.name!r}", sequence=asked.name
                )
            asked = replace(asked, measures=run.measures)
        elif asked.dataset is not None:
            self.caller(context)
            dataset = self.catalog.named(asked.dataset)
        else:
            return asked, None
        return dataset.config_for(asked), dataset.sequence(asked.name).truth

    async def blocking(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def close(self) -> None:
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
