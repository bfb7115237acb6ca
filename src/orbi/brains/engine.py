"""Owns one llama.cpp child process: starts it, restarts it, and gives it one request at a time."""

import asyncio
import json
import secrets
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from orbi.brains.client import Client
from orbi.contracts.errors import OrbiError, Unreachable
from orbi.contracts.http import Advice

_CHILD = Path(__file__).with_name("engine_child.py")


class Engine:
    """`options` are llama.cpp's `common_params`, with `model`, `projector` and `threads`.

    `adapters` may list LoRA files.
    """

    def __init__(self, options: dict[str, Any], log: Path) -> None:
        self.device = ""
        self.after_start: Callable[[Client], Awaitable[None]] | None = None
        self._options = options
        self._log = log
        self._in_use = asyncio.Lock()
        self._process: asyncio.subprocess.Process | None = None
        self._client: Client | None = None

    @asynccontextmanager
    async def use(self) -> AsyncIterator[Client]:
        """Wait for the engine, and start it if it is not running."""
        async with self._in_use:
            if not (self._client and self._process and self._process.returncode is None):
                await self.close()
                self._client = await self._start()
                if self.after_start:
                    await self.after_start(self._client)
            try:
                yield self._client
            except Unreachable:
                await self.close()
                raise

    async def close(self) -> None:
        process, client, self._process, self._client = self._process, self._client, None, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")
        if client:
            await client.close()

    async def _start(self) -> Client:
        key = secrets.token_urlsafe()
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("ab" if self.device else "wb") as log:
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", _CHILD, stdin=pipe, stdout=pipe, stderr=log
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(self._options | {"api_keys": [key]}).encode() + b"\n")
        line = await self._process.stdout.readline()
        if not line:
            suits = "".join(f"{a} was made for it and " for a in self._options.get("adapters", ()))
            raise OrbiError(
                f"The model {self._options['model']} did not load (see {self._log}): check that "
                f"{suits}it fits in memory, or fetch it again after `orbi models remove`."
            )
        started = json.loads(line)
        self.device = started["device"]
        advice = f"say it again, or more briefly; its log is {self._log}."
        return Client(f"{started['url']}/v1", "The embedded model", key, [Advice(advice)])
