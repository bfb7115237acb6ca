"""Who has the floor: the one state that the terminal and the console show."""

import asyncio
from collections.abc import Callable

from orbi.contracts.events import State


class Floor:
    """A person who is speaking comes before whatever the robot is doing."""

    def __init__(self, changed: Callable[[State], None]) -> None:
        self.state: State = "idle"
        self.person: State | None = None
        self._robot: State | None = None
        self._changed = changed
        self._idle = asyncio.Event()

    def set_person(self, state: State | None) -> None:
        self.person = state
        self._update()

    def set_robot(self, state: State | None, shown: bool = True) -> None:
        """One that is not shown now is at the next change."""
        self._robot = state
        if shown:
            self._update()

    async def idle(self) -> None:
        while self.state != "idle":
            await self._idle.wait()

    def _update(self) -> None:
        state = self.person or self._robot or "idle"
        if state != self.state:
            self.state = state
            (self._idle.set if state == "idle" else self._idle.clear)()
            self._changed(state)
