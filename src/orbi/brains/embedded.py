"""The brain that needs no server: llama.cpp in a child process."""

import math
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from pathlib import Path

from orbi.brains.client import Client, Json
from orbi.brains.compact import CompactDialect
from orbi.brains.dialect import DialectBrain, converse, do_chore
from orbi.brains.engine import Engine
from orbi.brains.prefix_cache import PrefixCache
from orbi.contracts.brain import Chore, Prompt
from orbi.contracts.errors import Unreachable
from orbi.contracts.tools import ToolCall

CONTEXT_TOKENS = 3584
OWN_MODEL_CONTEXT_TOKENS = 8192
"""A model with tools and vision gets schemas, pictures and a longer history."""
Q8_0 = 8
"""For the cached keys: every token rereads them all, so halving them saves a tenth of its time."""
BATCH_TOKENS = 16
"""The engine can only be stopped between batches, so a long prompt is read in small ones."""
REUSED_RUN_TOKENS = 16
"""When old history is dropped, what follows it is shifted in the cache, not read again."""
SET_ASIDE_MEBIBYTES = 512
"""A chore displaces the conversation into memory, from where it is back in about 0.1 s."""
_STOPPABLE = {"return_progress": True}
"""The engine notices that it was left only when it has something to send."""
_UNADAPTED = {"lora": [{"id": 0, "scale": 0}]}
"""An adapter is for conversation. Chores and code are left to the model as it came."""
_ENDS_SENTENCE = re.compile(r"[.?!\n]['\")]*\n?|")


class EmbeddedBrain(DialectBrain):
    def __init__(
        self,
        model: Path,
        cache: Path,
        threads: int,
        context_tokens: int,
        adapter: Path | None = None,
    ) -> None:
        super().__init__(CompactDialect(bool(adapter)), has_vision=False)
        self.adapter, self._trained = adapter, bool(adapter)
        self._worn: Json | None = {}
        projector = next(iter(sorted(model.parent.glob("mmproj*.gguf"))), "")
        files = [(f, f.stat().st_size, f.stat().st_mtime) for f in (model, adapter) if f]
        self._prefixes = PrefixCache(cache / "prompts", repr(files))
        options = {
            "model": str(model),
            "projector": str(projector),
            "adapters": [str(adapter)] * bool(adapter),
            "threads": threads,
            "n_ctx": context_tokens,
            "cache_type_k": Q8_0,
            "n_batch": BATCH_TOKENS,
            "n_cache_reuse": REUSED_RUN_TOKENS,
            "cache_ram_mib": SET_ASIDE_MEBIBYTES,
            "slot_save_path": f"{self._prefixes.folder}/",
        }
        self._engine = Engine(options, cache / "logs" / "brain.log")

    @property
    def device(self) -> str:
        return self._engine.device

    async def close(self) -> None:
        await self._engine.close()

    async def warm(self, prompt: Prompt) -> None:
        self._engine.after_start = partial(self._load_prefix, prompt)
        async with self._use({}) as client:
            await self._load_prefix(prompt, client)

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | ToolCall, None]:
        """If the engine dies before the first word, it is restarted and asked again."""
        for may_retry in (True, False):
            try:
                async with (
                    self._use({}) as client,
                    aclosing(converse(client, self._dialect, prompt, {})) as pieces,
                ):
                    async for piece in pieces:
                        may_retry = False
                        yield piece
                return
            except Unreachable:
                if not may_retry:
                    raise

    async def complete(self, chore: Chore) -> str:
        wearing = _UNADAPTED if self.adapter else {}
        async with self._use(wearing) as client:
            return await do_chore(client, self._dialect, chore, _STOPPABLE | wearing)

    async def prefill(self, prompt: Prompt) -> None:
        async with self._use({}) as client:
            await self._read(client, prompt, _STOPPABLE)

    async def end_probability(self, prompt: Prompt) -> float | None:
        """Take the closing punctuation off, and see how much the model wants it back."""
        if not isinstance(self._dialect, CompactDialect):
            return None
        async with self._use({}) as client:
            choices = await self._read(client, prompt, _STOPPABLE | {"n_probs": 40})
        tops = [
            t["top_logprobs"] for c in choices for t in (c["logprobs"] or {}).get("content", ())
        ]
        if not tops:
            return None
        return sum(math.exp(t["logprob"]) for t in tops[0] if _ENDS_SENTENCE.fullmatch(t["token"]))

    @asynccontextmanager
    async def _use(self, wearing: Json) -> AsyncIterator[Client]:
        """A change of adapter wipes what the engine has just fetched back from memory.

        So the change is made with a prompt of one token, ahead of the one that matters.
        """
        async with self._engine.use() as client:
            if wearing != self._worn:
                self._worn = None
                await client.ask("completions", {"prompt": "#", "max_tokens": 1, **wearing})
                self._worn = wearing
            yield client

    async def _meet(self) -> None:
        async with self._engine.use() as client:
            self._heed_props(await client.ask("../props"), "embedded")

    async def _load_prefix(self, prompt: Prompt, client: Client) -> None:
        prefix = repr(self._dialect.request(prompt))
        if not await self._prefixes.restore(client, prefix):
            await self._read(client, prompt, _STOPPABLE)
            await self._prefixes.save(client, prefix)
