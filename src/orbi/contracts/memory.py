"""What the robot keeps."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, Protocol

from pydantic import BaseModel

Vault = Literal["episodic", "semantic", "procedural", "self"]
MOST_TOLD_CHARACTERS = 300
ROBOT = "robot"
"""The speaker of a record of what the robot did. Its source is the command that it obeyed."""


class Record(BaseModel, frozen=True):
    """One line of the memory log."""

    v: Literal[1]
    id: str
    time: datetime
    vault: Vault
    text: str
    speaker: str | None = None
    sources: tuple[str, ...]
    """The ids of the records that this one was made from."""

    def as_told(self) -> str:
        """Word it for a model, to which a bare "my dog" would mean its own."""
        text = self.text[:MOST_TOLD_CHARACTERS]
        return f'The {self.speaker} said: "{text}"' if self.speaker else text


class Memory(Protocol):
    def add(
        self, text: str, vault: Vault, speaker: str | None = None, sources: tuple[str, ...] = ()
    ) -> Record:
        """Keep something. It is on disk when this returns."""

    def search(self, query: str, limit: int) -> list[Record]:
        """Return the best matches, however slight."""

    def relevant(self, words: str, known: Collection[str]) -> list[Record]:
        """Return the few records that clearly bear on these words, less the ids known."""
