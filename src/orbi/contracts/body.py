"""A body is a set of capabilities, and a robot is several bodies joined."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol, Self

from orbi.contracts.audio import Samples


class Sound(Protocol):
    """A microphone and a speaker."""

    async def run(
        self,
        hear: Callable[[Samples], None],
        play: Callable[[int], Samples],
        report: Callable[[str], None],
    ) -> None:
        """Until cancelled, pass on what is heard and ask for samples to play, in real time.

        Audio is at `HEARING_RATE` and `SPEAKING_RATE`. Any thread may make the calls.
        """


class Wheels(Protocol):
    """Both calls stop the wheels when they return or are cancelled."""

    async def drive(self, centimetres: float, /) -> float:
        """Drive forward (backward if negative), and return how far that really was."""

    async def turn(self, degrees: float, /) -> float:
        """Turn left (right if negative), and return how far that really was."""


class Head(Protocol):
    max_yaw_degrees: float
    max_pitch_degrees: float

    def point(self, yaw_degrees: float, pitch_degrees: float) -> None:
        """Point the head: left and up are positive, and zero is straight ahead."""


class Camera(Protocol):
    async def picture(self) -> bytes:
        """Return a JPEG of the view now."""


@dataclass(frozen=True)
class Body:
    sound: Sound | None = None
    wheels: Wheels | None = None
    head: Head | None = None
    camera: Camera | None = None

    @classmethod
    def joined(cls, bodies: Iterable["Body"]) -> Self:
        """Where two bodies have the same capability, the later one's is used."""
        return cls(**{n: part for body in bodies for n, part in vars(body).items() if part})
