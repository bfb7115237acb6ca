"""A character, as its TOML file describes it."""

from typing import Annotated

from pydantic import BaseModel, Field


class Example(BaseModel, frozen=True, extra="forbid"):
    """An exchange that shows the character's manner."""

    user: str
    reply: str


class Persona(BaseModel, frozen=True, extra="forbid"):
    name: str
    prompt: str
    examples: tuple[Example, ...] = ()
    acknowledgement: tuple[Annotated[float, Field(ge=50, le=8000)], ...] = ()
    """The pitches, in hertz, of the chord that marks the end of a person's turn."""
    wake_phrase: str | None = None
    tools: tuple[str, ...] | None = None
    """The tools that it may use, of those that the robot has. All, if not given."""
