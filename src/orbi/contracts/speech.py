"""From a model's text to sound."""

from dataclasses import dataclass
from typing import Literal, Protocol

from orbi.contracts.audio import Samples
from orbi.contracts.cues import Cue


@dataclass(frozen=True)
class Chunk:
    """Plain words to be voiced in one go. The last chunk of a step may have only cues."""

    text: str
    ends: Literal["sentence", "clause", "word"]
    cues: tuple[Cue, ...] = ()
    """Played as its first word is heard."""


class Script(Protocol):
    """Turns one streamed step of a reply into chunks."""

    def write(self, text: str) -> None: ...

    def close(self) -> str:
        """Mark the end, and return all of the step's words and cues as they will be played."""

    def take(self, hurry: bool) -> Chunk | None:
        """Return the next chunk if there is one. In a hurry, it may end between any two words."""


class Voice(Protocol):
    async def speak(self, chunk: Chunk) -> Samples:
        """Return audio at `SPEAKING_RATE` that starts at once and ends with the chunk's pause."""
