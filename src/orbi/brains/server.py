"""A brain on someone else's OpenAI-compatible server."""

import ipaddress
from collections.abc import AsyncGenerator

import httpx

from orbi.brains.client import Client, Json, Unreachable
from orbi.brains.compact import CompactDialect
from orbi.brains.dialect import Dialect, converse, do_chore
from orbi.brains.native import NativeDialect
from orbi.contracts.brain import Brain, Chore, Prompt
from orbi.contracts.errors import OrbiError
from orbi.contracts.tools import ToolCall


def abilities(props: Json) -> tuple[Dialect, bool]:
    """Return the dialect, and whether the model sees, from llama.cpp's `/props`."""
    native = props["chat_template_caps"]["supports_tools"]
    return NativeDialect() if native else CompactDialect(), props["modalities"]["vision"]


def is_local(url: str) -> bool:
    """Whether an address is on this machine or its private network, going by its spelling."""
    host = httpx.URL(url).host
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".home.arpa"))


def _fix(status: int | None) -> str:
    match status:
        case None:
            return "start that server or correct LLM_BASE_URL; `--brain embedded` needs neither."
        case 401 | 403:
            return "check LLM_API_TOKEN."
        case 404:
            return "check LLM_MODEL_ID, and that LLM_BASE_URL ends as the server wants (often /v1)."
        case 400:
            return "check that LLM_MODEL_ID has tools; if it has no vision, set ORBI_LLM_VISION=0."
    return "try again later, or check that server."


class ServerBrain(Brain):
    def __init__(self, url: str, token: str, model: str, sees: bool) -> None:
        self._url = httpx.URL(url)
        self.is_local = is_local(url)
        shown = self._url.copy_with(userinfo=b"", query=None)
        self.description = f"{model} at {shown}"
        self._client = Client(url, token, f"The brain at {shown}", _fix)
        self._model = model
        self._dialect: Dialect = NativeDialect()
        self._sees = sees

    @property
    def sees(self) -> bool:
        return self._sees

    @property
    def history_bytes(self) -> int:
        return self._dialect.history_bytes

    async def start(self) -> None:
        """Check that the server is there. Only llama.cpp's says what its model can do."""
        try:
            props = await self._client.ask(str(self._url.copy_with(path="/props")))
            self._dialect, self._sees = abilities(props)
        except Unreachable:
            raise
        except (OrbiError, LookupError, TypeError):
            pass

    def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        return converse(self._client, self._dialect, prompt, {"model": self._model})

    async def complete(self, chore: Chore) -> str:
        return await do_chore(self._client, self._dialect, chore, {"model": self._model})

    async def close(self) -> None:
        await self._client.close()
