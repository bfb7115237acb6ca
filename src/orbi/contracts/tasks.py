"""Ending an asyncio task that a part owns, and work that nothing should wait for."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


async def cancel(*tasks: asyncio.Future[Any] | None) -> None:
    """Cancel the tasks, and wait until they have cleaned up."""
    running = [task for task in tasks if task and not task.done()]
    for task in running:
        task.cancel()
    if running:
        await asyncio.wait(running)


async def in_a_daemon(work: Callable[[], None]) -> None:
    """Unlike `asyncio.to_thread`, this does not hold up the program's exit."""
    done: Future[None] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            work()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    await asyncio.wrap_future(done)
