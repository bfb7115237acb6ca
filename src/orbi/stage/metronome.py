"""Two ways to call something 100 times a second: a thread, and the loop for virtual time."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from orbi.stage.motion import TICK_SECONDS

Tick = Callable[[float], None]
"""Is told when it was due, on the loop's clock."""
Metronome = Callable[[Tick], Awaitable[None]]


def _next(due: float, now: float) -> float:
    """Missed ticks are dropped: a burst of them would outrun the speed limits."""
    return max(due + TICK_SECONDS, now + TICK_SECONDS / 2)


async def in_a_thread(tick: Tick) -> None:
    loop, stopped = asyncio.get_running_loop(), threading.Event()

    def beat() -> None:
        due = loop.time()
        while not stopped.is_set():
            tick(due)
            due = _next(due, loop.time())
            time.sleep(max(0, due - loop.time()))

    with ThreadPoolExecutor(1, "motion") as thread:
        try:
            await loop.run_in_executor(thread, beat)
        finally:
            stopped.set()


async def on_the_loop(tick: Tick) -> None:
    clock = asyncio.get_running_loop().time
    due = clock()
    while True:
        tick(due)
        due = _next(due, clock())
        await asyncio.sleep(due - clock())
