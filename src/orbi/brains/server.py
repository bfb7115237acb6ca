"""A brain on someone else's OpenAI-compatible server."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from datetime import date

import httpx

from orbi.brains.client import Client, Json
from orbi.brains.dialect import DialectBrain, converse, do_chore
from orbi.brains.native import NativeDialect
from orbi.brains.providers import Setup
from orbi.brains.unguided import Garbled, UnguidedDialect
from orbi.contracts.brain import Chore, Outcome, Place, Prompt
from orbi.contracts.errors import OrbiError, Unreachable
from orbi.contracts.http import is_local, is_loopback, shown
from orbi.contracts.tools import ToolCall

START_SECONDS = 5
_LACKS_TOOLS = re.compile(r"(?i)not support tools|support tool use|enable-auto-tool-choice")
_LACKS_VISION = re.compile(
    r"(?i)image input|not support (image|vision)|not a multimodal|image_url is only supported"
)


class Adapted(Exception):
    """A refusal showed what the model lacks, and the brain does without it from now on."""


class ServerBrain(DialectBrain):
    client_type = Client

    def __init__(self, setup: Setup, today: date) -> None:
        provider = setup.provider
        self.name = provider.title if provider.cloud else f"{provider.title} at {shown(setup.url)}"
        super().__init__(NativeDialect(self.name, provider.unsigned), setup.sees)
        self._setup = setup
        self._model = setup.model
        self._loading = False
        advice = setup.advice(today)
        self._client = self.client_type(setup.url, self.name, setup.key, advice, "", setup.headers)
        # Ollama passes a model named so on to its makers' servers.
        self._relayed = provider.cloud or setup.model.endswith((":cloud", "-cloud"))

    @property
    def description(self) -> str:
        provider = self._setup.provider
        where = provider.title if provider.cloud else shown(self._setup.url)
        return f"{self._model or provider.title} at {where}"

    @property
    def place(self) -> Place:
        if self._relayed or not is_local(self._setup.url):
            return "outside"
        return "machine" if is_loopback(self._setup.url) else "network"

    async def start(self) -> None:
        await super().start()
        self._met = not self._loading  # it has yet to say what its model can do

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        try:
            async with aclosing(self._converse(prompt)) as pieces:
                async for piece in pieces:
                    yield piece
        except OrbiError as error:
            self._learn_from(error, prompt)
            raise

    async def complete(self, chore: Chore) -> str:
        return await do_chore(self._client, self._dialect, chore, self._extras)

    async def warm(self, prompt: Prompt) -> None:
        """A server of your own loads its model, and keeps what it has read."""
        if self.place != "outside":
            with suppress(OrbiError):  # the first reply meets the same fault, and reports it
                await self._read(self._client, prompt, self._extras)

    async def close(self) -> None:
        await self._client.close()

    @property
    def _extras(self) -> Json:
        return self._setup.extras(self._model)

    async def _converse(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        for dialect in (self._dialect, UnguidedDialect(self._trained, must_speak=True)):
            with suppress(Garbled):
                async with aclosing(
                    converse(self._client, dialect, prompt, self._extras)
                ) as pieces:
                    async for piece in pieces:
                        yield piece
                return
        raise OrbiError(f"{self.name} wrote nothing that can be said: choose a larger model.")

    async def _meet(self) -> None:
        try:
            async with asyncio.timeout(START_SECONDS):
                await self._ask_abilities()
        except TimeoutError:
            raise self._client.unreachable(f"no answer in {START_SECONDS} s") from None

    async def _ask_abilities(self) -> None:
        """Only llama.cpp's says what its model can do, and not every server lists its models."""
        props = str(httpx.URL(self._setup.url).copy_with(path="/props"))
        self._loading = False
        try:
            if self._setup.provider.cloud:
                await self._client.ask("models")  # it also leaves a connection open
            else:
                self._heed_props(await self._client.ask(props), self.name)
        except Unreachable:
            raise
        except (OrbiError, LookupError, TypeError) as error:
            self._loading = "HTTP 503" in str(error) and not self._setup.provider.cloud
        self._model = self._model or await self._first_model()

    async def _first_model(self) -> str:
        listed = await self._client.ask("models")
        with suppress(LookupError, TypeError):
            for model in listed["data"]:
                if "embed" not in model["id"]:
                    return str(model["id"])
        raise OrbiError(f"{self.name} has no model: load one there.")

    def _learn_from(self, error: OrbiError, prompt: Prompt) -> None:
        native = isinstance(self._dialect, NativeDialect)
        pictures = any(isinstance(m, Outcome) and m.result.pictures for m in prompt.messages)
        if native and prompt.known and _LACKS_TOOLS.search(str(error)):
            self._dialect = UnguidedDialect()
        elif self.sees and pictures and _LACKS_VISION.search(str(error)):
            self._has_vision = False
        else:
            return
        raise Adapted from error
