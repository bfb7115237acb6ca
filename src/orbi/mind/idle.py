"""Work that waits until nobody needs the robot, and is dropped the moment that somebody does."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

QUIET_SECONDS = 30
"""A shorter silence may be part of the conversation."""
LOOK_AGAIN_SECONDS = 120
_log = logging.getLogger(__name__)


async def work_while_idle(step: Callable[[], Awaitable[bool]], after: Callable[[], None]) -> None:
    """Until cancelled, take steps while they find work, and call `after` as each spell ends."""
    await asyncio.sleep(QUIET_SECONDS)
    while True:
        worked = False
        try:
            while await step():
                worked = True
                await asyncio.sleep(0)
        except Exception:
            _log.exception("Idle work failed, and will be tried again")
            worked = True
        if worked:
            after()
        await asyncio.sleep(LOOK_AGAIN_SECONDS)
