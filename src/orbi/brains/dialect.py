"""What the ways of talking to a model have in common."""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Protocol

from orbi.brains.client import Client, Json
from orbi.brains.compact import CompactDialect
from orbi.brains.native import NativeDialect
from orbi.contracts.brain import Brain, Chore, Prompt, UserWords
from orbi.contracts.tools import ToolCall

_UNSPOKEN = ("tool_calls", "reasoning", "reasoning_content")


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


class DialectBrain(Brain):
    """A brain whose dialect and vision are known once it has met its model."""

    def __init__(self, dialect: Dialect, has_vision: bool) -> None:
        self._dialect = dialect
        self._has_vision = has_vision
        self._met = False
        self._trained = False
        """An adapter has taught its model the compact dialect."""

    @property
    def sees(self) -> bool:
        return self._has_vision and isinstance(self._dialect, NativeDialect)

    @property
    def history_bytes(self) -> int:
        return self._dialect.history_bytes

    async def start(self) -> None:
        if not self._met:
            await self._meet()
            self._met = True

    @abstractmethod
    async def _meet(self) -> None: ...

    def _heed_props(self, props: Json, name: str) -> None:
        """Take what llama.cpp's `/props` says."""
        native = props["chat_template_caps"]["supports_tools"] and not self._trained
        self._has_vision = props["modalities"]["vision"]
        self._dialect = NativeDialect(name) if native else CompactDialect(self._trained)

    async def _read(self, client: Client, prompt: Prompt, extra: Json) -> list[Json]:
        """Have a prompt read. It is streamed, so that a cancellation reaches the engine."""
        if isinstance(self._dialect, CompactDialect):
            body: Json = {"prompt": self._dialect.transcript(prompt)}
        else:
            asked = replace(prompt, messages=prompt.messages or (UserWords("."),))
            body = self._dialect.request(asked)
        body |= {"max_tokens": 1, "temperature": 0, **extra}
        return [choice async for choice in client.stream(self._dialect.path, body)]


async def converse(
    client: Client, dialect: Dialect, prompt: Prompt, extra: Json
) -> AsyncGenerator[str | ToolCall, None]:
    """Stream one step of a reply."""
    reader, spoke, ending = dialect.reader(prompt), False, ""
    async with aclosing(client.stream(dialect.path, dialect.request(prompt) | extra)) as choices:
        async for choice in choices:
            words, delta = reader.read(choice), choice.get("delta") or {}
            spoke, ending = spoke or bool(words.strip()), choice.get("finish_reason") or ending
            if words or any(map(delta.get, _UNSPOKEN)):
                yield words
    if not ((calls := reader.calls()) or spoke):
        client.check_silence(ending)
    for call in calls:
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
