"""The one streaming client, for any OpenAI-compatible server."""

import json
from collections.abc import AsyncGenerator, Callable
from typing import Any

import httpx
from httpx_sse import aconnect_sse

from orbi.contracts.errors import OrbiError

Json = dict[str, Any]
CONNECT_SECONDS = 5
SILENCE_SECONDS = 120


class Unreachable(OrbiError):
    """The connection failed or broke."""


class Client:
    """`fix` says what to do about a status code, or about a broken connection (None)."""

    def __init__(
        self, base_url: str, token: str, name: str, fix: Callable[[int | None], str]
    ) -> None:
        self._token, self._name, self._fix = token, name, fix
        url = httpx.URL(base_url)
        try:
            self._http = httpx.AsyncClient(
                base_url=url,
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS),
                # llama.cpp drops a connection after a stream. Only one with TLS is worth keeping.
                limits=httpx.Limits(max_keepalive_connections=4 if url.scheme == "https" else 0),
                # A proxy from the environment must not see what is meant for this machine.
                trust_env=url.host not in ("127.0.0.1", "localhost", "::1"),
            )
        except (ImportError, ValueError) as error:
            raise OrbiError(f"{name} cannot be reached ({error}): use an HTTP proxy.") from None

    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json, None]:
        """Yield the first choice of each chunk. A stream that never finishes has failed."""
        finished = False
        try:
            async with aconnect_sse(self._http, "POST", path, json=body | {"stream": True}) as sse:
                await self._check(sse.response)
                async for event in sse.aiter_sse():
                    if event.data.strip() in ("", "[DONE]"):
                        continue
                    chunk = event.json()
                    if "error" in chunk:
                        raise self._refusal(500, event.data)
                    for choice in (chunk.get("choices") or [])[:1]:
                        finished = finished or bool(choice.get("finish_reason"))
                        yield choice
        except (httpx.HTTPError, ValueError) as error:
            raise self._unreachable(str(error) or type(error).__name__) from error
        if not finished:
            raise self._unreachable("the reply broke off")

    async def ask(self, path: str, body: Json | None = None) -> Any:
        """GET, or POST a body, and return the JSON answer."""
        try:
            response = await self._http.request("GET" if body is None else "POST", path, json=body)
        except httpx.HTTPError as error:
            raise self._unreachable(str(error) or type(error).__name__) from error
        await self._check(response)
        try:
            return response.json()
        except ValueError:
            raise self._refusal(404, "the answer was not JSON") from None

    async def close(self) -> None:
        await self._http.aclose()

    async def _check(self, response: httpx.Response) -> None:
        if not response.is_success:
            await response.aread()
            raise self._refusal(response.status_code, response.text)

    def _refusal(self, status: int, body: str) -> OrbiError:
        try:
            answer = json.loads(body)
            error = (answer[0] if isinstance(answer, list) else answer)["error"]
            body = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError):
            pass
        reason = self._without_key(body)[:200].rstrip(". ")
        return OrbiError(f"{self._name} answered HTTP {status} ({reason}): {self._fix(status)}")

    def _unreachable(self, reason: str) -> Unreachable:
        reason = self._without_key(reason)
        return Unreachable(f"{self._name} cannot be reached ({reason}): {self._fix(None)}")

    def _without_key(self, text: str) -> str:
        # A short token is a placeholder, such as "ollama", and may be a word of the message.
        return text.replace(self._token, "[key]") if len(self._token) > 9 else text
