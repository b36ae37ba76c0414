"""A loopback relay that is as slow as a real network."""

import asyncio
import contextlib
import threading
import time


@contextlib.contextmanager
def slow_link(address, mib_per_second):
    """An address that leads to this one. All its connections, both ways, share the rate."""
    host, port = address.split(":")
    free_at = 0

    async def copy(reader, writer):
        nonlocal free_at
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(2**18):
                free_at = max(free_at, time.monotonic()) + len(data) / 2**20 / mib_per_second
                await asyncio.sleep(free_at - time.monotonic())
                writer.write(data)
                await writer.drain()

    async def relay(client_reader, client_writer):
        server_reader, server_writer = await asyncio.open_connection(host, port)
        await asyncio.gather(copy(client_reader, server_writer), copy(server_reader, client_writer))

    async def serve():
        async with listener:
            await done.wait()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        listener, done = loop.run_until_complete(asyncio.start_server(relay, host, 0)), asyncio.Event()
        thread = threading.Thread(target=loop.run_until_complete, args=[serve()], daemon=True)
        thread.start()
        try:
            yield f"{host}:{listener.sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(done.set)
            thread.join()
