"""A whole robot on the emulated Jibo, over real sockets and so in real time."""

import asyncio
from contextlib import asynccontextmanager

from rig import robot, until

from orbi.fakes.jibo import EmulatedJibo

PATIENCE_SECONDS = 60


async def told(rig, words, kind="notice"):
    """Wait until the owner has been told this."""
    await until(lambda: any(words in str(event) for event in rig.of(kind)))


async def joined(rig):
    await until(lambda: rig.robot.body.camera)


@asynccontextmanager
async def on_jibo(*steps, sound=False, **settings):
    """It fails if Orbi did anything that the robot would refuse, drop or suffer from."""
    async with asyncio.timeout(PATIENCE_SECONDS), EmulatedJibo() as jibo:
        async with robot(*steps, sound=sound, jibo_ip=jibo.address, **settings) as rig:
            await joined(rig)
            yield rig, jibo
        assert not jibo.of("fault")
