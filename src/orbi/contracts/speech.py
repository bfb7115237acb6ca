"""From a model's text to sound."""

from dataclasses import dataclass
from typing import Literal, Protocol

from orbi.contracts.audio import Samples


@dataclass(frozen=True)
class Chunk:
    """Plain words to be voiced in one go."""

    text: str
    ends: Literal["sentence", "clause", "word"]


class Script(Protocol):
    """Turns one streamed step of a reply into chunks."""

    def write(self, text: str) -> None: ...

    def close(self) -> str:
        """Mark the end, and return all of the step's words as they will be voiced."""

    def take(self, hurry: bool) -> Chunk | None:
        """Return the next chunk if there is one. In a hurry, it may end between any two words."""


class Voice(Protocol):
    async def speak(self, chunk: Chunk) -> Samples:
        """Return audio at `SPEAKING_RATE` that starts at once and ends with the chunk's pause."""
