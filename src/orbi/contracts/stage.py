"""The boundary between the mind and the hardware. Only plain, serialisable messages cross it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from orbi.contracts.tools import ToolCall, ToolResult, ToolSpec


@dataclass(frozen=True)
class Clause:
    """Words to play after those already sent. `pcm` is at `SPEAKING_RATE`."""

    generation: int
    index: int
    text: str
    pcm: bytes = b""


@dataclass(frozen=True)
class Stop:
    """Drop everything older than this generation, now and whenever it arrives."""

    generation: int


@dataclass(frozen=True)
class Resume:
    """The stage ducks by itself when a voice starts; this lets it play again."""


@dataclass(frozen=True)
class Acknowledge:
    """The person's turn is over: sound these pitches, and look thoughtful until there is more."""

    chord_hertz: tuple[float, ...]


@dataclass(frozen=True)
class Mute:
    """Turn the microphone off, or on again."""

    muted: bool


Down = Clause | Stop | Resume | Acknowledge | Mute


@dataclass(frozen=True)
class SpeechStarted:
    """A voice began, or went on after a pause."""


@dataclass(frozen=True)
class SpeechAudio:
    """More of that voice, at `HEARING_RATE`. The first piece holds the pre-roll."""

    pcm: bytes
    probability: float
    """How sure the detector is that this is speech."""


@dataclass(frozen=True)
class Pause:
    """The voice stopped this long ago. Whether the turn is over is for the mind to say."""

    silence_seconds: float


@dataclass(frozen=True)
class Played:
    """This share of a clause has gone to the speaker."""

    generation: int
    index: int
    fraction: float


@dataclass(frozen=True)
class Report:
    """Something about the hardware that its owner should know."""

    message: str


Speech = SpeechStarted | SpeechAudio | Pause
Up = Speech | Played | Report


class Stage(Protocol):
    @property
    def tools(self) -> tuple[ToolSpec, ...]:
        """What the body can do."""

    async def run(self, deliver: Callable[[Up], None]) -> None:
        """Until cancelled, deliver messages in order, on the caller's loop."""

    def send(self, message: Down) -> None: ...

    async def call(self, call: ToolCall) -> ToolResult:
        """Run one of the body's tools. Cancelling the call stops the body."""
