"""Synthetic actors, each on a connection of its own, that call as real ones do but play nothing."""

import asyncio
import random
import time
from collections import Counter
from typing import Any

import grpc

from deguv_wire import call, connect, protocol_version


async def _act(learner: str, worker: int, until: float, counts: Counter[str]) -> None:
    async def insist(channel: Any, name: str, **fields: object) -> Any:
        while True:
            try:
                pending = call(channel, name, None, **fields)
                streams = name.endswith("GetWeights")
                reply = [piece async for piece in pending] if streams else await pending
                counts[name] += 1
                return reply
            except grpc.aio.AioRpcError as error:
                if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
                    raise
                counts["busy"] += 1
                await asyncio.sleep(random.uniform(0.5, 1))

    me = {"id": worker}
    channel = connect(learner, library=grpc.aio)
    welcome = await insist(channel, "Learner.Join", protocol_version=protocol_version(), worker=me)
    shard = connect(welcome.shards[worker % len(welcome.shards)], library=grpc.aio)
    await insist(shard, "Replay.Insert")
    await insist(channel, "Learner.GetWeights", run=welcome.run)
    while time.monotonic() < until:
        reply = await insist(channel, "Learner.Sync", run=welcome.run, worker=me)
        await asyncio.sleep(reply.pause_milliseconds / 1000)
    await asyncio.gather(channel.close(), shard.close())


def crowd(learner: str, size: int, seconds: float) -> Counter[str]:
    """Each also connects to a shard and takes the weights once. Returns the calls made, by name."""
    counts: Counter[str] = Counter()

    async def run() -> None:
        until = time.monotonic() + seconds
        await asyncio.gather(*(_act(learner, 1 + i, until, counts) for i in range(size)))

    asyncio.run(run())
    return counts
