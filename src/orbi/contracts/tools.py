"""The one tool contract, whoever supplies the tool."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self, cast

from pydantic import TypeAdapter

Schema = Mapping[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    opaque: Mapping[str, Any] = field(default_factory=dict)
    """A provider's own fields, which it expects back."""


@dataclass(frozen=True)
class ToolResult:
    text: str
    pictures: tuple[bytes, ...] = ()
    """JPEG files."""


@dataclass(frozen=True)
class ToolSpec:
    """What a model, and the mind, know of a tool."""

    name: str
    description: str
    parameters: Schema
    moves: bool = False
    """It moves the robot, so a small model has to be surer before it may choose it."""
    ends_turn: bool = False
    """It waits for the speech to finish, and the model gets no further step."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    call: Callable[..., Awaitable[ToolResult]]
    """Takes the validated arguments by keyword."""

    @classmethod
    def of(cls, function: Callable[..., Awaitable[ToolResult]], **traits: bool) -> Self:
        """Describe a function by its name, its docstring and its type hints."""
        schema = TypeAdapter(cast(Any, function)).json_schema()
        for parameter in schema["properties"].values():
            del parameter["title"]
        description = " ".join((inspect.getdoc(function) or "").split())
        return cls(ToolSpec(function.__name__, description, schema, **traits), function)


class Toolbox(Protocol):
    """The tools that a robot has now."""

    @property
    def specs(self) -> tuple[ToolSpec, ...]: ...

    async def call(self, call: ToolCall) -> ToolResult:
        """Run a call. Whatever goes wrong comes back as the result's text."""
