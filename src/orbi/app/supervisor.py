"""Keeps a robot running, and builds it anew when its settings change."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from orbi.app.robot import Robot
from orbi.config import Settings
from orbi.contracts.errors import OrbiError, first_leaf
from orbi.contracts.events import Failed, Publish

Open = Callable[[Settings], AbstractAsyncContextManager[Robot]]


class Supervisor:
    def __init__(self, settings: Settings, open_robot: Open) -> None:
        self.settings = settings
        self.running: Robot | None = None
        self._open_robot = open_robot
        self._requests: asyncio.Queue[tuple[Settings, asyncio.Future[None]]] = asyncio.Queue()

    @property
    def robot(self) -> Robot:
        if not self.running:
            raise OrbiError("The robot is not running yet: try again in a moment.")
        return self.running

    async def run(self, started: Callable[[Robot], None], failed: Publish) -> None:
        wanted, asker, has_run = self.settings, None, False
        while True:
            try:
                async with self._open_robot(wanted) as robot:
                    self.settings, self.running, has_run = wanted, robot, True
                    started(robot)
                    if asker and not asker.done():
                        asker.set_result(None)
                    asker = None
                    try:
                        wanted, asker = await self._requests.get()
                    finally:
                        self.running = None
            except* OrbiError as errors:
                if not has_run:
                    raise
                if asker:
                    if not asker.done():
                        asker.set_exception(first_leaf(errors))
                    wanted, asker = self.settings, None
                else:  # the old settings fail too, and the console is the way to others
                    failed(
                        Failed(f"{first_leaf(errors)} The robot is off until settings are saved.")
                    )
                    wanted, asker = await self._requests.get()

    async def restart(self, settings: Settings) -> None:
        """If the robot cannot start with these, this raises, and it starts as it was."""
        outcome = asyncio.get_running_loop().create_future()
        self._requests.put_nowait((settings, outcome))
        await outcome
