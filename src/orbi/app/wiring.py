"""What every part is built with."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from orbi.bodies.browser import Browser
from orbi.config import Settings
from orbi.contracts.body import Body
from orbi.contracts.brain import Brain
from orbi.contracts.capabilities import Sound
from orbi.contracts.errors import first_leaf
from orbi.contracts.events import Events, Notice
from orbi.contracts.tasks import cancel
from orbi.contracts.tools import Tool
from orbi.models.catalogue import Model
from orbi.models.store import ModelStore, Progress
from orbi.stage.metronome import Metronome, in_a_thread

Fetch = Callable[[ModelStore, Sequence[Model], Callable[[Progress], None]], None]


def model_store(settings: Settings) -> ModelStore:
    return ModelStore(settings.cache / "models", str(settings.hf_endpoint))


def local_time() -> datetime:
    if sys.platform != "win32":
        time.tzset()  # the owner may have changed the zone since the start
    return datetime.now().astimezone()


def uptime() -> float:
    """Seconds that go on while the computer sleeps, whatever is done to its clock."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


@dataclass(frozen=True)
class Wiring:
    """What a command, or a test, decides beyond the settings."""

    default_bodies: tuple[str, ...] = ("sim",)
    bodies: Sequence[Body] = ()
    """Take the place of those that the settings name."""
    listens: bool = True
    sound: Sound | None = None
    """Takes the place of any body's microphone and speaker."""
    browser: Browser | None = None
    brain: Brain | None = None
    """Takes the place of the one that the settings name."""
    stand_in: Callable[[Tool], Tool] = lambda tool: tool
    """May answer in a tool's place, as an evaluation's made-up world does."""
    fetch: Fetch = ModelStore.fetch
    now: Callable[[], datetime] = local_time
    uptime: Callable[[], float] = uptime
    metronome: Metronome = in_a_thread
    halted: Callable[[], bool] = bool
    """Whether the emergency stop is pressed while the robot is being built."""


@dataclass(frozen=True)
class Part:
    role: str
    name: str
    real: bool = True

    def __str__(self) -> str:
        return f"{self.role}: {self.name}" + " (a fake)" * (not self.real)


@dataclass(frozen=True)
class Site:
    """One robot's building site. Whatever is put on `stack` is closed with the robot."""

    settings: Settings
    wiring: Wiring
    events: Events
    stack: AsyncExitStack
    tasks: asyncio.TaskGroup
    parts: list[Part] = field(default_factory=list)

    @property
    def models(self) -> ModelStore:
        return model_store(self.settings)

    def keep(self, work: Coroutine[Any, Any, None]) -> None:
        """Run this until the robot is closed."""
        self.stack.push_async_callback(cancel, self.tasks.create_task(work))

    def notice(self, message: str) -> None:
        self.events.publish(Notice(message))


@asynccontextmanager
async def open_site(settings: Settings, events: Events, wiring: Wiring) -> AsyncIterator[Site]:
    """If anything that is kept running fails, the block ends with that error."""
    try:
        async with asyncio.TaskGroup() as tasks, AsyncExitStack() as stack:
            yield Site(settings, wiring, events, stack, tasks)
    except ExceptionGroup as errors:
        error = first_leaf(errors)
        raise error from error.__cause__
