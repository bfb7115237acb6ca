"""What the two ways of talking to a model have in common."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Protocol

from orbi.brains.client import Client, Json
from orbi.contracts.brain import Chore, Prompt
from orbi.contracts.tools import ToolCall


class Reader(Protocol):
    """Reads one streamed reply."""

    def read(self, choice: Json) -> str:
        """Return any words to be spoken."""

    def calls(self) -> list[ToolCall]:
        """Return the calls, once the stream has ended."""


class Dialect(Protocol):
    path: str
    history_bytes: int

    def request(self, prompt: Prompt) -> Json: ...

    def chore_request(self, chore: Chore) -> Json: ...

    def reader(self, prompt: Prompt) -> Reader: ...


async def converse(
    client: Client, dialect: Dialect, prompt: Prompt, extra: Json
) -> AsyncGenerator[str | ToolCall, None]:
    """Stream one step of a reply."""
    reader = dialect.reader(prompt)
    async with aclosing(client.stream(dialect.path, dialect.request(prompt) | extra)) as choices:
        async for choice in choices:
            if words := reader.read(choice):
                yield words
    for call in reader.calls():
        yield call


async def do_chore(client: Client, dialect: Dialect, chore: Chore, extra: Json) -> str:
    """It is streamed, so that a cancellation reaches the engine."""
    async with aclosing(
        client.stream(dialect.path, dialect.chore_request(chore) | extra)
    ) as stream:
        pieces = [
            c.get("text") or (c.get("delta") or {}).get("content") or "" async for c in stream
        ]
    return "".join(pieces).rpartition("</think>")[2].strip()
