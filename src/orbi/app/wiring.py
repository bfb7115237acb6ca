"""What every part is built with."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import datetime

from orbi.bodies.browser import Browser
from orbi.config import Settings
from orbi.contracts.body import Sound
from orbi.contracts.brain import Brain
from orbi.contracts.events import Events, Notice
from orbi.models.catalogue import Model
from orbi.models.store import ModelStore, Progress
from orbi.stage.metronome import Metronome, in_a_thread

Fetch = Callable[[ModelStore, Sequence[Model], Callable[[Progress], None]], None]


def model_store(settings: Settings) -> ModelStore:
    return ModelStore(settings.cache / "models", str(settings.hf_endpoint))


def local_time() -> datetime:
    return datetime.now().astimezone()


@dataclass(frozen=True)
class Wiring:
    """What a command, or a test, decides beyond the settings."""

    default_bodies: tuple[str, ...] = ("sim",)
    listens: bool = True
    sound: Sound | None = None
    """Takes the place of any body's microphone and speaker."""
    browser: Browser | None = None
    brain: Brain | None = None
    """Takes the place of the one that the settings name."""
    fetch: Fetch = ModelStore.fetch
    now: Callable[[], datetime] = local_time
    metronome: Metronome = in_a_thread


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
    parts: list[Part] = field(default_factory=list)

    @property
    def models(self) -> ModelStore:
        return model_store(self.settings)

    def notice(self, message: str) -> None:
        self.events.publish(Notice(message))
