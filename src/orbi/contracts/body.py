"""A body is a set of capabilities, and a robot is several bodies joined."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, Self

from orbi.contracts.audio import Samples


class SoundPort(Protocol):
    """The stage, as a microphone and speaker see it. Any thread may make the calls."""

    def hear(self, samples: Samples) -> None:
        """Take audio at `HEARING_RATE`."""

    def play(self, count: int, delay_seconds: float = 0) -> Samples:
        """Return audio at `SPEAKING_RATE`, which will be heard after that delay."""

    def ran_dry(self) -> None:
        """The speaker had nothing to play for a moment."""

    def changed_room(self) -> None:
        """Another microphone and speaker have taken over, with another echo."""

    def report(self, message: str) -> None: ...


class Sound(Protocol):
    """A microphone and a speaker."""

    async def run(self, port: SoundPort) -> None:
        """Until cancelled, pass on what is heard and ask for samples to play, in real time."""


class Wheels(Protocol):
    """Both calls stop the wheels when they return or are cancelled."""

    async def drive(self, centimetres: float, /) -> float:
        """Drive forward (backward if negative), and return how far that really was."""

    async def turn(self, degrees: float, /) -> float:
        """Turn left (right if negative), and return how far that really was."""


class Posture(NamedTuple):
    """Degrees from the base, and millimetres of lift. Left, up and outward are positive."""

    yaw: float = 0
    pitch: float = 0
    roll: float = 0
    lift: float = 0
    body_yaw: float = 0
    left_antenna: float = 0
    right_antenna: float = 0


@dataclass(frozen=True)
class Limits:
    """A joint that the body lacks has zero for both ends of its range."""

    low: Posture
    high: Posture
    per_second: Posture
    rest: Posture = Posture()  # noqa: RUF009
    head_against_body: float = 360


class Head(Protocol):
    @property
    def limits(self) -> Limits: ...

    def set_target(self, posture: Posture) -> None:
        """Called 100 times a second, by the motion thread alone. It must not block."""


class Direction(Protocol):
    def voice_degrees(self) -> float | None:
        """Return the latest bearing of a voice from the base, at once, or None if unknown."""


class Camera(Protocol):
    async def picture(self) -> bytes:
        """Return a JPEG of the view now."""


@dataclass(frozen=True)
class View:
    """`text` is the eye's mood, the lines of a text, or the emoji."""

    kind: Literal["eye", "text", "picture", "emoji"] = "eye"
    text: str = ""
    jpeg: bytes = b""


class Screen(Protocol):
    columns: int
    rows: int

    def show(self, view: View) -> None: ...


@dataclass(frozen=True)
class Body:
    sound: Sound | None = None
    wheels: Wheels | None = None
    head: Head | None = None
    direction: Direction | None = None
    camera: Camera | None = None
    screen: Screen | None = None

    @classmethod
    def joined(cls, bodies: Iterable["Body"]) -> Self:
        """Where two bodies have the same capability, the later one's is used."""
        return cls(**{n: part for body in bodies for n, part in vars(body).items() if part})
