"""Many sequences at once over one client, with asyncio: python many_sequences.py [HOST:PORT]

Without an address it scores in this process.
"""

import asyncio
import sys

import vosmeter
import vosmeter.aio
from vosmeter.clips import Clip

CLIPS = [
    Clip(f"clip-{seed:02}", seed, frames=12, height=240, width=427, error=seed / 100) for seed in range(24)
]
OPEN_AT_ONCE = 8


async def frames_of(clip):
    """Stands in for a model server or a camera, and like them leaves the event loop free."""
    frames = iter(clip)
    for number in range(clip.frames):
        prediction, truth = await asyncio.to_thread(next, frames)
        yield number, prediction, truth


async def score(client, clip, slots):
    async with slots, client.sequence(clip.name, protocol="davis2017") as sequence:
        async for number, prediction, truth in frames_of(clip):
            # Waits only if too many frames are unanswered. Awaiting what it returns gives the frame's scores.
            await sequence.add(number, prediction, truth=truth)
    result = sequence.result
    print(f"{clip.name} J {result.j.mean:.6f} F {result.f.mean:.6f} T {result.t.mean:.6f}")
    return result


async def main(address=None):
    slots = asyncio.Semaphore(OPEN_AT_ONCE)
    async with vosmeter.aio.connect(address) if address else vosmeter.aio.embedded() as client:
        results = await asyncio.gather(*(score(client, clip, slots) for clip in CLIPS))
    print(f"all J&F {vosmeter.Result.of(results).headline['J&F']:.6f}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
