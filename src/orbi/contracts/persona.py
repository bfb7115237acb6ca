"""A character, as its TOML file describes it."""

from pydantic import BaseModel


class Example(BaseModel, frozen=True, extra="forbid"):
    """An exchange that shows the character's manner."""

    user: str
    reply: str


class Persona(BaseModel, frozen=True, extra="forbid"):
    name: str
    prompt: str
    examples: tuple[Example, ...] = ()
    tools: tuple[str, ...] | None = None
    """The tools that it may use, of those that the robot has. All, if not given."""
